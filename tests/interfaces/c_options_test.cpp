// Weights, factors, masks of numbers, missing values and wider results, from C.
#include <harness/mpfr_reference.hpp>
#include <harness/random_problems.hpp>

#include <truefold/truefold.h>

#include <algorithm>
#include <cmath>
#include <complex>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

using namespace tests;

namespace {

const std::map<Type, truefold_type> types{{Type::f32, TRUEFOLD_FLOAT},
                                          {Type::f64, TRUEFOLD_DOUBLE},
                                          {Type::i32, TRUEFOLD_INT32},
                                          {Type::i64, TRUEFOLD_INT64},
                                          {Type::u8, TRUEFOLD_BOOL}};

truefold_array array_of(Memory memory, const void* data, truefold_type type, const Layout& layout) {
  return (memory == Memory::host ? truefold_host_array : truefold_device_array)(
      data, type, static_cast<int>(layout.extents.size()), layout.extents.data(),
      layout.strides.data());
}

/// An array of small whole numbers, on which all sums and products are exact.
struct Drawn {
  Type type;
  Layout layout;
  Elements elements;
  Elements staged;
  truefold_array array;

  Drawn(Memory memory, Type own_type, Layout own_layout, const Doubles& choices,
        RandomProblems& random)
      : type(own_type), layout(std::move(own_layout)), elements(Memory::host, type, layout),
        staged(elements) {
    for (std::int64_t i = layout.first_offset(); i <= layout.last_offset(); ++i) {
      const double number = choices.at(random.between(0, std::ssize(choices) - 1));
      write(type, elements.origin(), i, is_floating(type) || !std::isnan(number) ? number : 1);
    }
    staged = elements.in(memory);
    array = array_of(memory, staged.origin(), types.at(type), layout);
  }

  double operator[](std::int64_t position) const {
    return static_cast<double>(read(type, elements.origin(), layout.offset(position)));
  }
};

struct Draw {
  Memory memory;
  RandomProblems& random;

  Type real() const { return random.one_in(2) ? Type::f32 : Type::f64; }

  /// In either order, and broadcast along some axes.
  std::optional<Drawn> beside(bool is_wanted, const Problem& problem, Type type,
                              const Doubles& choices) const {
    if (!is_wanted) {
      return {};
    }
    Integers extents = problem.input.extents;
    for (std::int64_t& extent : extents) {
      extent = random.one_in(3) ? 1 : extent;
    }
    Layout layout = (random.one_in(4) ? column_major : row_major)(extents);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      layout.strides[axis] = extents[axis] == 1 ? 0 : layout.strides[axis];
    }
    return Drawn(memory, type, {problem.input.extents, layout.strides}, choices, random);
  }
};

/// One random call, and its results by a plain loop.
void check_call(const Draw& draw, truefold_operator op, Type type) {
  RandomProblems& random = draw.random;
  const bool is_real = is_floating(type);
  const bool is_exact = op == TRUEFOLD_EXACT_SUM || op == TRUEFOLD_EXACT_MEAN;
  const bool is_mean = op == TRUEFOLD_MEAN || op == TRUEFOLD_EXACT_MEAN;
  const bool adds = op <= TRUEFOLD_EXACT_MEAN;
  const Problem shape = random.next(type, Op::sum, random.one_in(2) ? 1 << 8 : 1 << 14);
  const bool skips_nan = random.one_in(3);
  const double missing = skips_nan ? NAN : 3;
  const bool has_fill = random.one_in(3);

  const Drawn x(draw.memory, type, shape.input, {-7, -2, 0, 1, 2, 5, 6, missing}, random);
  const auto weights = draw.beside(is_real && adds && random.one_in(2), shape, draw.real(),
                                   {0, 1, 2, 4, 5, missing});
  const bool takes_factors = is_real && op != TRUEFOLD_EXACT_MEAN && !(is_exact && weights);
  const auto factors = draw.beside(takes_factors && random.one_in(3), shape, draw.real(),
                                   {-3, -1, 1, 2, 4, missing});
  const Type mask_type = std::next(types.begin(), random.between(0, 4))->first;
  const auto mask = draw.beside(
      random.one_in(2), shape, mask_type,
      {-0.0, 1, size_of(mask_type) == 1 ? 128 : (is_floating(mask_type) ? -0.25 : 256)});
  const Drawn fill(Memory::host, type, {}, {-7}, random);
  const truefold_options options{.mask = mask ? &mask->array : nullptr,
                                 .stream = draw.memory == Memory::gpu ? gpu_queue() : nullptr,
                                 .skip_nan = skips_nan ? 1 : 0,
                                 .weights = weights ? &weights->array : nullptr,
                                 .factors = factors ? &factors->array : nullptr,
                                 .fill_value = has_fill ? fill.array.data : nullptr};

  const bool is_wide = random.one_in(3) || (weights && weights->type == Type::f64) ||
                       (factors && factors->type == Type::f64);
  Type result = is_real && is_wide ? Type::f64 : type;
  result = op == TRUEFOLD_COUNT || (!is_real && op == TRUEFOLD_SUM) ? Type::i64 : result;
  INFO(to_text(shape) << ", operator " << op << ", weights " << bool(weights) << ", factors "
                      << bool(factors) << ", mask " << bool(mask) << ", to " << name_of(result));
  const Layout places = row_major(shape.output.extents);
  const Elements out(Memory::host, result, places);
  const std::vector<int> axes(shape.axes.begin(), shape.axes.end());
  const truefold_status status = truefold_reduce_axis(
      op, x.array, array_of(Memory::host, out.origin(), types.at(result), places),
      static_cast<int>(axes.size()), axes.data(), &options);
  INFO(truefold_error_message());
  REQUIRE(status == TRUEFOLD_SUCCESS);

  std::int64_t output = 0;
  const auto wrong = naively(shape, [&](const Integers& members) {
    double sum = 0;
    double count = 0;
    double peak = -HUGE_VAL;
    for (const std::int64_t i : members) {
      const double value = x[i] * (factors ? (*factors)[i] : 1);
      const double weight = weights ? (*weights)[i] : 1;
      if ((!mask || (*mask)[i] != 0) && !std::isnan(value * weight) && !(has_fill && x[i] == -7)) {
        sum += value * weight;
        count += weight;
        peak = std::max(peak, value);
      }
    }
    double expected = adds ? sum / (is_mean ? count : 1) : (op == TRUEFOLD_COUNT ? count : peak);
    expected = result == Type::f32 ? static_cast<float>(expected) : expected;
    const auto found = static_cast<double>(read(result, out.origin(), output++));
    return found == expected || (std::isnan(found) && std::isnan(expected)) ? 0 : 1;
  });
  CHECK(std::ranges::count(wrong, 1) == 0);
}

} // namespace

