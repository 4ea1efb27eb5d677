#include "hard_sums.hpp"

#include <bench/npy.hpp>
#include <support/true_sum.hpp>

#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>

namespace tests {
namespace {

class Maker {
public:
  Maker(Type type, std::int64_t length, std::uint64_t seed)
      : type_(type), length_(length), seed_(seed),
        precision_(type == Type::f64 ? 53
                                     : (type == Type::f32 ? 24 : (type == Type::f16 ? 11 : 8))),
        top_(type == Type::f64 ? 1023 : (type == Type::f16 ? 15 : 127)),
        bottom_(2 - top_ - precision_) {}

  Doubles make(Hardness hardness) {
    Doubles row = begin(hardness);
    // Pairs that cancel fill the rest, and hide the values that matter.
    const int reach = one_in(2) ? top_ : between(bottom_, top_);
    while (std::ssize(row) < length_) {
      const double value = std::ssize(row) + 1 < length_ ? number(between(bottom_, reach)) : 0;
      row.insert(row.end(), {value, -value});
    }
    row.resize(length_);
    for (std::int64_t i = length_ - 1; i > 0; --i) {
      std::swap(row[i], row[word() % (i + 1)]);
    }
    return row;
  }

private:
  std::uint64_t word() { return random_word(seed_, drawn_++); }
  int between(int low, int high) { return low + static_cast<int>(word() % (high - low + 1)); }
  bool one_in(int count) { return word() % count == 0; }
  double sign() { return one_in(2) ? 1 : -1; }

  double stored(Number value) const {
    double element = 0;
    write(type_, &element, 0, value);
    return static_cast<double>(read(type_, &element, 0));
  }
  /// From 2^exponent up to twice that, in magnitude.
  double number(int exponent) {
    const auto significand = static_cast<Number>((word() | 1ULL << 63U) >> (64 - precision_));
    return stored(sign() * std::ldexp(significand, exponent + 1 - precision_));
  }
  double all_ones(int exponent) const {
    return stored(std::ldexp(2 - std::ldexp(1.0L, 1 - precision_), exponent));
  }
  /// Zero, or a power of two of either sign, well below 2^exponent.
  double far_below(int exponent) {
    return one_in(3) ? 0
                     : sign() * std::ldexp(1.0, between(bottom_, std::max(exponent - 2, bottom_)));
  }

  template <class Next> Doubles all(const Next& next) const {
    Doubles row(length_);
    std::generate(row.begin(), row.end(), next);
    return row;
  }

  /// After Ogita, Rump and Oishi: each of the later values takes back the sum so far.
  Doubles ill_conditioned() {
    const int high =
        top_ - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length_))) - 1;
    const int low = std::max(high - (one_in(2) ? 1000 : between(30, 1000)), bottom_);
    const std::int64_t later = std::min<std::int64_t>(length_ / 2, 100);
    TrueSum sum;
    std::int64_t left = length_;
    return all([&] {
      const double value =
          --left >= later
              ? number(between(low, std::max(high, low)))
              : stored(number(low + static_cast<int>((high - low) * left / later)) - sum.value());
      sum.add(value);
      return value;
    });
  }

  Doubles not_finite() {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    // Quiet NaNs with a payload of 1, as a double and as a float.
    const std::array choices{infinity,
                             infinity,
                             -infinity,
                             std::bit_cast<double>(0x7ff8000000000001U),
                             std::bit_cast<double>(0xfff8000020000000U),
                             all_ones(top_),
                             -all_ones(top_)};
    return {stored(choices.at(between(0, 4))), stored(choices.at(between(0, 6)))};
  }

  Doubles begin(Hardness hardness) {
    const int exponent = between(bottom_ + precision_ + 1, top_);
    const double side = sign();
    switch (hardness) {
    case Hardness::ordinary:
      return all([&] { return number(between(-3, 3)); });
    case Hardness::ill_conditioned:
      return ill_conditioned();
    case Hardness::whole_range:
      return all([&] { return number(between(bottom_, top_ - (side > 0 ? 0 : 12))); });
    case Hardness::halfway:
      return {number(exponent), side * std::ldexp(1.0, exponent - precision_),
              far_below(exponent - precision_)};
    case Hardness::equal:
      return all([&] { return side * all_ones(exponent); });
    case Hardness::subnormal:
      return all([&] { return number(between(bottom_, bottom_ + precision_ - 2)); });
    case Hardness::overflowing: {
      const double most = side * all_ones(top_);
      return {most,
              side * std::ldexp(1.0, top_ - precision_),
              far_below(top_ - precision_),
              most,
              -most,
              most,
              -most};
    }
    case Hardness::cancelling:
      return {};
    case Hardness::zeros: {
      Doubles row = all([] { return -0.0; });
      row.insert(row.begin(), side * 0.0);
      return row;
    }
    case Hardness::not_finite:
      return not_finite();
    default:
      return {side * std::ldexp(1.0, exponent),
              -side * std::ldexp(1.0, between(bottom_, exponent - 1))};
    }
  }

  Type type_;
  std::int64_t length_;
  std::uint64_t seed_;
  std::int64_t drawn_ = 0;
  int precision_;
  /// The exponents of the greatest number and of the least subnormal.
  int top_;
  int bottom_;
};

} // namespace

Doubles hard_row(Type type, Hardness hardness, std::int64_t length, std::uint64_t seed) {
  return Maker(type, length, seed).make(hardness);
}

Doubles hard_row(Type type, std::int64_t length, std::uint64_t seed) {
  return hard_row(type, static_cast<Hardness>(seed % hardness_count), length, seed);
}

Doubles hard_values(Type type, const Problem& shape, std::uint64_t seed) {
  Doubles values(shape.input.size());
  naively(shape, [&](const Integers& members) {
    const Doubles row = hard_row(type, std::ssize(members), seed++);
    for (std::size_t i = 0; i < row.size(); ++i) {
      values[members[i]] = row[i];
    }
    return 0;
  });
  return values;
}

Doubles zonal_wind() {
  const char* const path = std::getenv("ZONAL_WIND"); // NOLINT(concurrency-mt-unsafe)
  if (path == nullptr) {
    SKIP("ZONAL_WIND names no file: see tests/data/README.md");
  }
  const bench::NpyArray file = bench::read_npy(path, free_bytes(Memory::host));
  REQUIRE(
      (file.type == Type::f32 && file.layout.extents == zonal_wind_extents && !file.fortran_order));
  const auto* const first = reinterpret_cast<const float*>(file.elements.data());
  return {first, first + file.layout.size()};
}

} // namespace tests
