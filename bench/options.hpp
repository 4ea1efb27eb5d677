#pragma once

#include <support/composite.hpp>

#include <algorithm>

namespace bench {

/// An operator, or one of its variants.
struct Operation {
  enum class Variant : std::uint8_t {
    plain,
    /// A blocking call whose result goes to the host.
    to_host,
    /// On Data::wide.
    wide,
    /// On Data::wide that cancels, so that no shortcut finds an exact sum.
    cancelling,
  };
  support::Op op;
  Variant variant = Variant::plain;

  bool to_host() const { return variant == Variant::to_host; }
  bool cancels() const { return variant == Variant::cancelling; }
  bool has_own_data() const { return variant >= Variant::wide; }
  support::Data data() const;
  std::string name() const;
};

/// What was not given is empty.
struct Options {
  std::string csv;
  bool models = false;
  /// Unless it is empty, only the models whose names hold it.
  std::string model_name;
  int expressions = 0;
  std::string shapes;
  int random = 0;
  std::optional<std::uint64_t> seed;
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
  bool has_own_shapes() const { return !shapes.empty() || random > 0; }
  bool has_only_workloads() const { return models || expressions > 0; }
  bool names_operations() const { return !operations.empty() || !composites.empty(); }
};

/// Gives none after it has printed the help. Throws an exception with the cause of a mistake.
std::optional<Options> parse_options(int count, const char* const* arguments);

} // namespace bench
