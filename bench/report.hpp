// The table, the summary under it, and the CSV.
#pragma once

#include "cases.hpp"
#include "comparison.hpp"
#include "options.hpp"

#include <functional>
#include <iosfwd>

namespace bench {

class Report {
public:
  /// `save` is called after each entry, so that a run which is stopped keeps its rows so far.
  explicit Report(std::function<void(const Report&)> save) : save_(std::move(save)) {}

  void add(const Case& shape, support::Type type, const Operation& operation,
           const Comparison& comparison);
  /// Its shape is given as (segments, their mean length, 1).
  void add(const Cutting& cutting, const support::Composite& form, const Comparison& comparison);

  void add(const NamedWorkload& named, const Comparison& comparison);

  /// The entry added last, on one line.
  void print_latest(std::ostream& stream) const;
  void print_table(std::ostream& stream) const;
  /// The geometric mean and the worst floor fraction over the large shapes.
  void print_summary(std::ostream& stream) const;
  void write_csv(std::ostream& stream) const;
  /// Says which results of truefold's are wrong, and returns whether any is.
  bool print_faults(std::ostream& stream) const;

private:
  struct Entry {
    Case shape;
    std::string type;
    std::string operation;
    std::int64_t bytes;
    std::vector<Measurement> measurements;
    /// A workload's name. Those are summed up together, whatever their operations.
    std::string workload;

    std::string title() const;
  };

  std::function<void(const Report&)> save_;
  std::vector<Entry> entries_;
};

/// Such as "sum, f32 (2, 3): 1 2 3 4 5 6", with the middle of a long result left out.
std::string describe_result(const support::Problem& problem, const support::Buffer& result);

} // namespace bench
