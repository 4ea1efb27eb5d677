#pragma once

#include <support/problem.hpp>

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
  std::vector<support::Type> types;
  std::vector<std::string> implementations;
};

/// Throws std::invalid_argument with the cause.
Options parse_options(const std::vector<std::string>& arguments);

extern const char* const usage;

} // namespace bench
