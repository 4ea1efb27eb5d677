// Comparisons are made on integer keys, the greatest of which wins. That gives NaN and signed zero
// a fixed place whatever the order of the data and the compiler's flags.
#pragma once

#include <truefold/detail/numeric/numbers.hpp>

#include <limits>

namespace truefold::detail {

enum class Extreme : std::uint8_t { least, greatest };

template <class T> struct KeyType {
  using type = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
};
template <Floating T> struct KeyType<T> : std::make_signed<typename FloatFormat<T>::Bits> {};

template <Real T> struct KeyMaximum {
  using Key = typename KeyType<T>::type;
  static constexpr Key lowest = std::numeric_limits<Key>::min();
  static constexpr Key highest = std::is_same_v<T, bool> ? 1 : std::numeric_limits<Key>::max();

  TRUEFOLD_FUNCTION Key neutral() const { return lowest; }
  TRUEFOLD_FUNCTION Key join(Key a, Key b) const { return a < b ? b : a; }
};

/// A key from which the value can be had back. Every NaN beats every number, and -0 is below +0.
template <Real T, Extreme Which> struct ValueRanking : KeyMaximum<T> {
  using Key = typename KeyMaximum<T>::Key;

  /// Reverses the order of all keys when the least value is sought. It is its own inverse.
  TRUEFOLD_FUNCTION static Key orient(Key key) {
    constexpr auto all_bits = static_cast<Key>(KeyMaximum<T>::lowest ^ KeyMaximum<T>::highest);
    return Which == Extreme::greatest ? key : static_cast<Key>(key ^ all_bits);
  }

  /// From sign and magnitude to two's complement order, and back.
  TRUEFOLD_FUNCTION static Key straighten(Key bits) {
    return static_cast<Key>(bits ^ ((bits >> (8 * sizeof(Key) - 1)) & KeyMaximum<T>::highest));
  }

  TRUEFOLD_FUNCTION Key term(const T& value) const {
    if constexpr (Integer<T>) {
      return orient(static_cast<Key>(value));
    } else {
      // NaNs lie at both ends of the order. The subtraction wraps the lower ones round to the top.
      using Bits = typename FloatFormat<T>::Bits;
      const auto ordered = static_cast<Bits>(orient(straighten(from_bits<Key>(value))));
      return static_cast<Key>(ordered - FloatFormat<T>::fraction_mask);
    }
  }

  TRUEFOLD_FUNCTION T value_of(Key key) const {
    if constexpr (Integer<T>) {
      return static_cast<T>(orient(key));
    } else {
      using Format = FloatFormat<T>;
      using Bits = typename Format::Bits;
      const auto ordered = static_cast<Key>(static_cast<Bits>(key) + Format::fraction_mask);
      const auto value = from_bits<T>(straighten(orient(ordered)));
      return is_nan(value) ? quiet_nan<T>() : value;
    }
  }
};

/// A key under which the two zeros tie, and every NaN is above every number.
template <Real T, Extreme Which> struct RoughRanking : KeyMaximum<T> {
  using Key = typename KeyMaximum<T>::Key;

  TRUEFOLD_FUNCTION Key term(const T& value) const {
    if constexpr (Integer<T>) {
      return ValueRanking<T, Which>{}.term(value);
    } else {
      using Format = FloatFormat<T>;
      constexpr auto flip = static_cast<Key>(Which == Extreme::greatest ? 0 : Format::sign);
      constexpr auto minus_infinity = static_cast<Key>(Format::sign | Format::infinity);
      // Only a number on the losing side of zero is negated, and no NaN.
      const Key losing = (from_bits<Key>(value) ^ flip) <= minus_infinity ? -1 : 0;
      return static_cast<Key>((static_cast<Key>(magnitude_bits(value)) ^ losing) - losing);
    }
  }
};

/// The same, but all NaNs tie as well.
template <Real T, Extreme Which> struct TieRanking : KeyMaximum<T> {
  using Key = typename KeyMaximum<T>::Key;

  TRUEFOLD_FUNCTION static Key from_rough(Key rough) {
    if constexpr (Integer<T>) {
      return rough;
    } else {
      constexpr auto least_nan = static_cast<Key>(FloatFormat<T>::infinity + 1);
      return rough < least_nan ? rough : least_nan;
    }
  }

  TRUEFOLD_FUNCTION Key term(const T& value) const {
    return from_rough(RoughRanking<T, Which>{}.term(value));
  }

  /// One of the values that have this key.
  TRUEFOLD_FUNCTION T value_of(Key key) const {
    if constexpr (Integer<T>) {
      return ValueRanking<T, Which>{}.value_of(key);
    } else {
      using Format = FloatFormat<T>;
      const auto size = static_cast<typename Format::Bits>(key < 0 ? -key : key);
      const bool is_negative = Which == Extreme::greatest ? key < 0 : key > 0;
      return size > Format::infinity ? quiet_nan<T>()
                                     : from_bits<T>(static_cast<typename Format::Bits>(
                                           size | (is_negative ? Format::sign : 0)));
    }
  }
};

} // namespace truefold::detail
