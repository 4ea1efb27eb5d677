// Tables as spreadsheets save and open them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct Record {
  /// Where it starts, counted from 1.
  int line;
  /// Without their quotes, and without blanks at their ends.
  std::vector<std::string> fields;
};

/// Drops a byte-order mark, and converts from UTF-16 if the mark says so. Other bytes stay as they
/// are. Throws std::invalid_argument for broken UTF-16.
std::string decoded(std::string bytes);

/// Throws std::invalid_argument if a quote is never closed.
std::vector<Record> split_records(std::string_view text, char separator);

/// A field that a spreadsheet shows as this text, and never takes for a formula.
std::string text_field(const std::string& text);
/// Takes off the apostrophe that `text_field` may have added.
std::string without_text_mark(const std::string& field);

} // namespace bench
