// The element types and the operators, as run-time values.
#pragma once

#include <truefold/operators.hpp>
#include <truefold/truefold.h>

#include <string_view>

namespace truefold::detail::table {

enum class Type : std::uint8_t {
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  f64
};

/// An entry's operands beside the values. On the GPU it takes them in this order: values, weights,
/// mask. The weights have the values' type, and a mask's elements are bytes. The last form takes
/// values alone, and has the operators of without_nan.hpp.
enum class Form : std::uint8_t { plain, masked, weighted, masked_weighted, without_nan };

/// Who does the work of a call on the host. With the last two it needs no running Kokkos, and is
/// cut up alike.
enum class Threads : std::uint8_t { kokkos, openmp, caller };

/// The first three are Total, Average and Scalar of numeric/numbers.hpp.
enum class Gives : std::uint8_t { total, average, scalar, element, position, count, truth };

struct OperatorFacts {
  /// Null for a number that is no operator.
  const char* name;
  /// In the letters of truefold/operators.hpp.
  std::string_view takes;
  Gives gives;
  bool is_exact;
  bool has_ddof;
  bool has_weights;
};

template <class Op>
concept HasWeights = Takes<Op, Weighted<double, double>, Side::host, void> &&
                     Floating<typename ReducerFor<Op, double>::Result>;

template <class Op>
concept HasDdof = requires(Op op) { op.ddof; };

// An operator of truefold.h that the list lacks is a compile error.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"
constexpr OperatorFacts facts_of(truefold_operator op) {
  switch (op) {
#define TRUEFOLD_FACTS(Op, NAME, takes, gives, ...)                                                \
  case TRUEFOLD_##NAME:                                                                            \
    return {#Op, takes, Gives::gives, exact_count<Op> != 0, HasDdof<Op>, HasWeights<Op>};
    TRUEFOLD_DETAIL_OPERATORS(TRUEFOLD_FACTS)
#undef TRUEFOLD_FACTS
  }
  return {};
}
#pragma GCC diagnostic pop

} // namespace truefold::detail::table
