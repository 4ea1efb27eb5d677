// The command line and the CSV of the benchmarks that print a row for each call.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct RowOptions {
  int log2_of_elements = 0;
  /// How the wanted rows start.
  std::vector<std::string> starts;

  /// Whether a wanted row may start like that.
  bool wants(std::string_view row) const;
};

/// Without options, `status` is that with which the program ends.
std::optional<RowOptions> parse_row_options(const char* purpose, int argc, char** argv,
                                            int& status);

/// Prints the time, and the peer's over that.
void print_row(const std::string& start, double microseconds, double peer);

} // namespace bench
