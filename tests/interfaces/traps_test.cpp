// No host call traps on finite data whose result is finite, whatever lies under the mask.
#include <harness/places.hpp>
#include <harness/traps.hpp>

#include <truefold/truefold.h>

#include <set>

using namespace tests;

namespace {

/// Each of a CPU's kernels, in one task and in several.
std::vector<Problem> every_kernel(Type type, Op op) {
  std::vector<Problem> problems = along_every_axis(type, op, 1, 3);
  for (const auto& [extents, axis] : {std::pair(Integers{40009}, 0),
                                      {{9, 5003}, 1},
                                      {{301, 143}, 1},
                                      {{3001, 11}, 1},
                                      {{9001, 3}, 1},
                                      {{301, 143}, 0},
                                      {{9001, 5}, 0},
                                      {{501, 9, 6}, 1}}) {
    problems.push_back(make_problem(type, op, row_major(extents), {axis}));
  }
  problems.push_back(make_problem(type, op, {{301, 143}, {290, 2}}, {0}));
  problems.push_back(make_problem(type, op, {{301, 143}, {290, 2}}, {1}));
  return problems;
}

/// Far below zero, so that exp(0 - peak) overflows.
template <class T> T value_at(std::int64_t position) {
  return static_cast<T>(-1000 - whole_numbers(1, 0, 7)(position));
}
bool is_wet(std::int64_t position) { return random_word(2, position) % 3 != 0; }

template <class T> std::array<T, 6> fill_values() {
  using Limits = std::numeric_limits<T>;
  return {Limits::signaling_NaN(), Limits::quiet_NaN(), T(9.97e36),
          -Limits::max(),          Limits::infinity(),  T(1e20)};
}

/// The first `kinds` fill values lie where it is not wet.
template <class T> Field<Host, T> with_land(const Layout& layout, int kinds) {
  return {layout, [&](std::int64_t i) {
            return is_wet(i) ? value_at<T>(i) : fill_values<T>()[random_word(3, i) % kinds];
          }};
}

/// Calls `reduce(x)` on data with fill values, under traps, and expects the results that it
/// gives with `clean_fill` in their place.
template <class T, class Reduce>
void check_same_as_clean(const Problem& shape, int kinds, T clean_fill, const Reduce& reduce) {
  INFO(to_text(shape));
  const Field<Host, T> dirty = with_land<T>(shape.input, kinds);
  const Field<Host, T> clean(
      shape.input, [&](std::int64_t i) { return is_wet(i) ? value_at<T>(i) : clean_fill; });
  std::optional<decltype(reduce(dirty.array()))> found;
  under_traps([&] { found = reduce(dirty.array()); });
  std::apply(
      [&](const auto&... wanted) {
        std::apply(
            [&](const auto&... parts) {
              CHECK((misses(fetched<Host>(parts), fetched<Host>(wanted), 0) + ...) == 0);
            },
            *found);
      },
      reduce(clean.array()));
}

const auto statistics =
    tf::fuse(tf::Sum{}, tf::Mean{}, tf::Variance{}, tf::Max{}, tf::ArgMin{}, tf::CountNonzero{});
const auto others = tf::fuse(tf::Prod{}, tf::Norm1{}, tf::Norm2{}, tf::NormInf{}, tf::LogSumExp{});

} // namespace

TEST_CASE("Every operator runs on every CPU kernel under traps", "[traps]") {
  require_traps();
  const Engine& engine = Host::engine();
  for (const auto& [kind, maker] : engine.makers) {
    const auto [type, op] = kind;
    if (type != Type::f32 && type != Type::f64 && type != Type::i32) {
      continue;
    }
    std::set<std::string> kernels;
    for (const Problem& problem : every_kernel(type, op)) {
      INFO(to_text(problem));
      const Elements input = random_input(problem, op == Op::prod ? Data::signs : Data::uniform, 1);
      const Elements output(Memory::host, problem.result(), problem.output);
      const Call call = engine.prepare(problem);
      under_traps([&] { call(input.origin(), output.origin()); });
      CHECK(first_mismatch(problem, reference(problem, input.origin()), output.origin(),
                           engine.accuracy) == "");
      const std::string plan = plan_of(Memory::host, problem, input.origin());
      kernels.insert(plan.substr(0, plan.find(" kernel")));
    }
    // The exact sum of doubles is too large for tiles, which also need the vector unit, as tiny
    // rows do. A root keeps those from being vectorised.
    const bool has_tiles =
        tf::detail::has_vector_unit() && !(type == Type::f64 && op == Op::exact_sum);
    CHECK(std::ssize(kernels) >= (has_tiles ? (op == Op::stddev ? 3 : 4) : 2));
  }
}

