#include "report.hpp"

#include "csv.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ostream>

namespace bench {

std::string Report::Entry::title() const {
  return operation + " " + type + " " + (workload.empty() ? shape.family : workload) + " " +
         support::to_text(shape.layout.extents) + " over " + support::to_text(shape.axes);
}

void Report::add(const Case& shape, support::Type type, const Operation& operation,
                 const Comparison& comparison) {
  entries_.push_back(
      {shape, support::name_of(type), operation.name(), comparison.bytes, comparison.measurements});
  save_(*this);
}

void Report::add(const Cutting& cutting, const support::Composite& form,
                 const Comparison& comparison) {
  const std::int64_t segments = support::is_ragged(form.kind) ? form.results : 1;
  const Case shape{cutting.family,
                   support::row_major({segments, (form.length + segments / 2) / segments, 1}),
                   {1}};
  entries_.push_back(
      {shape, name_of(form.type), name_of(form.kind), comparison.bytes, comparison.measurements});
  save_(*this);
}

void Report::add(const NamedWorkload& named, const Comparison& comparison) {
  const support::Workload& workload = named.workload;
  entries_.push_back({named.as_case(), name_of(workload.type), name_of(workload.recipe),
                      comparison.bytes, comparison.measurements,
                      named.name + (workload.is_left ? " left" : " right")});
  save_(*this);
}

void Report::print_latest(std::ostream& stream) const {
  stream << entries_.back().title() << std::fixed << std::setprecision(2);
  for (const Measurement& row : entries_.back().measurements) {
    if (row.obstacle.empty()) {
      stream << "; " << row.implementation << ' ' << row.microseconds << " us ("
             << row.floor_fraction << ')';
    }
  }
  stream << '\n';
}

void Report::print_table(std::ostream& stream) const {
  stream << std::fixed << std::setw(36) << "time (us)" << std::setw(9) << "GB/s" << std::setw(10)
         << "of floor" << "  agrees\n";
  for (const Entry& entry : entries_) {
    stream << entry.title() << '\n';
    for (const Measurement& row : entry.measurements) {
      stream << "  " << std::left << std::setw(22) << row.implementation << std::right;
      if (!row.obstacle.empty()) {
        stream << std::setw(12) << "-" << "  (" << row.obstacle << ")\n";
        continue;
      }
      stream << std::setprecision(2) << std::setw(12) << row.microseconds << std::setprecision(1)
             << std::setw(9)
             << static_cast<double>(entry.bytes) / std::max(row.microseconds, 1e-3) / 1000
             << std::setprecision(3) << std::setw(10) << row.floor_fraction << "  "
             << (row.mismatch.empty() ? "yes" : "no: " + row.mismatch) << '\n';
    }
  }
}

void Report::print_summary(std::ostream& stream) const {
  std::map<std::string, std::vector<double>> fractions;
  for (const Entry& entry : entries_) {
    for (const Measurement& row : entry.measurements) {
      if (entry.shape.in_summary && row.obstacle.empty()) {
        const std::string group = entry.workload.empty() ? entry.operation : "expressions";
        fractions[group + " " + entry.type + " " + row.implementation].push_back(
            row.floor_fraction);
      }
    }
  }
  if (!fractions.empty()) {
    stream << "\nthe large shapes that each could run    shapes  geometric mean   worst\n";
  }
  for (const auto& [name, values] : fractions) {
    double logarithms = 0;
    for (const double value : values) {
      logarithms += std::log(value);
    }
    stream << "  " << std::left << std::setw(38) << name << std::right << std::setw(6)
           << values.size() << std::fixed << std::setprecision(3) << std::setw(16)
           << std::exp(logarithms / static_cast<double>(values.size())) << std::setw(8)
           << std::ranges::min(values) << '\n';
  }
}

void Report::write_csv(std::ostream& stream) const {
  stream << "family,outer,length,inner,type,op,impl,microseconds,floor_fraction,correct\n"
         << std::fixed;
  for (const Entry& entry : entries_) {
    for (const Measurement& row : entry.measurements) {
      if (row.obstacle.empty()) {
        const support::DenseForm form = entry.shape.form();
        stream << text_field(entry.shape.family) << ',' << form.outer << ',' << form.length << ','
               << form.inner << ',' << entry.type << ',' << entry.operation << ','
               << row.implementation << ',' << std::setprecision(3) << row.microseconds << ','
               << std::setprecision(4) << row.floor_fraction << ','
               << (row.mismatch.empty() ? 1 : 0) << '\n';
      }
    }
  }
}

bool Report::print_faults(std::ostream& stream) const {
  bool any = false;
  for (const Entry& entry : entries_) {
    for (const Measurement& row : entry.measurements) {
      if (row.ours && !row.mismatch.empty()) {
        stream << "truefold_bench: wrong result from " << row.implementation << " on "
               << entry.title() << ": " << row.mismatch << '\n';
        any = true;
      }
    }
  }
  return any;
}

std::string describe_result(const support::Problem& problem, const support::Buffer& result) {
  constexpr std::int64_t shown_at_each_end = 6;
  const support::Type type = problem.result();
  const std::int64_t count = problem.output.size();
  std::string text = support::name_of(problem.op) + ", " + support::name_of(type);
  if (!problem.output.extents.empty()) {
    text += " " + support::to_text(problem.output.extents);
  }
  text += ':';
  for (std::int64_t position = 0; position < count; ++position) {
    if (position == shown_at_each_end && count > 4 * shown_at_each_end) {
      text += " ...";
      position = count - shown_at_each_end;
    }
    text += " " + support::to_text(
                      type, support::read(type, result.data(), problem.output.offset(position)));
  }
  return text;
}

} // namespace bench
