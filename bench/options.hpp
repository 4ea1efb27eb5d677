#pragma once

#include <support/composite.hpp>

#include <algorithm>

namespace bench {

/// An operator, or "sum_to_host": a blocking sum whose result goes to the host.
struct Operation {
  support::Op op;
  bool to_host = false;

  std::string name() const { return support::name_of(op) + (to_host ? "_to_host" : ""); }
};

/// What was not given is empty.
struct Options {
  bool help = false;
  std::string csv;
  std::string input;
  std::string output;
  support::Integers axes;
  std::vector<Operation> operations;
  std::vector<support::Kind> composites;
  std::vector<support::Type> types;
  std::vector<std::string> implementations;

  bool takes(support::Type type) const {
    return types.empty() || std::ranges::count(types, type) > 0;
  }
  bool names_operations() const { return !operations.empty() || !composites.empty(); }
};

/// Throws std::invalid_argument with the cause.
Options parse_options(const std::vector<std::string>& arguments);

extern const char* const usage;

} // namespace bench
