// One page of the table, which the TRUEFOLD_PAGE_ macros name. The host's include no Kokkos.
#include "table.hpp"
#include "without_nan.hpp"

#include <truefold/half.hpp>

#if TRUEFOLD_PAGE_ON_DEVICE
#include "device_code.hpp"

#include <truefold/backends/gpu/kernels/running.hpp>
#else
#include <truefold/backends/kokkos/host/by_label.hpp>
#include <truefold/backends/kokkos/host/running.hpp>
#endif

namespace truefold::detail::table {
namespace {

constexpr Type type = Type::TRUEFOLD_PAGE_TYPE;
constexpr Form form = Form::TRUEFOLD_PAGE_FORM;
constexpr bool on_device = TRUEFOLD_PAGE_ON_DEVICE;

using T = std::tuple_element_t<
    static_cast<std::size_t>(type),
    std::tuple<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
               std::uint32_t, std::int64_t, std::uint64_t, half, bfloat16, float, double>>;

constexpr bool is_real = type == Type::f32 || type == Type::f64;
constexpr bool has_weights = form == Form::weighted || form == Form::masked_weighted;

/// Whether an operator gets all the kernels. Any other gets only the plainest, which compiles about
/// five times as quickly.
constexpr bool is_common(truefold_operator op) {
  const bool is_plain = form == Form::plain;
  switch (op) {
  case TRUEFOLD_SUM:
  case TRUEFOLD_MEAN:
  case TRUEFOLD_MIN:
  case TRUEFOLD_MAX:
  case TRUEFOLD_ARGMIN:
  case TRUEFOLD_ARGMAX:
    return is_plain || is_real;
  case TRUEFOLD_PROD:
    return is_plain;
  case TRUEFOLD_VARIANCE:
  case TRUEFOLD_STDDEV:
    return is_real || (is_plain && (type == Type::i32 || type == Type::i64 || type == Type::f16));
  case TRUEFOLD_EXACT_SUM:
  case TRUEFOLD_EXACT_MEAN:
    return is_real;
  case TRUEFOLD_NORM1:
  case TRUEFOLD_NORM2:
    return is_plain && (is_real || type == Type::i32);
  case TRUEFOLD_NORMINF:
  case TRUEFOLD_LOGSUMEXP:
    return is_plain && is_real;
  case TRUEFOLD_COUNT_NONZERO:
  case TRUEFOLD_ANY:
  case TRUEFOLD_ALL:
    return is_plain && (type == Type::f32 || type == Type::u8);
  case TRUEFOLD_BIT_AND:
  case TRUEFOLD_BIT_OR:
  case TRUEFOLD_BIT_XOR:
    return is_plain && (type == Type::i32 || (type == Type::boolean && op == TRUEFOLD_BIT_AND));
  default:
    return false;
  }
}

/// C's logicals are bytes. Its exact sum of integers is their ordinary one.
constexpr bool is_wanted_by_c(truefold_operator op) {
  const bool is_integer = type == Type::i32 || type == Type::i64;
  const char letter = is_real ? 'r' : (is_integer ? 'i' : (type == Type::u8 ? 'l' : '-'));
  return form != Form::without_nan && facts_of(op).takes.find(letter) != std::string_view::npos &&
         (is_real || !facts_of(op).is_exact);
}

template <class Op> struct Leanly {
  Op op;
};
template <class Op, class Value, Side Where, class Out>
auto make_reducer(const Leanly<Op>& lean, Context<Value, Where, Out> /*context*/) {
  return LeanReducer<decltype(reducer_for<Value, Where>(lean.op))>{
      reducer_for<Value, Where>(lean.op)};
}

constexpr Side side = on_device ? Side::device : Side::host;
using Weighing = Formula<AttachWeight, Tuple<Operand<0>, Operand<1>>>;
template <class Inner, std::size_t Slot>
using Masking = Formula<ApplyMask, Tuple<Inner, Operand<Slot>>>;
using Arrays = std::tuple_element_t<
    static_cast<std::size_t>(form),
    std::tuple<Inputs<side, T, Operand<0>, T>,
               Inputs<side, T, Masking<Operand<0>, 1>, T, std::uint8_t>,
               Inputs<side, Weighted<T, T>, Weighing, T, T>,
               Inputs<side, Weighted<T, T>, Masking<Weighing, 2>, T, T, std::uint8_t>,
               Inputs<side, T, Operand<0>, T>>>;
using Value = std::conditional_t<has_weights, Weighted<T, T>, T>;

/// The labels and the groups come behind the form's arrays.
template <class> struct WithLabels;
template <class F, class... Ts> struct WithLabels<Inputs<side, Value, F, Ts...>> {
  using Selection = Formula<InGroup, Tuple<Operand<sizeof...(Ts)>, Operand<sizeof...(Ts) + 1>>>;
  using type =
      Inputs<side, Value, Formula<ApplyMask, Tuple<F, Selection>>, Ts..., std::int32_t, Counter>;
};

template <class Op, bool Common, bool Labelled = false> struct Code {
  using In = std::conditional_t<Labelled, WithLabels<Arrays>::type, Arrays>;
  using Result = typename BoundReducer<In, Op, void>::Result;

  static Op op_with([[maybe_unused]] int ddof) {
    if constexpr (HasDdof<Op>) {
      return {ddof};
    } else {
      return {};
    }
  }

  static auto own_op(const Work& work) {
    if constexpr (form == Form::without_nan) {
      return without_nan(op_with(work.ddof));
    } else {
      return std::conditional_t<Common, Op, Leanly<Op>>{op_with(work.ddof)};
    }
  }
  static Results<Result> results_of(const Work& work) {
    return {static_cast<Result*>(work.results) + work.places.start, IndexMap(work.places)};
  }

#if TRUEFOLD_PAGE_ON_DEVICE
  __attribute__((noinline)) static auto job_of(const Work& work) {
    return dense_job<false, In>(decltype(In::formula){}, work.operands, work.traversal,
                                own_op(work), results_of(work));
  }

  static void run(void* erased, const Work& work) {
    GpuBackend& backend = *static_cast<GpuBackend*>(erased);
    const auto job = job_of(work);
    work.states == nullptr
        ? backend.run(job)
        : backend.run_to_states(job, static_cast<StateOf<decltype(job)>*>(work.states));
  }

  static std::string plan(const char* call, const void* exec, const Work& work) {
    return GpuBackend::plan(call, *static_cast<const GpuExec*>(exec), job_of(work));
  }
#else
  __attribute__((noinline)) static void run_or_plan(const kokkos::HostThreads& threads,
                                                    const Work& work, std::string* text) {
    const auto bound = In::template bind<decltype(own_op(work)), Result>(own_op(work));
    const auto reducer =
        with_positions(bound, UsesPositions<decltype(bound)> ? work.traversal.positions() : Dims{});
    using R = std::remove_const_t<decltype(reducer)>;
    const Results<Result> results = results_of(work);
    const Shape shape = work.traversal.shape();
    const kokkos::HostJob job{shape, work.supplies->all(), kokkos::raw_results<Result>(results),
                              work.states, text};
    const typename kokkos::Supplied<R, Value, decltype(Arrays::formula)::masks>::type own{reducer};
    if constexpr (Labelled) {
      const Groups groups(RawInput(work.operands.back(), work.traversal));
      kokkos::reduce_labelled(threads, {job, work.supplies->labels(), groups}, own);
    } else {
      kokkos::reduce_supplied<false, false>(threads, job, own);
    }
  }

  static void run(void* backend, const Work& work) {
    run_or_plan(static_cast<const kokkos::HostBackend*>(backend)->threads(), work, nullptr);
  }

  static std::string plan(const char* /*call*/, const void* threads, const Work& work) {
    std::string text;
    run_or_plan(*static_cast<const kokkos::HostThreads*>(threads), work, &text);
    return text;
  }
#endif

  static std::unique_ptr<ranks::Part> part(int ddof) {
    return ranks::part_for<typename BoundReducer<In, Op, void>::State, Result>(
        reducer_for<Value, Side::host>(op_with(ddof)));
  }
};

template <class Op> struct RunningCode {
#if TRUEFOLD_PAGE_ON_DEVICE
  using Backend = GpuBackend;
#else
  using Backend = kokkos::HostBackend;
#endif
  using Own = Code<Op, true>;
  using Kind = TypedKind<Backend, Value, side, Op>;
  using R = typename Kind::R;
  using Job = RunningJob<Arrays, R, R>;

  static void add(void* erased, const RunningMemory& memory, const Work& work) {
    Backend& backend = *static_cast<Backend*>(erased);
    const R reducer = reducer_for<Value, side>(Own::op_with(work.ddof));
#if TRUEFOLD_PAGE_ON_DEVICE
    add_to_states(backend, Job{Arrays::of({}, work.operands, work.traversal), reducer,
                               RunningArrays<R>(memory)});
#else
    kokkos::add_supplied<Job::masks>(
        backend.threads(), {work.traversal.shape(), work.supplies->all(), {}},
        typename kokkos::Supplied<typename Job::Reducer, Value, Job::masks>::type{{reducer}},
        RunningArrays<R>(memory));
#endif
  }

  static RunningStates::Kind kind(int ddof) { return std::make_shared<Kind>(Own::op_with(ddof)); }

  static void finish(void* backend, const RunningKind& own, const RunningMemory& memory,
                     const Work& work) {
    static_cast<const Kind&>(own).finish(*static_cast<Backend*>(backend), memory,
                                         Own::results_of(work));
  }
};

template <class Op>
constexpr RunningEntry running_entry = [] {
  using Own = RunningCode<Op>;
  if constexpr (Own::Job::masks) {
    return RunningEntry{Own::add};
  } else {
    return RunningEntry{Own::add, Own::kind, Own::finish};
  }
}();

template <class Op, truefold_operator Number, bool Labelled>
constexpr Entry entry = [] {
  using Own = Code<Op, is_common(Number), Labelled>;
  Entry own{on_device, sizeof(typename Own::Result), Own::run};
  if constexpr (is_wanted_by_c(Number) && TRUEFOLD_C_HAS_MPI) {
    own.part = Own::part;
  }
  if constexpr (!Labelled) {
    own.plan = Own::plan;
    if constexpr (is_wanted_by_c(Number)) {
      own.by_label = &entry<Op, Number, true>;
      own.running = &running_entry<Op>;
    }
  }
  return own;
}();

template <class Op, truefold_operator Number> const Entry* entry_of() {
  constexpr bool has_form = has_weights ? HasWeights<Op> : Takes<Op, T, side, void>;
  static_assert(
      has_form || has_weights || !is_wanted_by_c(Number),
      "truefold: the list in operators.hpp names elements that the operator does not take");
  if constexpr (has_form && (is_common(Number) || is_wanted_by_c(Number))) {
    using Own = Code<Op, is_common(Number)>;
    using Kinds = std::tuple<Total<T>, Average<T>, Scalar<T>, T, std::int64_t, std::int64_t, bool>;
    static_assert(std::is_same_v<typename Own::Result,
                                 std::tuple_element_t<std::size_t(facts_of(Number).gives), Kinds>>,
                  "truefold: the list in operators.hpp has the wrong kind of result");
    static_assert(sizeof(typename Own::Result) <= 8, "truefold: call.cpp moves results as words");
    return &entry<Op, Number, false>;
  } else {
    return nullptr;
  }
}

} // namespace

template <> const Entry* look_up<type, form, on_device>(truefold_operator op) {
  switch (op) {
#define TRUEFOLD_ENTRY(Op, NAME, ...)                                                              \
  case TRUEFOLD_##NAME:                                                                            \
    return entry_of<Op, TRUEFOLD_##NAME>();
    TRUEFOLD_DETAIL_OPERATORS(TRUEFOLD_ENTRY)
  }
  return nullptr;
}

} // namespace truefold::detail::table
