#include "types.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace support {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64, "the reference needs a wide long double");
constexpr Number infinity = std::numeric_limits<Number>::infinity();

template <class Value, std::size_t Count>
Value named(const char* kind, std::string_view name, const std::array<Value, Count>& values) {
  std::string known;
  for (const Value value : values) {
    if (name_of(value) == name) {
      return value;
    }
    known += (known.empty() ? "" : ", ") + name_of(value);
  }
  throw std::invalid_argument("unknown " + std::string(kind) + " '" + std::string(name) +
                              "': choose from " + known);
}

float decode_half(unsigned bits) {
  const int exponent = static_cast<int>((bits >> 10U) & 31U);
  const auto fraction = static_cast<float>(bits & 1023U);
  float magnitude = exponent == 0
                        ? fraction * 0x1p-24F
                        : (1024 + fraction) * 0x1p-25F * static_cast<float>(1 << exponent);
  if (exponent == 31) {
    magnitude = fraction == 0 ? std::numeric_limits<float>::infinity()
                              : std::numeric_limits<float>::quiet_NaN();
  }
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

std::uint16_t encode_half(float value) {
  const float magnitude = std::abs(value);
  unsigned bits = std::isnan(value) ? 0x7e00U : 0x7c00U;
  if (magnitude < 0x1p-14F) {
    bits = static_cast<unsigned>(magnitude * 0x1p24F);
  } else if (magnitude < 0x1p16F) {
    bits = (std::bit_cast<std::uint32_t>(magnitude) >> 13U) - ((127U - 15U) << 10U);
  }
  return static_cast<std::uint16_t>(bits | (std::signbit(value) ? 0x8000U : 0U));
}

/// Calls `use` with a value of the built-in type that stores `type`.
template <class Use> auto with_storage(Type type, const Use& use) {
  switch (type) {
  case Type::i8:
    return use(std::int8_t{});
  case Type::boolean:
  case Type::u8:
    return use(std::uint8_t{});
  case Type::i16:
    return use(std::int16_t{});
  case Type::f16:
  case Type::bf16:
  case Type::u16:
    return use(std::uint16_t{});
  case Type::i32:
    return use(std::int32_t{});
  case Type::u32:
    return use(std::uint32_t{});
  case Type::i64:
    return use(std::int64_t{});
  case Type::u64:
    return use(std::uint64_t{});
  case Type::f32:
    return use(float{});
  case Type::f64:
    break;
  }
  return use(double{});
}

} // namespace

std::string name_of(Type type) {
  constexpr std::array names{"bool", "i8",  "u8",  "i16",  "u16", "i32", "u32",
                             "i64",  "u64", "f16", "bf16", "f32", "f64"};
  return names.at(static_cast<std::size_t>(type));
}

std::string name_of(Op op) {
  constexpr std::array names{"sum",    "prod",    "min",       "max",       "argmin",
                             "argmax", "mean",    "variance",  "stddev",    "norm1",
                             "norm2",  "norminf", "logsumexp", "exact_sum", "count_nonzero",
                             "any",    "all",     "bit_and",   "bit_or",    "bit_xor"};
  return names.at(static_cast<std::size_t>(op));
}

Type type_named(std::string_view name) { return named("type", name, all_types); }
Op op_named(std::string_view name) { return named("operator", name, all_ops); }

std::int64_t size_of(Type type) {
  return with_storage(type, [](auto value) { return std::int64_t{sizeof(value)}; });
}

bool is_floating(Type type) { return type >= Type::f16; }

bool is_signed(Type type) {
  return is_floating(type) ||
         with_storage(type, [](auto value) { return std::is_signed_v<decltype(value)>; });
}

Number lowest(Type type) {
  if (is_floating(type)) {
    return -infinity;
  }
  return is_signed(type) ? -highest(type) - 1 : 0;
}

Number highest(Type type) {
  if (is_floating(type)) {
    return infinity;
  }
  return type == Type::boolean ? 1 : with_storage(type, [](auto value) -> Number {
    return std::numeric_limits<decltype(value)>::max();
  });
}

Type result_type(Op op, Type type) {
  if (op == Op::min || op == Op::max || op >= Op::bit_and) {
    return type;
  }
  if (op == Op::argmin || op == Op::argmax || op == Op::count_nonzero) {
    return Type::i64;
  }
  if (op == Op::any || op == Op::all) {
    return Type::boolean;
  }
  if (is_floating(type)) {
    return type == Type::f64 ? Type::f64 : Type::f32;
  }
  if (op != Op::sum && op != Op::prod) {
    return Type::f64;
  }
  return is_signed(type) || type == Type::boolean ? Type::i64 : Type::u64;
}

Number read(Type type, const void* elements, std::int64_t index) {
  if (type == Type::f16 || type == Type::bf16) {
    const unsigned bits = static_cast<const std::uint16_t*>(elements)[index];
    return type == Type::f16 ? decode_half(bits) : std::bit_cast<float>(bits << 16U);
  }
  return with_storage(type, [&](auto value) -> Number {
    return static_cast<const decltype(value)*>(elements)[index];
  });
}

void write(Type type, void* elements, std::int64_t index, Number value) {
  if (type == Type::f16 || type == Type::bf16) {
    const auto single = static_cast<float>(value);
    static_cast<std::uint16_t*>(elements)[index] =
        type == Type::f16 ? encode_half(single)
                          : static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(single) >> 16U);
    return;
  }
  with_storage(type, [&](auto stored) {
    static_cast<decltype(stored)*>(elements)[index] = static_cast<decltype(stored)>(value);
  });
}

std::string to_text(Type type, Number value) {
  std::array<char, 64> buffer{};
  const auto print = [&](auto number) {
    return std::string(buffer.data(),
                       std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr);
  };
  if (std::isnan(value)) {
    return "nan";
  }
  if (is_floating(type)) {
    return type == Type::f64 ? print(static_cast<double>(value)) : print(static_cast<float>(value));
  }
  return value < 0 ? print(static_cast<std::int64_t>(value))
                   : print(static_cast<std::uint64_t>(value));
}

} // namespace support