TEMPLATE_TEST_CASE("C's options go together in every way", "[c]", Host, Gpu) {
  RandomProblems random(31);
  const Draw draw{TestType::engine().memory, random};
  for (int round = 0; round < 150; ++round) {
    for (const truefold_operator op : {TRUEFOLD_SUM, TRUEFOLD_MEAN, TRUEFOLD_EXACT_SUM,
                                       TRUEFOLD_EXACT_MEAN, TRUEFOLD_MAX, TRUEFOLD_COUNT}) {
      check_call(draw, op, draw.real());
    }
    check_call(draw, round % 2 == 0 ? TRUEFOLD_SUM : TRUEFOLD_COUNT,
               round % 4 < 2 ? Type::i32 : Type::i64);
  }
}

#ifdef __x86_64__
TEST_CASE("A fill value of zero leaves subnormal numbers in, even if the CPU flushes them", "[c]") {
  require_kokkos();
  const std::array<double, 4> values{0x1p-1070, 0.0, -0.0, 0x1p-1070};
  double mean = 0;
  const truefold_options options{.fill_value = &values[2]};
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | 0x8040U);
  truefold_reduce_1d(TRUEFOLD_EXACT_MEAN,
                     array_of(Memory::host, values.data(), TRUEFOLD_DOUBLE, row_major({4})),
                     array_of(Memory::host, &mean, TRUEFOLD_DOUBLE, {}), &options);
  _mm_setcsr(mode);
  CHECK(mean == 0x1p-1070);
}
#endif

TEST_CASE("C gets a wider result in full, a NaN fill value, and weights on complex numbers",
          "[c]") {
  require_kokkos();
  const auto on_host = [](const void* data, truefold_type type, const Integers& extents) {
    return array_of(Memory::host, data, type, row_major(extents));
  };
  const std::array<float, 3> values{0x1p30F, 1, NAN};
  const std::array<float, 3> weights{1, 3, 4};
  const truefold_array w = on_host(weights.data(), TRUEFOLD_FLOAT, {3});
  double total = 0;
  const truefold_array wide = on_host(&total, TRUEFOLD_DOUBLE, {});
  truefold_options options{.fill_value = &values[2]};
  truefold_reduce_1d(TRUEFOLD_SUM, on_host(values.data(), TRUEFOLD_FLOAT, {3}), wide, &options);
  CHECK(total == 0x1p30 + 1);

  // The mean is 3.25.
  options = {.weights = &w};
  truefold_reduce_1d(TRUEFOLD_VARIANCE, w, wide, &options);
  CHECK(std::abs(total - (2.25 * 2.25 + 3 * 0.25 * 0.25 + 4 * 0.75 * 0.75) / 8) < 1e-15);

  const std::array<std::complex<float>, 3> z{{{0x1p30F, 8}, {1, 0}, {0, -4}}};
  std::complex<double> mean;
  truefold_reduce_1d(TRUEFOLD_EXACT_MEAN, on_host(z.data(), TRUEFOLD_COMPLEX_FLOAT, {3}),
                     on_host(&mean, TRUEFOLD_COMPLEX_DOUBLE, {}), &options);
  CHECK(mean == std::complex<double>{0x1p27 + 0.375, -1});
}
