// What the arrays of a run-time call stand for. An entry takes values, perhaps weights of the same
// type, and perhaps a mask. The CPU works those out as it goes, and the GPU beforehand.
#pragma once

#include "operators.hpp"

#include <truefold/detail/numeric/bins.hpp>

#include <span>

namespace truefold::detail::table {

struct Role {
  /// Among the call's inputs, or -1.
  int slot = -1;
  Type type = {};

  bool is_given() const { return slot >= 0; }
};

/// Which numbers stand for a missing one.
struct Missing {
  bool is_nan = false;
  bool has_fill = false;
  /// Bits, so that no mode of the CPU makes a subnormal number equal to it.
  std::uint64_t fill = 0;

  template <class T> TRUEFOLD_FUNCTION static auto bits_of(T value) {
    if constexpr (Floating<T>) {
      using Bits = typename FloatFormat<T>::Bits;
      return is_zero(value) ? Bits{0} : from_bits<Bits>(value);
    } else {
      return static_cast<std::make_unsigned_t<T>>(value);
    }
  }

  bool any() const { return is_nan || has_fill; }

  template <class T> TRUEFOLD_FUNCTION bool operator()(T value) const {
    const bool is_fill =
        both(has_fill, bits_of(value) == static_cast<decltype(bits_of(value))>(fill));
    if constexpr (Floating<T>) {
      return !both(!both(is_nan, detail::is_nan(value)), !is_fill);
    } else {
      return is_fill;
    }
  }
};

/// Of a mask's element.
struct IsOff {
  template <class T> TRUEFOLD_FUNCTION bool operator()(T flag) const { return is_zero(flag); }
};

/// From an array's element to its label along one axis of the groups.
struct Labeller {
  enum class Kind : std::uint8_t { integers, even_floats, even_doubles, edges };

  struct Integers {
    template <class T> TRUEFOLD_FUNCTION std::int32_t operator()(T label) const {
      if constexpr (Integer<T>) {
        return narrow_label(label);
      } else {
        return -1;
      }
    }
  };

  Role role = {};
  Kind kind = Kind::integers;
  /// Of the bins.
  std::int32_t count = 1;
  EvenBins<float> floats = {};
  EvenBins<double> doubles = {};
  BinsBetween between = {};

  /// Calls `use(function)`.
  TRUEFOLD_DETAIL_HOST_ONLY
  template <class Use> TRUEFOLD_FUNCTION auto visit(const Use& use) const {
    switch (kind) {
    case Kind::even_floats:
      return use(floats);
    case Kind::even_doubles:
      return use(doubles);
    case Kind::edges:
      return use(between);
    default:
      return use(Integers{});
    }
  }
};

inline constexpr int max_group_rank = 3;
/// Values, factors, weights, a mask, the labellers' arrays, and the groups' own labels.
inline constexpr int max_inputs = 5 + max_group_rank;

struct Roles {
  /// That of the entry. It differs from an array's only if it is double, and the array's is float.
  Type type = {};
  Role values = {0};
  /// They come next after the values, and multiply them.
  Role factors = {};
  Role weights = {};
  /// It may have any of C's real types.
  Role mask = {};
  Missing missing_values = {};
  /// Among the factors and the weights.
  Missing missing_others = {};
  /// Only for a reduction by label.
  std::span<const Labeller> labellers = {};

  /// Whether an array holds the labels as an entry takes them.
  bool stores_labels() const {
    return labellers[0].kind == Labeller::Kind::integers && labellers[0].role.type == Type::i32;
  }
  bool selects() const { return mask.is_given() || missing_values.any(); }
  Form form() const {
    return weights.is_given() ? (selects() ? Form::masked_weighted : Form::weighted)
                              : (selects() ? Form::masked : Form::plain);
  }
};

/// Calls `use(T{})` for one of C's real types.
TRUEFOLD_DETAIL_HOST_ONLY
template <class Use> TRUEFOLD_FUNCTION auto with_type(Type type, const Use& use) {
  switch (type) {
  case Type::f32:
    return use(float{});
  case Type::f64:
    return use(double{});
  case Type::i32:
    return use(std::int32_t{});
  case Type::i64:
    return use(std::int64_t{});
  default:
    return use(std::uint8_t{});
  }
}

} // namespace truefold::detail::table
