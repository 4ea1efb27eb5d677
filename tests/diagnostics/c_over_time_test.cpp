// Accumulators and running reductions, from C.
#include <harness/c_arrays.hpp>
#include <harness/hard_sums.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>

using namespace tests;
using Catch::Matchers::ContainsSubstring;

namespace {

using Running = std::unique_ptr<truefold_running, void (*)(truefold_running*)>;

Running created(truefold_operator op, const truefold_array& field) {
  truefold_running* running = nullptr;
  REQUIRE(truefold_running_create(op, field, nullptr, &running) == TRUEFOLD_SUCCESS);
  return {running, truefold_running_destroy};
}

void check_refused(truefold_status status, const char* cause) {
  CHECK(status == TRUEFOLD_INVALID_ARGUMENT);
  CHECK_THAT(truefold_error_message(), ContainsSubstring(cause));
}

} // namespace

TEMPLATE_TEST_CASE("From C, an accumulator adds, subtracts and is saved exactly",
                   "[accumulator][c][mpfr]", Host, Gpu) {
  CArrays arrays{TestType::engine().memory};
  require_mpfr();
  const Doubles x = hard_row(Type::f32, Hardness::ill_conditioned, 4000, 1);
  const Doubles y = hard_row(Type::f64, Hardness::ordinary, 4000, 2);
  const truefold_array floats =
      arrays(std::vector<float>(x.begin(), x.end()), TRUEFOLD_FLOAT, {4000});
  const truefold_array doubles = arrays(y, TRUEFOLD_DOUBLE, {4000});
  truefold_accumulator before{};
  REQUIRE(truefold_accumulator_add(&before, floats, nullptr) == TRUEFOLD_SUCCESS);
  CHECK(truefold_accumulator_sum(&before) == rounded_sum(Type::f64, x));

  void* bytes = nullptr;
  std::size_t size = 0;
  REQUIRE(truefold_accumulator_save(&before, &bytes, &size) == TRUEFOLD_SUCCESS);
  truefold_accumulator now{};
  check_refused(truefold_accumulator_load(&now, bytes, size - 1), "cut short");
  REQUIRE(truefold_accumulator_load(&now, bytes, size) == TRUEFOLD_SUCCESS);
  std::free(bytes);

  truefold_options options{};
  options.factors = &doubles;
  REQUIRE(truefold_accumulator_add(&now, floats, &options) == TRUEFOLD_SUCCESS);
  truefold_accumulator_subtract(&now, &before);
  CHECK(truefold_accumulator_count(&now) == 4000);
  CHECK(truefold_accumulator_mean(&now) == rounded_sum(Type::f64, x, y, 4000));
  check_refused(truefold_accumulator_add(&now, arrays(Integers{1}, TRUEFOLD_INT64, {}), nullptr),
                "takes float or double, not int64");
  check_refused(truefold_accumulator_add(nullptr, floats, nullptr), "the accumulator is null");
}

