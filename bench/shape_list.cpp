#include "shape_list.hpp"

#include "csv.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <regex>
#include <stdexcept>

namespace bench {
namespace {

constexpr std::array extent_names{"outer", "length", "inner"};
constexpr std::int64_t max_elements = std::int64_t{1} << 50;
constexpr std::size_t max_file_bytes = 1 << 24;
constexpr std::size_t max_number_bytes = 64;

[[noreturn]] void refuse(const Record& record, const std::string& reason) {
  throw std::invalid_argument("line " + std::to_string(record.line) + ": " + reason);
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  return text;
}

std::optional<std::size_t> column_named(const Record& header, const std::string& name) {
  const auto count = std::ranges::count(header.fields, name, lower_case);
  if (count > 1) {
    refuse(header, "two columns are called '" + name + "'");
  }
  return count == 0
             ? std::nullopt
             : std::optional<std::size_t>(std::ranges::find(header.fields, name, lower_case) -
                                          header.fields.begin());
}

/// The digits of a whole number, which may be grouped in threes, end in a fraction of zeros, or
/// have an exponent.
std::string digits_of(const Record& record, const std::string& subject, const std::string& field,
                      char separator) {
  static const std::regex plain(R"(\+?(\d+)([.,]0+)?)");
  static const std::regex grouped(
      "\\+?([1-9]\\d{0,2}([,.' "
      "_]|\xc2\xa0|\xa0|\xe2\x80\xaf|\xe2\x80\x99)\\d{3}(\\2\\d{3})*)((?!\\2)[.,]0+)?");
  static const std::regex scientific(R"((\d)[.,]?(\d*)[eE]\+?(\d\d?))");
  std::smatch as_plain;
  std::smatch as_grouped;
  const bool fits = field.size() <= max_number_bytes;
  const bool is_plain = fits && std::regex_match(field, as_plain, plain);
  if (fits && std::regex_match(field, as_grouped, grouped)) {
    // Where commas part the fields, none marks a fraction.
    if (is_plain && !(separator == ',' && as_grouped[2] == ",")) {
      refuse(record, subject + " could be " + as_plain.str(1) + " or " + as_plain.str(1) +
                         "000: write it in digits alone");
    }
    std::string digits = as_grouped[1];
    std::erase_if(digits, [](unsigned char letter) { return std::isdigit(letter) == 0; });
    return digits;
  }
  if (std::smatch parts; fits && std::regex_match(field, parts, scientific)) {
    const std::size_t places = std::stoul(parts[3]);
    if (parts.str(2).size() < places) {
      refuse(record, subject + " may have been rounded: write all its digits");
    }
    if (parts.str(2).find_first_not_of('0', places) == std::string::npos) {
      return parts.str(1) + parts.str(2).substr(0, places);
    }
  }
  if (!is_plain) {
    refuse(record, subject + " is not a positive whole number");
  }
  return as_plain[1];
}

class Table {
public:
  Table(const Record& header, char separator)
      : header_(header), separator_(separator), family_(column_named(header, "family")) {
    family_ = family_ ? family_ : column_named(header, "name");
    for (const std::string name : extent_names) {
      const std::optional<std::size_t> column = column_named(header, name);
      if (!column) {
        refuse(header, "the header has no column '" + name + "'");
      }
      extents_.push_back(*column);
    }
  }

  bool has_shape(const Record& row) const {
    const bool is_blank = std::ranges::all_of(row.fields, &std::string::empty);
    const bool is_comment = row.fields.front().starts_with('#') &&
                            field(row, extents_[1]).find_first_of("0123456789") != 0;
    return !is_blank && !is_comment && row.fields != header_.fields;
  }

