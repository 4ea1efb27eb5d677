// The CPU's first pass, and those of the two GPU backends run on the CPU: whatever they prove must
// be right.
#include <harness/hard_sums.hpp>

#include <truefold/backends/kokkos/device/exact/estimate.hpp>
#include <truefold/backends/kokkos/host/loops/estimate.hpp>

#include <cfenv>
#include <cmath>

// Only nvcc compiles this pass for users, so it need not hold under Intel's loose default.
#ifdef __INTEL_LLVM_COMPILER
#pragma float_control(precise, on, push)
#endif
#include <truefold/backends/cuda/exact/estimate.hpp>

using namespace tests;
using namespace truefold::detail;

namespace {

struct CpuDirected {
  /// The volatile copies keep the operation between the two changes of mode.
  template <class Operation>
  static double in_mode(int mode, const Operation& operation, double a, double b, double c = 0) {
    std::fesetround(mode);
    const volatile double operands[] = {a, b, c};
    const volatile double result = operation(operands[0], operands[1], operands[2]);
    std::fesetround(FE_TONEAREST);
    return result;
  }
  static double plus(double a, double b, double /*c*/) { return a + b; }
  static double times(double a, double b, double /*c*/) { return a * b; }
  static double over(double a, double b, double /*c*/) { return a / b; }
  static double fused(double a, double b, double c) { return std::fma(a, b, c); }

  static double add(double a, double b) { return in_mode(FE_TONEAREST, plus, a, b); }
  static double add_down(double a, double b) { return in_mode(FE_DOWNWARD, plus, a, b); }
  static double add_up(double a, double b) { return in_mode(FE_UPWARD, plus, a, b); }
  static double multiply(double a, double b) { return in_mode(FE_TONEAREST, times, a, b); }
  static double fma_down(double a, double b, double c) {
    return in_mode(FE_DOWNWARD, fused, a, b, c);
  }
  static double fma_up(double a, double b, double c) { return in_mode(FE_UPWARD, fused, a, b, c); }
  static double divide_down(double a, double b) { return in_mode(FE_DOWNWARD, over, a, b); }
  static double divide_up(double a, double b) { return in_mode(FE_UPWARD, over, a, b); }
  static float to_float(double value) { return static_cast<float>(value); }
  static void raise(unsigned& flag) { flag = 1; }
};

#ifdef __INTEL_LLVM_COMPILER
#pragma float_control(pop)
#endif

/// It is also in doubt if the CPU's flags say so.
template <class Task, class Element> auto estimate_on_cpu(const std::vector<Element>& elements) {
  using Number = typename Task::Value;
  const kokkos::Loops loops =
      kokkos::estimating_loops(kokkos::estimable(BySuperaccumulator{}.reducer<Task>(), false))
          .value_or(kokkos::Loops{});
  if (loops.reducer == nullptr) {
    SKIP("this CPU has no fused multiplication");
  }
  constexpr std::int64_t step = std::is_same_v<Element, Number> ? 1 : 2;
  const std::array<std::int64_t, 3> cuts{0, std::ssize(elements) / 3, std::ssize(elements)};
  std::array<std::array<double, 6>, 2> states{};
  std::feclearexcept(FE_ALL_EXCEPT);
  for (std::size_t part = 0; part < 2; ++part) {
    const auto* first = reinterpret_cast<const Number*>(elements.data() + cuts.at(part));
    const kokkos::Strided arrays[] = {{first, step, 0}, {first + step - 1, step, 0}};
    loops.fill(loops.reducer, &states.at(part), 1);
    loops.strided_rows(loops.reducer, &states.at(part),
                       {arrays, 1, cuts.at(part + 1) - cuts.at(part), 0});
  }
  loops.combine(loops.reducer, states.data(), &states[1], 1);
  Number result = 0;
  loops.finalize(loops.reducer, states.data(), 1, cuts[2], &result);
  return sizeof(Number) == 8 && std::fetestexcept(FE_OVERFLOW | FE_UNDERFLOW) != 0
             ? doubtful<Number>()
             : result;
}

struct Raises {
  unsigned* flag;
  void raise() const { *flag = 1; }
};

/// Returns whether it has proven the result.
template <class R, class Element>
bool check_reducer(const R& reducer, const unsigned& raised, const std::vector<Element>& elements,
                   double expected) {
  std::array states{reducer.identity(), reducer.identity()};
  for (std::size_t i = 0; i < elements.size(); ++i) {
    reducer.accumulate(states.at(i % 3 / 2), batch_of_one(elements[i], 0, 0));
  }
  const auto result = reducer.finalize(reducer.combine(states[0], states[1]), std::ssize(elements));
  REQUIRE(is_doubtful(result) == (raised != 0));
  if (raised == 0) {
    REQUIRE(difference(Doubles{result}, {expected}) == "");
  }
  return raised == 0;
}

/// Returns whether all have proven the result.
template <Outcome Wanted, class Element, class Summed = Element>
bool check_estimate(const std::vector<Element>& elements, double expected) {
  using Task = ExactTask<Wanted, Summed>;
  cuda::Doubts doubts{};
  const bool by_cuda = check_reducer(cuda::EstimateReducer<Task, CpuDirected>{{}, &doubts},
                                     doubts.raised, elements, expected);
  unsigned raised = 0;
  const bool by_kokkos = check_reducer(kokkos::EstimateReducer<Task, Raises>{{}, {&raised}, {}},
                                       raised, elements, expected);
  const auto on_cpu = estimate_on_cpu<Task>(elements);
  if (!is_doubtful(on_cpu)) {
    REQUIRE(difference(Doubles{on_cpu}, {expected}) == "");
  }
  return by_cuda && by_kokkos && !is_doubtful(on_cpu);
}

template <class T> bool check_row(const Doubles& x, const Doubles& y) {
  const Type type = std::is_same_v<T, float> ? Type::f32 : Type::f64;
  const std::vector<T> values(x.begin(), x.end());
  std::vector<Factors<T, T>> products(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    products[i] = {values[i], static_cast<T>(y[i])};
  }
  std::vector<Weighted<T, T>> weighted;
  Doubles weights;
  for (const auto [value, factor] : products) {
    weighted.push_back({value, x.size() == 11 ? factor : std::abs(factor)});
    weights.push_back(weighted.back().weight);
  }
  const std::array proven{
      check_estimate<Outcome::mean, Weighted<T, T>, WithDivisor<Weighted<T, T>>>(
          weighted, rounded_quotient(type, x, weights)),
      check_estimate<Outcome::sum>(values, rounded_sum(type, x)),
      check_estimate<Outcome::mean>(values, rounded_mean(type, x)),
      check_estimate<Outcome::sum>(products, rounded_sum(type, x, y)),
      check_estimate<Outcome::mean>(products, rounded_sum(type, x, y, std::ssize(x)))};
  return proven == std::array{true, true, true, true, true};
}

} // namespace

