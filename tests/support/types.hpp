// Element types and operators as run-time values. Nothing here uses the library's own conversions,
// so that it can stand as an independent reference.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace support {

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
inline constexpr std::array all_types{Type::boolean, Type::i8,  Type::u8,  Type::i16, Type::u16,
                                      Type::i32,     Type::u32, Type::i64, Type::u64, Type::f16,
                                      Type::bf16,    Type::f32, Type::f64};

enum class Op : std::uint8_t {
  sum,
  prod,
  min,
  max,
  argmin,
  argmax,
  mean,
  variance,
  stddev,
  norm1,
  norm2,
  norminf,
  logsumexp,
  exact_sum,
  count_nonzero,
  any,
  all,
  bit_and,
  bit_or,
  bit_xor
};
inline constexpr auto all_ops = [] {
  std::array<Op, static_cast<std::size_t>(Op::bit_xor) + 1> ops{};
  for (std::size_t number = 0; number < ops.size(); ++number) {
    ops[number] = static_cast<Op>(number);
  }
  return ops;
}();

/// Every pair would take too long to compile, so only those up to `mean` are built for every type.
constexpr bool is_built(Type type, Op op) {
  if (op <= Op::mean) {
    return true;
  }
  if (op >= Op::bit_and) {
    return type == Type::i32 || (type == Type::boolean && op == Op::bit_and);
  }
  return type == Type::f32 || (type == Type::f64 && op <= Op::exact_sum) ||
         ((type == Type::i32 || type == Type::f16) && op <= Op::stddev) ||
         (type == Type::i32 && (op == Op::norm1 || op == Op::norm2));
}

/// Holds every value of every type exactly.
using Number = long double;

std::string name_of(Type type);
std::string name_of(Op op);
/// Both throw std::invalid_argument, with the known names, for an unknown one.
Type type_named(std::string_view name);
Op op_named(std::string_view name);

std::int64_t size_of(Type type);
bool is_floating(Type type);
bool is_signed(Type type);
/// The infinities, for a floating-point type.
Number lowest(Type type);
Number highest(Type type);
Type result_type(Op op, Type type);

Number read(Type type, const void* elements, std::int64_t index);
/// The value must be in the type's range. 16-bit floats are rounded towards zero.
void write(Type type, void* elements, std::int64_t index, Number value);
/// With enough digits to tell the value from its neighbours.
std::string to_text(Type type, Number value);

} // namespace support