TEST_CASE("Large finite elements with a finite result set off no trap", "[traps]") {
  require_traps();
  const Engine& engine = Host::engine();
  for (const auto& [type, op, value] : {std::tuple(Type::f64, Op::norm2, 1e200),
                                        {Type::f32, Op::mean, 9.97e36},
                                        {Type::f64, Op::variance, 1e300},
                                        {Type::f64, Op::logsumexp, -1e308},
                                        {Type::f32, Op::logsumexp, -100.0}}) {
    for (const Problem& problem : every_kernel(type, op)) {
      INFO(to_text(problem));
      const Elements input =
          repeated_input(problem, std::vector<Number>(problem.reduced().size(), value));
      const Elements output(Memory::host, type, problem.output);
      const Call call = engine.prepare(problem);
      under_traps([&] { call(input.origin(), output.origin()); });
      CHECK(first_mismatch(problem, reference(problem, input.origin()), output.origin(),
                           engine.accuracy) == "");
    }
  }
}

TEST_CASE("Nothing under a mask sets off a trap, or changes a weighted result", "[traps]") {
  require_traps();
  require_kokkos();
  for (const Problem& shape : every_kernel(Type::f32, Op::sum)) {
    const Field<Host, bool> wet(shape.input, is_wet);
    check_same_as_clean<float>(shape, 6, 1, [&](const auto& x) {
      return tf::reduce_axis(tf::masked(tf::weighted(x, tf::products(x, x)), wet.array()),
                             shape.axes, statistics);
    });
    check_same_as_clean<double>(shape, 6, 1, [&](const auto& x) {
      return tf::reduce_axis(tf::masked(x, wet.array()), shape.axes, others);
    });
  }
}

TEST_CASE("A signalling NaN that is skipped sets off no trap", "[traps]") {
  require_traps();
  require_kokkos();
  for (const Problem& shape : every_kernel(Type::f32, Op::sum)) {
    check_same_as_clean<float>(shape, 2, NAN, [&](const auto& x) {
      return tf::reduce_axis(x, shape.axes,
                             tf::skip_nan(tf::fuse(tf::Mean{}, tf::Variance{}, tf::LogSumExp{})));
    });
  }
}

#ifdef __NVCC__
// It warns of a long double in device code, though this function runs on the host alone.
#pragma nv_diag_suppress 20208
#endif
TEST_CASE("A function's arithmetic in long double sets off no trap", "[traps]") {
  require_traps();
  require_kokkos();
  const std::vector<double> zeros(3);
  const auto is_pole = [](double x) {
    const volatile long double wide = x;
    return 1 / wide > 1;
  };
  set_traps(true);
  const auto poles = tf::reduce_1d(tf::transformed(is_pole, tf::HostArray(zeros.data(), {3})));
  set_traps(false);
  CHECK(poles == 3);
}

#ifdef HAS_C_INTERFACE
TEMPLATE_TEST_CASE("From C, no operator traps on what lies under the mask", "[traps]", float,
                   double) {
  require_traps();
  require_kokkos();
  constexpr truefold_type type = sizeof(TestType) == 4 ? TRUEFOLD_FLOAT : TRUEFOLD_DOUBLE;
  const auto array_of = [](const void* data, truefold_type its_type, const Layout& layout) {
    return truefold_host_array(data, its_type, static_cast<int>(layout.extents.size()),
                               layout.extents.data(), layout.strides.data());
  };
  for (const Problem& shape : every_kernel(Type::f32, Op::sum)) {
    const Field<Host, bool> wet(shape.input, is_wet);
    const Field<Host, TestType> dirty = with_land<TestType>(shape.input, 6);
    const Field<Host, TestType> clean(shape.input, value_at<TestType>);
    const truefold_array mask = array_of(wet.array().data(), TRUEFOLD_BOOL, shape.input);
    const truefold_options options{.mask = &mask};
    const std::vector<int> axes(shape.axes.begin(), shape.axes.end());
    for (int op = TRUEFOLD_SUM; op <= TRUEFOLD_ALL; ++op) {
      INFO("operator " << op << ", " << to_text(shape));
      const bool counts = op == TRUEFOLD_ARGMIN || op == TRUEFOLD_ARGMAX || op >= TRUEFOLD_COUNT;
      const truefold_type result = op >= TRUEFOLD_ANY ? TRUEFOLD_BOOL
                                   : counts           ? TRUEFOLD_INT64
                                                      : type;
      Integers found(shape.output.size());
      Integers wanted = found;
      const auto reduce = [&](const Field<Host, TestType>& x, Integers& out) {
        return truefold_reduce_axis(static_cast<truefold_operator>(op),
                                    array_of(x.array().data(), type, shape.input),
                                    array_of(out.data(), result, shape.output),
                                    static_cast<int>(axes.size()), axes.data(), &options);
      };
      REQUIRE(reduce(clean, wanted) == TRUEFOLD_SUCCESS);
      under_traps([&] { reduce(dirty, found); });
      CHECK((found == wanted));
    }
  }
}
#endif
