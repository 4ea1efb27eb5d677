#include "options.hpp"

#include <charconv>
#include <climits>
#include <functional>
#include <sstream>
#include <stdexcept>

namespace bench {

const char* const usage = R"(Times truefold beside CUB and plain Kokkos, and checks every result.

usage: bench/run [--op LIST] [--type LIST] [--impl LIST]
           a table of a few typical shapes
       bench/run --csv FILE [--op LIST] [--type LIST] [--impl LIST]
           every shape of bench/shapes.csv, written to FILE too
       bench/run --shapes FILE [--csv FILE] [--op LIST] [--type LIST] [--impl LIST]
           your own shapes: a CSV with the columns outer, length and inner, and family for a name
       bench/run --random N [--seed S] [--csv FILE] [--op LIST] [--type LIST] [--impl LIST]
           N shapes of 2^24 to 2^27 elements, in all kinds of layout
       bench/run --input FILE.npy [--axis LIST] [--op LIST] [--output FILE.npy] [--impl LIST]
           your own array: whole, or along the axes; negative ones count from the end

A LIST is one value, or several with commas between them.
  --op    sum, prod, min, max, argmin, argmax, mean: for every type
          sum_to_host: a whole sum that the host waits for
          variance, stddev, norm1, norm2, norminf, logsumexp, exact_sum: for f32 and f64
          exact_sum_wide, exact_sum_cancelling: on harder data, not with --input
          count_nonzero, any, all: for f32
          bit_and, bit_or, bit_xor: for i32
          fused, masked_sum, segments, by_key: on 2^26 f32, not with --input
          dot, exact_dot, exact_dot_wide, exact_dot_cancelling: the same, for f64 too
  --type  bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64
  --impl  truefold, cub, kokkos, or another name from the table. --input always runs truefold

The exit status is 1 if a result of truefold's is wrong, and 2 for any other error.
)";

namespace {

template <class Item, class Convert>
void append_list(std::vector<Item>& items, const std::string& text, const Convert& convert) {
  std::istringstream stream(text + ",");
  for (std::string item; std::getline(stream, item, ',');) {
    items.push_back(convert(item));
  }
}

/// `wanted` completes the message.
template <class Whole>
Whole number_in(const std::string& text, Whole least, Whole most, const std::string& wanted) {
  Whole number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most) {
    throw std::invalid_argument(wanted + ", not '" + text + "'");
  }
  return number;
}

std::int64_t axis_from(const std::string& text) {
  return number_in(text, INT_MIN, INT_MAX, "--axis takes whole numbers");
}

void add_operation(Options& options, const std::string& name) {
  using enum Operation::Variant;
  std::string others;
  for (const Operation& variant : {Operation{support::Op::sum, to_host},
                                   {support::Op::exact_sum, wide},
                                   {support::Op::exact_sum, cancelling}}) {
    if (variant.name() == name) {
      return options.operations.push_back(variant);
    }
    others += ", " + variant.name();
  }
  for (const support::Kind kind : support::all_kinds) {
    if (support::name_of(kind) == name) {
      return options.composites.push_back(kind);
    }
    others += ", " + support::name_of(kind);
  }
  try {
    options.operations.push_back({support::op_named(name)});
  } catch (const std::invalid_argument& unknown) {
    throw std::invalid_argument(unknown.what() + others);
  }
}

void check_combination(const Options& options) {
  if (options.seed && options.random == 0) {
    throw std::invalid_argument("--seed needs --random");
  }
  if (options.has_own_shapes() && (!options.input.empty() || !options.composites.empty() ||
                                   (options.random > 0 && !options.shapes.empty()))) {
    throw std::invalid_argument("--shapes and --random do not go with each other, with --input, or "
                                "with an --op that has its own shape");
  }
  if (options.input.empty() && (!options.axes.empty() || !options.output.empty())) {
    throw std::invalid_argument("--axis and --output need --input");
  }
  if (!options.input.empty() && (!options.csv.empty() || !options.types.empty())) {
    throw std::invalid_argument(
        "--csv and --type do not go with --input, whose file gives the shape and the type");
  }
  for (const support::Kind kind : options.composites) {
    if (!options.input.empty() || !(options.takes(support::Type::f32) ||
                                    (is_dot(kind) && options.takes(support::Type::f64)))) {
      throw std::invalid_argument("--op " + name_of(kind) +
                                  " runs only on the benchmark's own f32" +
                                  (is_dot(kind) ? " and f64" : "") + " data");
    }
  }
  for (const Operation& operation : options.operations) {
    if (operation.has_own_data() && !options.input.empty()) {
      throw std::invalid_argument("--op " + operation.name() +
                                  " runs only on the benchmark's own data");
    }
  }
  if (!options.output.empty() && options.operations.size() > 1) {
    throw std::invalid_argument("--output saves one result, so it takes one --op");
  }
}

} // namespace

support::Data Operation::data() const {
  if (has_own_data()) {
    return support::Data::wide;
  }
  return op == support::Op::prod ? support::Data::signs : support::Data::uniform;
}

std::string Operation::name() const {
  constexpr std::array suffixes{"", "_to_host", "_wide", "_cancelling"};
  return support::name_of(op) + suffixes.at(static_cast<std::size_t>(variant));
}

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    const std::size_t equals = argument->find('=');
    const std::string name = argument->substr(0, equals);
    const auto value = [&] {
      std::string text;
      if (equals != std::string::npos) {
        text = argument->substr(equals + 1);
      } else if (argument + 1 != arguments.end() && !argument[1].starts_with("--")) {
        text = *++argument;
      }
      if (text.empty()) {
        throw std::invalid_argument(name + " needs a value");
      }
      return text;
    };
    if (name == "--help" || name == "-h") {
      options.help = true;
    } else if (name == "--csv") {
      options.csv = value();
    } else if (name == "--shapes") {
      options.shapes = value();
    } else if (name == "--random") {
      options.random = number_in(value(), 1, 100000, "--random takes a count from 1 to 100000");
    } else if (name == "--seed") {
      options.seed = number_in<std::uint64_t>(value(), 0, UINT64_MAX,
                                              "--seed takes a whole number that is not negative");
    } else if (name == "--input") {
      options.input = value();
    } else if (name == "--output") {
      options.output = value();
    } else if (name == "--axis") {
      append_list(options.axes, value(), axis_from);
    } else if (name == "--op") {
      std::vector<std::string> names;
      append_list(names, value(), std::identity());
      for (const std::string& operation : names) {
        add_operation(options, operation);
      }
    } else if (name == "--type") {
      append_list(options.types, value(), support::type_named);
    } else if (name == "--impl") {
      append_list(options.implementations, value(), std::identity());
    } else {
      throw std::invalid_argument("unknown argument '" + *argument + "': see --help");
    }
  }
  check_combination(options);
  return options;
}

} // namespace bench
