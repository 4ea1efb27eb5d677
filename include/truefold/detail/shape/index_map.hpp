// From an element's number to its offset, without a division.
#pragma once

#include <truefold/detail/arch/intrinsics.hpp>
#include <truefold/detail/shape/shape.hpp>

namespace truefold::detail {

/// Division by a constant of 2 or more, as a multiplication and a shift. A dividend's top bit must
/// be clear.
class Divisor {
public:
  Divisor() = default;
  explicit Divisor(std::int64_t divisor);

  /// Only for a divisor below 2^31.
  TRUEFOLD_FUNCTION std::uint32_t divide(std::uint32_t dividend) const {
#ifdef __CUDA_ARCH__
    return __umulhi(dividend, narrow_multiplier_) >> shift_;
#else
    return static_cast<std::uint32_t>((std::uint64_t{dividend} * narrow_multiplier_) >> 32U) >>
           shift_;
#endif
  }

  TRUEFOLD_FUNCTION std::uint64_t divide(std::uint64_t dividend) const {
    return multiply_high(dividend, multiplier_) >> shift_;
  }

private:
  std::uint64_t multiplier_ = 0;
  std::uint32_t narrow_multiplier_ = 0;
  std::uint32_t shift_ = 0;
};

/// A Divisor that may be 1.
template <class Integer> struct Period {
  Integer size;
  Divisor divisor = size > 1 ? Divisor(size) : Divisor{};

  TRUEFOLD_FUNCTION Integer divide(Integer dividend) const {
    using Unsigned = std::make_unsigned_t<Integer>;
    return size > 1 ? static_cast<Integer>(divisor.divide(static_cast<Unsigned>(dividend)))
                    : dividend;
  }
};

/// The offset of number n is `n * stride`, plus a jump for each time that a dimension has wrapped
/// round. So no remainders are needed, and a single dimension costs one multiplication.
class IndexMap {
public:
  IndexMap() = default;
  explicit IndexMap(const Dims& dims);
  /// A linear map over a small array.
  explicit IndexMap(int stride) : stride_(stride) {}

  /// Whether every offset is `number * stride()`.
  TRUEFOLD_FUNCTION bool is_linear() const { return wrap_count_ == 0; }
  TRUEFOLD_FUNCTION std::int64_t stride() const { return stride_; }
  /// Whether the offsets of the numbers from `first` to `last` are all `stride()` apart.
  bool is_even_between(std::uint64_t first, std::uint64_t last) const {
    return is_linear() || wraps_[0].period.divide(first) == wraps_[0].period.divide(last);
  }

  /// Whether every number and every offset fits std::int32_t.
  TRUEFOLD_FUNCTION bool is_narrow() const { return narrow_; }

  /// The offsets of `first`, `first + step`, and so on. Those past the end are meaningless.
  /// `Offset` is std::int64_t, or std::int32_t if the map is narrow.
  template <class Offset, int Count>
  TRUEFOLD_FUNCTION void offsets(std::int64_t first, std::int64_t step,
                                 Offset (&result)[Count]) const {
    // Unsigned, since the sum may wrap on its way to the right value.
    using Word = std::make_unsigned_t<Offset>;
    const auto start = static_cast<Word>(first);
    const auto pace = static_cast<Word>(step);
    const auto stride = static_cast<Word>(stride_);
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      result[i] = static_cast<Offset>(start * stride + i * (pace * stride));
    }
    add_jumps([&](int i) { return static_cast<Word>(start + i * pace); }, result);
  }

  /// The offsets of a batch's indices. The map must be narrow.
  template <class Batch>
  TRUEFOLD_FUNCTION void offsets_of(const Batch& batch, std::int32_t (&result)[Batch::size]) const {
    const auto number = [&](int i) { return static_cast<std::uint32_t>(batch.index(i)); };
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Batch::size; ++i) {
      result[i] = static_cast<std::int32_t>(number(i) * static_cast<std::uint32_t>(stride_));
    }
    add_jumps(number, result);
  }

  TRUEFOLD_FUNCTION std::int64_t operator()(std::int64_t number) const {
    std::int64_t result[1];
    offsets(number, 0, result);
    return result[0];
  }

private:
  struct Wrap {
    Divisor period;
    std::int64_t jump = 0;
  };

  template <class Number, class Offset, int Count>
  TRUEFOLD_FUNCTION void add_jumps(const Number& number, Offset (&result)[Count]) const {
    using Word = std::make_unsigned_t<Offset>;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int level = 0; level < wrap_count_; ++level) {
      const Wrap wrap = wraps_[level];
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Count; ++i) {
        result[i] =
            static_cast<Offset>(static_cast<Word>(result[i]) +
                                wrap.period.divide(number(i)) * static_cast<Word>(wrap.jump));
      }
    }
  }

  std::int64_t stride_ = 0;
  int wrap_count_ = 0;
  bool narrow_ = true;
  Wrap wraps_[max_rank - 1];
};

} // namespace truefold::detail
