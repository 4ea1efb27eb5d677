#include "npy.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <stdexcept>

namespace bench {
namespace {

using support::Type;

/// The few Python literals that a header holds.
class Parser {
public:
  explicit Parser(std::string_view text) : text_(text) {}

  bool accept(std::string_view token) {
    rest();
    if (!text_.substr(at_).starts_with(token)) {
      return false;
    }
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      fail("'" + std::string(token) + "'");
    }
  }

  /// Calls `item` for each entry of a comma-separated list.
  template <class Item> void list(std::string_view open, std::string_view close, const Item& item) {
    expect(open);
    while (!accept(close)) {
      item();
      if (!accept(",")) {
        return expect(close);
      }
    }
  }

  std::string string() {
    const bool single = accept("'");
    const std::size_t end =
        single || accept("\"") ? text_.find(single ? '\'' : '"', at_) : text_.npos;
    if (end == text_.npos) {
      fail("a quoted string");
    }
    std::string value(text_.substr(at_, end - at_));
    at_ = end + 1;
    // It may end up in a message.
    std::ranges::replace_if(
        value, [](unsigned char letter) { return std::isprint(letter) == 0; }, '?');
    return value.substr(0, 40);
  }

  bool boolean() {
    const bool value = accept("True");
    if (!value && !accept("False")) {
      fail("True or False");
    }
    return value;
  }

  std::int64_t extent() {
    const std::string_view digits = rest();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc::result_out_of_range) {
      throw std::runtime_error("its shape has an extent beyond 2^63, more than any memory holds");
    }
    if (error != std::errc() || value < 0) {
      fail("an extent of 0 or more");
    }
    at_ += end - digits.data();
    // Python 2 marked its long integers.
    accept("L");
    return value;
  }

  /// What is left, after any white space.
  std::string_view rest() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return text_.substr(at_);
  }

  [[noreturn]] void fail(const std::string& expected) const {
    throw std::runtime_error("its header is malformed: expected " + expected + " at character " +
                             std::to_string(at_));
  }

private:
  std::string_view text_;
  std::size_t at_ = 0;
};

void read_dtype(Parser& parser, NpyHeader& header) {
  if (parser.accept("[")) {
    throw std::runtime_error(
        "it holds a structured dtype, which is unsupported: save one field as an array");
  }
  const std::string descr = parser.string();
  const bool has_order = descr.find_first_of("<>|=") == 0;
  header.swapped = descr.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  for (const Type type : support::all_types) {
    if (type != Type::bf16 && descr.substr(has_order ? 1 : 0) == npy_code(type)) {
      header.type = type;
      return;
    }
  }
  throw std::runtime_error(
      "its dtype '" + descr + (descr.ends_with("f16") ? "', a long double," : "'") +
      " is unsupported: use bool, an integer of 8 to 64 bits, float16, float32 or float64");
}

} // namespace

std::string npy_code(Type type) {
  const char integer_kind = support::is_signed(type) ? 'i' : 'u';
  const char number_kind = support::is_floating(type) ? 'f' : integer_kind;
  return (type == Type::boolean ? 'b' : number_kind) + std::to_string(support::size_of(type));
}

NpyHeader parse_npy_header(std::string_view text) {
  Parser parser(text);
  NpyHeader header{};
  std::vector<std::string> missing{"descr", "fortran_order", "shape"};
  parser.list("{", "}", [&] {
    const std::string key = parser.string();
    if (std::erase(missing, key) == 0) {
      throw std::runtime_error("its header has the unknown or repeated key '" + key + "'");
    }
    parser.expect(":");
    if (key == "descr") {
      read_dtype(parser, header);
    } else if (key == "fortran_order") {
      header.fortran_order = parser.boolean();
    } else {
      parser.list("(", ")", [&] { header.extents.push_back(parser.extent()); });
    }
  });
  if (!parser.rest().empty()) {
    parser.fail("its end");
  }
  if (!missing.empty()) {
    throw std::runtime_error("its header lacks the key '" + missing.front() + "'");
  }
  return header;
}

} // namespace bench