  /// What a spreadsheet calls its totals stands where the name does, or else in the first column.
  std::optional<std::string> summary_label(const Record& row) const {
    static const std::regex label(
        "((grand |sub-?)?totals?|summe|gesamt(summe|ergebnis)?|ergebnis|totale|totaal|totalt) ?:?",
        std::regex::icase);
    for (const std::string& text : {field(row, family_.value_or(0)), row.fields.front()}) {
      if (text.size() <= max_number_bytes && std::regex_match(text, label)) {
        return text;
      }
    }
    return {};
  }

  Case shape_in(const Record& row) const {
    for (std::size_t column = header_.fields.size(); column < row.fields.size(); ++column) {
      if (!row.fields[column].empty()) {
        refuse(row, "it has more fields than the header: put quotes round one that holds a '" +
                        std::string(1, separator_) + "'");
      }
    }
    support::Integers extents;
    std::int64_t room = max_elements;
    for (std::size_t axis = 0; axis < extents_.size(); ++axis) {
      const std::string text = field(row, extents_[axis]);
      const std::string subject = std::string(extent_names.at(axis)) + " '" + text + "'";
      const std::string digits = digits_of(row, subject, text, separator_);
      std::int64_t extent = max_elements + 1;
      std::from_chars(digits.data(), digits.data() + digits.size(), extent);
      if (extent == 0 || extent > room) {
        refuse(row, subject + (extent == 0 ? " is not a positive whole number"
                                           : " makes more than 2^50 elements"));
      }
      room /= extent;
      extents.push_back(extent);
    }
    return dense_case(family_ ? without_text_mark(field(row, *family_)) : "", extents);
  }

private:
  static std::string field(const Record& row, std::size_t column) {
    return column < row.fields.size() ? row.fields[column] : "";
  }

  Record header_;
  char separator_;
  std::optional<std::size_t> family_;
  std::vector<std::size_t> extents_;
};

/// A title may stand above it.
bool is_header(const Record& record) {
  return std::ranges::count_if(record.fields, [](const std::string& field) {
           return std::ranges::count(extent_names, lower_case(field)) > 0;
         }) >= 2;
}

} // namespace

std::vector<Case> parse_shape_list(const std::string& bytes, std::vector<SummaryRow>* left_out) {
  const std::string text = decoded(bytes);
  std::string fault = "no line of it names the columns family, outer, length and inner";
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<Record> records;
    try {
      records = split_records(text, separator);
    } catch (const std::invalid_argument& error) {
      fault = error.what();
    }
    const auto header = std::ranges::find_if(records, is_header);
    if (header == records.end()) {
      continue;
    }
    const Table table(*header, separator);
    std::vector<Case> cases;
    for (auto row = header + 1; row != records.end(); ++row) {
      if (!table.has_shape(*row)) {
        continue;
      }
      const std::optional<std::string> label =
          cases.empty() ? std::nullopt : table.summary_label(*row);
      if (!label) {
        cases.push_back(table.shape_in(*row));
      } else if (left_out != nullptr) {
        left_out->push_back({row->line, *label});
      }
    }
    if (cases.empty()) {
      refuse(*header, "no shape follows the header");
    }
    return cases;
  }
  throw std::invalid_argument(text.starts_with("PK\3\4") ? "it is a workbook: save it as CSV"
                                                         : fault);
}

std::vector<Case> read_shape_list(const std::string& path, std::ostream& notes) try {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(max_file_bytes, '\0');
  file.read(bytes.data(), std::ssize(bytes));
  if (!file.eof()) {
    throw std::invalid_argument(file.good() ? "it has more than 16 MiB" : std::strerror(errno));
  }
  bytes.resize(file.gcount());
  std::vector<SummaryRow> left_out;
  std::vector<Case> cases = parse_shape_list(bytes, &left_out);
  for (const SummaryRow& row : left_out) {
    notes << "truefold_bench: line " << row.line << " of " << path << " is left out: '" << row.label
          << "' marks a row of totals. Rename it if it is a shape\n";
  }
  return cases;
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument("cannot read the shapes in " + path + ": " + error.what());
}

} // namespace bench
