#include "options.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

namespace bench {
namespace {

const char* const more_help = R"(Without options, it prints a table of a few typical shapes.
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

The exit status is 1 if a result of truefold's is wrong, and 2 for any other error.)";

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
  if (options.seed && options.random == 0 && options.expressions == 0) {
    throw std::invalid_argument("--seed requires --random or --expressions");
  }
  for (const support::Type type : options.types) {
    if (options.has_only_workloads() && type != support::Type::f32 && type != support::Type::f64) {
      throw std::invalid_argument("--models and --expressions take f32 and f64");
    }
  }
  if (options.has_own_shapes() && !options.composites.empty()) {
    throw std::invalid_argument(
        "--shapes and --random do not go with an --op that has its own shape");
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

std::optional<Options> parse_options(int count, const char* const* arguments) {
  Options options;
  std::vector<std::string> operations;
  std::vector<std::string> types;
  CLI::App app("Times truefold beside CUB and plain Kokkos, and checks every result.", "bench/run");
  app.footer(more_help);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  // CLI11 would take the next option for a missing value.
  const CLI::Validator has_value(
      [](const std::string& text) {
        return text.empty() || text.starts_with("--") ? "needs a value" : "";
      },
      "");
  const auto add = [&](const char* name, const char* kind, auto& value, const char* help) {
    return app.add_option(name, value, help)->type_name(kind)->check(has_value);
  };
  const auto add_list = [&](const char* name, auto& values, const char* help) {
    return add(name, "LIST", values, help)->delimiter(',')->allow_extra_args(false)->take_all();
  };
  auto* const op = add_list("--op", operations, "The operators, of those below");
  auto* const type = add_list("--type", types, "The element types, of those below");
  add_list("--impl", options.implementations,
           "truefold, cub, kokkos, or another name from the table");
  auto* const csv = add("--csv", "FILE", options.csv,
                        "Write the rows there too. Alone, it times all of bench/shapes.csv");
  auto* const shapes =
      add("--shapes", "FILE", options.shapes,
          "Your own shapes: a CSV with the columns outer, length and inner, and family for a name");
  auto* const random =
      add("--random", "N", options.random, "N shapes of 2^24 to 2^27 elements, in all layouts")
          ->check(CLI::Range(1, 100000))
          ->excludes(shapes);
  auto* const models =
      app.add_option("--models", options.model_name,
                     "The workloads of models, or those whose names hold this text")
          ->type_name("[NAME]")
          ->expected(0, 1)
          ->excludes(op, shapes, random);
  auto* const expressions =
      add("--expressions", "N", options.expressions, "N random masked, weighted or computed inputs")
          ->check(CLI::Range(1, 100000))
          ->excludes(op, shapes, random, models);
  add("--seed", "S", options.seed, "Of the random shapes or expressions")
      ->check(CLI::NonNegativeNumber.description(""));
  auto* const input = add("--input", "FILE.npy", options.input, "Your own array")
                          ->excludes(csv, type, shapes, random, models, expressions);
  add_list("--axis", options.axes, "The axes to reduce, or all. Negative ones count from the end")
      ->needs(input);
  add("--output", "FILE.npy", options.output, "Save truefold's result")->needs(input);
  try {
    app.parse(count, arguments);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return {};
  }
  options.models = models->count() > 0;
  for (const std::string& name : operations) {
    add_operation(options, name);
  }
  std::ranges::transform(types, std::back_inserter(options.types), support::type_named);
  check_combination(options);
  return options;
}

} // namespace bench
