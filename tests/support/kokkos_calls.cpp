// The loops that a Kokkos user would write. Compiled once for each SUPPORT_TYPE.
#include "truefold_calls.hpp"

namespace support {
namespace {

std::string unless_dense(const Problem& problem) {
  return dense_form(problem) && problem.input.size() > 0
             ? ""
             : "its loop takes only adjacent axes of a dense, non-empty array";
}

template <Op op, class T, class Out, class Space>
using BuiltInReducer = std::tuple_element_t<
    static_cast<std::size_t>(op),
    std::tuple<Kokkos::Sum<Out, Space>, Kokkos::Prod<Out, Space>, Kokkos::Min<T, Space>,
               Kokkos::Max<T, Space>, Kokkos::MinLoc<T, std::int64_t, Space>,
               Kokkos::MaxLoc<T, std::int64_t, Space>, Kokkos::Sum<Out, Space>>>;

template <class Exec, Op op, class T, class Out> struct Loops {
  using Reducer = BuiltInReducer<op, T, Out, Kokkos::HostSpace>;
  using Value = typename Reducer::value_type;
  struct Store {};
  struct Serial {};

  const T* input;
  Out* output;
  Value* total;
  DenseForm form;

  KOKKOS_FUNCTION static void add(Value& update, T value, [[maybe_unused]] std::int64_t index) {
    if constexpr (op == Op::sum || op == Op::mean) {
      update += value;
    } else if constexpr (op == Op::prod) {
      update *= value;
    } else if constexpr (op == Op::min || op == Op::max) {
      update = (op == Op::min ? value < update : value > update) ? value : update;
    } else if (op == Op::argmin ? value < update.val : value > update.val) {
      update.val = value;
      update.loc = index;
    }
  }

  KOKKOS_FUNCTION Out finish(const Value& value) const {
    if constexpr (op == Op::argmin || op == Op::argmax) {
      return value.loc;
    } else {
      return op == Op::mean ? value / static_cast<Out>(form.length) : value;
    }
  }

  KOKKOS_FUNCTION void operator()(std::int64_t index, Value& update) const {
    add(update, input[index], index);
  }
  KOKKOS_FUNCTION void operator()(Store /*tag*/, int /*index*/) const { *output = finish(*total); }

  KOKKOS_FUNCTION void operator()(Serial /*tag*/, std::int64_t result) const {
    const T* const top =
        input + result / form.inner * form.length * form.inner + result % form.inner;
    Value value;
    Reducer(value).init(value);
    for (std::int64_t index = 0; index < form.length; ++index) {
      add(value, top[index * form.inner], index);
    }
    output[result] = finish(value);
  }

  KOKKOS_FUNCTION void
  operator()(const typename Kokkos::TeamPolicy<Exec>::member_type& team) const {
    const T* const row = input + team.league_rank() * form.length;
    Value value;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, form.length),
        [&](std::int64_t index, Value& update) { add(update, row[index], index); }, Reducer(value));
    Kokkos::single(Kokkos::PerTeam(team), [&] { output[team.league_rank()] = finish(value); });
  }

  void run(const Exec& exec, bool to_host) const {
    using Index = Kokkos::IndexType<std::int64_t>;
    using Space = typename Exec::memory_space;
    constexpr bool on_host = std::is_same_v<Space, Kokkos::HostSpace>;
    const Kokkos::RangePolicy<Exec, Index> all(exec, 0, form.length);
    if (form.outer * form.inner > 1) {
      if (!on_host && form.inner == 1 && form.length >= 32) {
        Kokkos::parallel_for(
            Kokkos::TeamPolicy<Exec>(exec, static_cast<int>(form.outer), Kokkos::AUTO), *this);
      } else {
        Kokkos::parallel_for(
            Kokkos::RangePolicy<Exec, Index, Serial>(exec, 0, form.outer * form.inner), *this);
      }
    } else if (on_host || to_host) {
      Value value;
      Kokkos::parallel_reduce(all, *this, Reducer(value));
      *output = finish(value);
    } else if constexpr (!on_host) {
      constexpr bool is_result = op != Op::mean && op != Op::argmin && op != Op::argmax;
      const Kokkos::View<Value, Space> result(is_result ? reinterpret_cast<Value*>(output) : total);
      Kokkos::parallel_reduce(all, *this, BuiltInReducer<op, T, Out, Space>(result));
      if constexpr (!is_result) {
        Kokkos::parallel_for(Kokkos::RangePolicy<Exec, Store>(exec, 0, 1), *this);
      }
    }
  }
};

template <class Where, Memory memory> struct KokkosCalls {
  static constexpr bool has(Op op) { return op <= Op::mean || op == Op::exact_sum; }

  template <Type type, Op op> static Call make(const Problem& problem) {
    // The plain sum stands beside the exact one.
    using Functor = Loops<std::remove_cvref_t<decltype(Where::exec())>,
                          op == Op::exact_sum ? Op::sum : op, Element<type>, Result<type, op>>;
    return [form = dense_form(problem).value_or(DenseForm{}), to_host = problem.to_host,
            exec = Where::exec(), total = Buffer(memory, sizeof(typename Functor::Value))](
               const void* input, void* output) {
      Functor{static_cast<const Element<type>*>(input), static_cast<Result<type, op>*>(output),
              reinterpret_cast<typename Functor::Value*>(total.data()), form}
          .run(exec, to_host);
    };
  }

  static bool add() {
    return add_all_calls<KokkosCalls, Type::SUPPORT_TYPE>(
        {"kokkos", memory, Accuracy::loose, unless_dense});
  }
};

[[maybe_unused]] const bool added = KokkosCalls<OnHost, Memory::host>::add();
#ifdef SUPPORT_HAS_KOKKOS_GPU
[[maybe_unused]] const bool added_on_gpu = KokkosCalls<OnKokkosGpu, Memory::gpu>::add();
#endif

} // namespace
} // namespace support
