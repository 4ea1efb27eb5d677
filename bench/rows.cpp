#include "rows.hpp"

#include <CLI/CLI.hpp>

#include <iomanip>
#include <iostream>

namespace bench {

bool RowOptions::wants(std::string_view row) const {
  return starts.empty() || std::ranges::any_of(starts, [&](std::string_view start) {
           return row.starts_with(start) || start.starts_with(row);
         });
}

std::optional<RowOptions> parse_row_options(const char* purpose, int argc, char** argv,
                                            int& status) {
  CLI::App app(purpose);
  RowOptions options;
  app.add_option("log2_of_elements", options.log2_of_elements)
      ->required()
      ->check(CLI::Range(10, 30));
  app.add_option("rows", options.starts, "How the wanted rows start");
  try {
    app.parse(argc, argv);
    return options;
  } catch (const CLI::ParseError& error) {
    status = app.exit(error) == 0 ? 0 : 1;
    return {};
  }
}

void print_row(const std::string& start, double microseconds, double peer) {
  std::cout << start << ',' << std::fixed << std::setprecision(0) << microseconds << ','
            << std::setprecision(2) << peer / microseconds << '\n'
            << std::flush;
}

} // namespace bench