TEMPLATE_TEST_CASE("From C, every running operator equals its reduction over the steps",
                   "[running][c]", Host, Gpu) {
  CArrays arrays{TestType::engine().memory};
  constexpr std::int64_t steps = 5;
  constexpr std::int64_t size = 70;
  Doubles reals(steps * size);
  std::vector<std::uint8_t> flags(reals.size());
  for (std::int64_t i = 0; i < steps * size; ++i) {
    reals[i] = static_cast<double>(random_word(1, i) % 9) - 3;
    flags[i] = random_word(2, i) % 4 != 0 ? 1 : 0;
  }
  const auto step_of = [&](truefold_array array, std::int64_t step, std::int64_t bytes) {
    array.data = static_cast<char*>(array.data) + step * size * bytes;
    array.extents[0] = 1;
    return array;
  };
  const truefold_array mask = arrays(flags, TRUEFOLD_BOOL, {steps, size});
  const truefold_array weights = arrays(Doubles(reals.size(), 0.5), TRUEFOLD_DOUBLE, {steps, size});
  int compared = 0;
  for (const auto& [x, bytes] :
       {std::pair(
            arrays(std::vector<float>(reals.begin(), reals.end()), TRUEFOLD_FLOAT, {steps, size}),
            4),
        std::pair(arrays(Integers(reals.begin(), reals.end()), TRUEFOLD_INT64, {steps, size}),
                  8)}) {
    for (int number = 0; number < 2 * TRUEFOLD_BIT_XOR; ++number) {
      const auto op = static_cast<truefold_operator>(number / 2 + 1);
      truefold_options options{};
      options.mask = &mask;
      options.weights = number % 2 == 1 ? &weights : nullptr;
      // The first type that the reduction takes is that of its results.
      Integers expected(size);
      constexpr int axis = 0;
      constexpr std::array types{TRUEFOLD_FLOAT, TRUEFOLD_DOUBLE, TRUEFOLD_INT64, TRUEFOLD_BOOL};
      const auto* const type = std::ranges::find_if(types, [&](truefold_type own) {
        return truefold_reduce_axis(op, x, on_host(expected, own, {1, size}), 1, &axis, &options) ==
               TRUEFOLD_SUCCESS;
      });
      if (type == types.end()) {
        continue;
      }
      INFO("operator " << op << " of type " << x.type << (number % 2 == 1 ? ", weighted" : ""));
      const Running early = created(op, step_of(x, 0, bytes));
      const Running late = created(op, step_of(x, 0, bytes));
      for (std::int64_t step = 0; step < steps; ++step) {
        const truefold_array own_mask = step_of(mask, step, 1);
        const truefold_array own_weights = step_of(weights, step, 8);
        options.mask = &own_mask;
        options.weights = number % 2 == 1 ? &own_weights : nullptr;
        REQUIRE(truefold_running_add((step < 2 ? early : late).get(), step_of(x, step, bytes),
                                     &options) == TRUEFOLD_SUCCESS);
      }
      void* saved = nullptr;
      std::size_t length = 0;
      REQUIRE(truefold_running_save(early.get(), &saved, &length) == TRUEFOLD_SUCCESS);
      const Running whole = created(op, step_of(x, 0, bytes));
      CHECK(truefold_running_load(whole.get(), saved, length, nullptr) == TRUEFOLD_SUCCESS);
      std::free(saved);
      REQUIRE(truefold_running_merge(whole.get(), late.get()) == TRUEFOLD_SUCCESS);
      Integers found(size);
      REQUIRE(truefold_running_results(whole.get(), on_host(found, *type, {1, size})) ==
              TRUEFOLD_SUCCESS);
      for (std::int64_t i = 0; i < size && *type <= TRUEFOLD_DOUBLE; ++i) {
        const Type real = *type == TRUEFOLD_FLOAT ? Type::f32 : Type::f64;
        const auto a = static_cast<double>(read(real, found.data(), i));
        const auto b = static_cast<double>(read(real, expected.data(), i));
        CHECK(
            (a == b || std::abs(a - b) <= 1e-6 * std::abs(b) || (std::isnan(a) && std::isnan(b))));
      }
      CHECK((*type <= TRUEFOLD_DOUBLE || found == expected));
      ++compared;
    }
  }
  CHECK(compared == 19 + 6 + 21);
}

TEST_CASE("From C, a running reduction names what does not fit it", "[running][c]") {
  require_kokkos();
  std::vector<float> floats(6);
  Doubles doubles(6);
  const truefold_array field = on_host(floats, TRUEFOLD_FLOAT, {2, 3});
  const Running mean = created(TRUEFOLD_MEAN, field);
  truefold_running* other = nullptr;
  check_refused(truefold_running_create(TRUEFOLD_BIT_OR, field, nullptr, &other),
                "BitOr does not take float");
  check_refused(truefold_running_add(other, field, nullptr), "has not been created");
  check_refused(
      truefold_running_add(mean.get(), on_host(doubles, TRUEFOLD_DOUBLE, {2, 3}), nullptr),
      "holds double, but the running reduction was created for float");
  check_refused(truefold_running_add(mean.get(), on_host(floats, TRUEFOLD_FLOAT, {6}), nullptr),
                "does not fit the running reduction's shape (2, 3)");
  check_refused(truefold_running_results(mean.get(), on_host(doubles, TRUEFOLD_DOUBLE, {2, 3})),
                "Mean of float32 gives float");
  check_refused(truefold_running_merge(mean.get(), created(TRUEFOLD_MAX, field).get()),
                "the other one holds Max of float32");
  const truefold_array wide = on_host(doubles, TRUEFOLD_DOUBLE, {2, 3});
  truefold_options options{};
  options.factors = &wide;
  check_refused(truefold_running_add(mean.get(), field, &options), "the factors are wider");
  void* bytes = nullptr;
  std::size_t size = 0;
  REQUIRE(truefold_running_save(created(TRUEFOLD_MEAN, wide).get(), &bytes, &size) ==
          TRUEFOLD_SUCCESS);
  check_refused(truefold_running_load(mean.get(), bytes, size, nullptr),
                "Mean of float64, not Mean of float32");
  std::free(bytes);
  check_refused(truefold_running_load(mean.get(), nullptr, 9, nullptr), "is null");
}