TEMPLATE_TEST_CASE("The first pass proves no wrong result, and proves nearly all ordinary ones",
                   "[exact]", float, double) {
  require_mpfr();
  const Type type = std::is_same_v<TestType, float> ? Type::f32 : Type::f64;
  int ordinary_doubts = 0;
  for (std::uint64_t seed = 0; seed < std::uint64_t{1000} * hardness_count; ++seed) {
    INFO(seed);
    const auto length = static_cast<std::int64_t>(1 + seed % 7 + (seed % 29 == 0 ? seed % 17 : 0));
    const bool is_ordinary = seed % hardness_count == 0;
    const bool proven = check_row<TestType>(hard_row(type, length, seed),
                                            hard_row(type, length, is_ordinary ? 0 : seed / 7));
    ordinary_doubts += is_ordinary && !proven ? 1 : 0;
  }
  CHECK(ordinary_doubts < 50);
}

TEMPLATE_TEST_CASE("The first pass rounds no mean twice beside a tie", "[exact]", float, double) {
  require_mpfr();
  constexpr int precision = std::numeric_limits<TestType>::digits;
  for (const int count : {3, 5, 6, 7}) {
    for (int odd = 1; odd < 8; odd += 2) {
      for (int below = 2; below < 120; ++below) {
        // The mean is 1, plus an odd number of half steps, and a little more or less.
        Doubles row(count, 0);
        row[0] = count;
        row[1] = std::ldexp(count * odd, -precision);
        row[2] = std::ldexp(below % 2 == 0 ? 1 : -1, -precision - below / 2);
        check_row<TestType>(row, Doubles(count, 1));
        row[2] = -row[2];
        check_row<TestType>(row, Doubles(count, 1));
        // Equal weights change nothing, though their products and their sum are rounded.
        check_row<TestType>(row, Doubles(count, TestType{1} / 3));
      }
    }
  }
}
