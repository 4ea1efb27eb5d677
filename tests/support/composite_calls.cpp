// truefold's calls for the composite reductions, on every backend of this build.
#include "truefold_calls.hpp"

namespace support {
namespace {

namespace tf = truefold;

template <class Where, class Strategy, class T> Call make_dot(const Composite& form) {
  return [form, exec = Where::exec()](const void* input, void* output) {
    using Vector = typename Where::template Array<const T>;
    const auto products = tf::products(Vector(static_cast<const T*>(input), form.length),
                                       Vector(form.second_input<T>(input), form.length));
    const typename Where::template Array<T> out(static_cast<T*>(output));
    if (is_exact(form.kind)) {
      tf::reduce_1d(exec, products, out, tf::ExactSum{}, Strategy{});
    } else {
      tf::reduce_1d(exec, products, out, tf::Sum{}, Strategy{});
    }
  };
}

template <class Where, class Strategy> Call make(const Composite& form) {
  if (is_dot(form.kind)) {
    return form.type == Type::f32 ? make_dot<Where, Strategy, float>(form)
                                  : make_dot<Where, Strategy, double>(form);
  }
  return [form, exec = Where::exec()](const void* input, void* output) {
    const auto vector = []<class T>(T* data, std::int64_t size) {
      return typename Where::template Array<T>(data, size);
    };
    const auto scalar = []<class T>(T* data) { return typename Where::template Array<T>(data); };
    const auto x = vector(static_cast<const float*>(input), form.length);
    const auto* const bounds = form.second_input<std::int32_t>(input);
    auto* const out = static_cast<float*>(output);
    switch (form.kind) {
    case Kind::fused:
      return tf::reduce_1d(
          exec, x, std::tuple(scalar(out), scalar(out + 1), scalar(out + 2), scalar(out + 3)),
          tf::fuse(tf::Mean{}, tf::Variance{}, tf::Min{}, tf::Max{}), Strategy{});
    case Kind::masked_sum:
      return tf::reduce_1d(exec, tf::masked(x, vector(form.second_input<bool>(input), form.length)),
                           scalar(out), tf::Sum{}, Strategy{});
    case Kind::segments:
      return tf::reduce_segments(exec, x, vector(bounds, form.results + 1),
                                 vector(out, form.results), tf::Sum{}, Strategy{});
    default:
      return tf::reduce_by_key(
          exec, vector(bounds, form.length), x, vector(form.unique_keys(output), form.results),
          vector(out, form.results), scalar(form.run_count(output)), tf::Sum{}, Strategy{});
    }
  };
}

template <class Where, class Strategy = tf::strategy::Automatic>
bool add(const char* name, Memory memory) {
  register_engine({name, memory, Accuracy::documented}).composite = make<Where, Strategy>;
  return true;
}

[[maybe_unused]] const bool added = add<OnHost>("truefold", Memory::host);
#if TRUEFOLD_DETAIL_HAS_GPU
[[maybe_unused]] const bool added_on_gpu = add<OnGpu>("truefold", Memory::gpu);
#endif
#if TRUEFOLD_BACKEND_CUDA && defined(KOKKOS_ENABLE_CUDA)
[[maybe_unused]] const bool added_fallback =
    add<OnKokkosGpu, tf::strategy::Fallback>("fallback", Memory::gpu);
#endif

} // namespace
} // namespace support
