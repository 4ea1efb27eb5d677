// The best of a batch's elements under TieRanking, and which of them tie with it.
#pragma once

#include <truefold/detail/numeric/ranking.hpp>
#include <truefold/detail/reducer/batch.hpp>

namespace truefold::detail {

template <Real T, Extreme Which> class BatchExtremum {
public:
  using Ranking = TieRanking<T, Which>;

  template <class Batch>
  TRUEFOLD_FUNCTION explicit BatchExtremum(const Batch& batch)
      : key_(Ranking::from_rough(fold_batch(Rough{}, batch))) {}

  /// Where no element is present, this may be any key.
  TRUEFOLD_FUNCTION typename Ranking::Key key() const { return key_; }
  TRUEFOLD_FUNCTION bool ties(const T& element) const { return Rough{}.term(element) >= key_; }

private:
  using Rough = RoughRanking<T, Which>;
  typename Ranking::Key key_;
};

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

/// A GPU compares two floats in less time than it makes one key. A NaN wins.
template <class T, Extreme Which> struct BetterFloat {
  TRUEFOLD_FUNCTION T neutral() const {
    using Binary = FloatFormat<T>;
    return from_bits<T>(Binary::infinity | (Which == Extreme::greatest ? Binary::sign : 0));
  }
  TRUEFOLD_FUNCTION T term(T element) const { return element; }
  TRUEFOLD_FUNCTION T join(T a, T b) const {
    if constexpr (std::is_same_v<T, double>) {
      return (Which == Extreme::greatest ? b > a : b < a) || b != b ? b : a;
    } else {
      return ptx::extreme_or_nan<Which == Extreme::greatest>(a, b);
    }
  }
};

template <class T, Extreme Which>
  requires std::is_floating_point_v<T>
class BatchExtremum<T, Which> {
public:
  using Ranking = TieRanking<T, Which>;

  template <class Batch>
  TRUEFOLD_FUNCTION explicit BatchExtremum(const Batch& batch)
      : best_(fold_batch(BetterFloat<T, Which>{}, batch)) {}

  TRUEFOLD_FUNCTION typename Ranking::Key key() const { return Ranking{}.term(best_); }
  TRUEFOLD_FUNCTION bool ties(T element) const {
    if constexpr (std::is_same_v<T, double>) {
      return element == best_ || element != element;
    } else {
      return ptx::is_nan_or_equals(element, best_);
    }
  }

private:
  T best_;
};

#endif

} // namespace truefold::detail
