// truefold's calls for the workloads, on every backend of this build. Compiled once for each
// SUPPORT_TYPE.
#include "truefold_calls.hpp"

namespace support {
namespace {

namespace tf = truefold;
using T = Element<Type::SUPPORT_TYPE>;

struct Energy {
  TRUEFOLD_FUNCTION T operator()(T density, T x, T y, T z) const {
    return (x * x + y * y + z * z) / (2 * density);
  }
};

/// Reads the arrays as a View does: the last index is the fastest.
struct EnergyOfCell {
  const T* arrays[4];
  std::int64_t strides[3];

  TRUEFOLD_FUNCTION T operator()(std::int64_t block, std::int64_t k, std::int64_t j,
                                 std::int64_t i) const {
    const std::int64_t cell = block * strides[0] + k * strides[1] + j * strides[2] + i;
    return Energy{}(arrays[0][cell], arrays[1][cell], arrays[2][cell], arrays[3][cell]);
  }
};

template <class Where, class Strategy> Call make(const Workload& load) {
  const Layout places = load.problem_of(0).output;
  return [load, places, exec = Where::exec()](const void* input, void* output) {
    const auto array = [&]<class U>(U /*type*/, std::size_t number) {
      const Layout& layout = load.arrays[number].layout;
      return typename Where::template Array<const U>(load.data_of<U>(number, input), layout.extents,
                                                     layout.strides);
    };
    const auto results = [&]<class U>(U* first) {
      return typename Where::template Array<U>(first, places.extents, places.strides);
    };
    const auto out = results(static_cast<T*>(output));
    const auto reduce = [&](const auto& source, const auto& op) {
      tf::reduce_axis(exec, source, out, load.axes, op, Strategy{});
    };
    const auto x = array(T{}, 0);
    const auto y = array(T{}, 1);
    const auto wet = tf::masked(x, array(bool{}, load.arrays.size() - 1));
    switch (load.recipe) {
    case Recipe::masked_sum:
      return reduce(wet, tf::Sum{});
    case Recipe::masked_max:
      return reduce(wet, tf::Max{});
    case Recipe::weighted_mean:
      return reduce(tf::weighted(wet, y), tf::Mean{});
    case Recipe::exact_weighted_mean:
      return reduce(tf::weighted(wet, y), tf::ExactMean{});
    case Recipe::statistics: {
      T* const peaks = out.data() + places.size();
      auto* const counts = reinterpret_cast<std::int64_t*>(peaks + places.size());
      return tf::reduce_axis(exec, tf::weighted(wet, y),
                             std::tuple(out, results(peaks), results(counts)), load.axes,
                             tf::fuse(tf::Mean{}, tf::Max{}, tf::Count{}), Strategy{});
    }
    case Recipe::dot:
      return reduce(tf::products(x, y), tf::Sum{});
    case Recipe::exact_dot:
      return reduce(tf::products(x, y), tf::ExactSum{});
    case Recipe::energy:
      return reduce(tf::transformed(Energy{}, x, y, array(T{}, 2), array(T{}, 3)), tf::Sum{});
    case Recipe::generated_energy: {
      // For a left layout, the indices go in reverse.
      const auto axis = [&](int index) { return load.is_left ? 3 - index : index; };
      const EnergyOfCell energy{{x.data(), y.data(), array(T{}, 2).data(), array(T{}, 3).data()},
                                {x.stride(axis(0)), x.stride(axis(1)), x.stride(axis(2))}};
      return tf::reduce_1d(exec,
                           tf::generated(energy, x.extent(axis(0)), x.extent(axis(1)),
                                         x.extent(axis(2)), x.extent(axis(3))),
                           out, tf::Sum{}, Strategy{});
    }
    }
  };
}

template <class Where, class Strategy = tf::strategy::Automatic>
bool add(const char* name, Memory memory) {
  register_engine({name, memory, Accuracy::documented}).workloads[Type::SUPPORT_TYPE] =
      make<Where, Strategy>;
  return true;
}

// The benchmark runs on one backend.
#if TRUEFOLD_DETAIL_HAS_GPU
[[maybe_unused]] const bool added = add<OnGpu>("truefold", Memory::gpu);
#else
[[maybe_unused]] const bool added = add<OnHost>("truefold", Memory::host);
#endif
#if TRUEFOLD_BACKEND_CUDA && defined(KOKKOS_ENABLE_CUDA)
[[maybe_unused]] const bool added_fallback =
    add<OnKokkosGpu, tf::strategy::Fallback>("fallback", Memory::gpu);
#endif

} // namespace
} // namespace support
