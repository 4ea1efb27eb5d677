#include "csv.hpp"

#include <iconv.h>

#include <cstdint>
#include <stdexcept>

namespace bench {
namespace {

constexpr std::string_view blanks = " \t";

bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n'");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

} // namespace

std::string decoded(std::string bytes) {
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) {
    return bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
  }
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
  }
  if (unread > 0) {
    throw std::invalid_argument("it starts as UTF-16 text, but cannot be read as that");
  }
  return text.substr(0, text.size() - room);
}

std::vector<Record> split_records(std::string_view text, char separator) {
  std::vector<Record> records{{1, {}}};
  std::string field;
  bool quoted = false;
  int line = 1;
  const auto end_field = [&] {
    records.back().fields.push_back(trimmed(field));
    field.clear();
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (text[at] == '\r' && next == '\n') {
      continue;
    }
    const char letter = text[at] == '\r' ? '\n' : text[at];
    line += letter == '\n' ? 1 : 0;
    if (letter == '"' && quoted && next == '"') {
      field += text[++at];
    } else if (letter == '"' && (quoted || field.find_first_not_of(blanks) == std::string::npos)) {
      quoted = !quoted;
    } else if (quoted || (letter != separator && letter != '\n')) {
      field += letter;
    } else {
      end_field();
      if (letter == '\n') {
        records.push_back({line, {}});
      }
    }
  }
  if (quoted) {
    throw std::invalid_argument("line " + std::to_string(records.back().line) +
                                " opens a quote that is never closed");
  }
  end_field();
  return records;
}

std::string text_field(const std::string& text) {
  std::string marked = looks_like_formula(text) ? "'" + text : text;
  // A spreadsheet may split at semicolons or tabs, whatever the file's separator.
  if (marked.find_first_of(",;\t\r\n\"") == std::string::npos) {
    return marked;
  }
  std::string field = "\"";
  for (const char letter : marked) {
    field.append(letter == '"' ? 2 : 1, letter);
  }
  return field + '"';
}

std::string without_text_mark(const std::string& field) {
  return field.substr(field.starts_with('\'') && looks_like_formula(field) ? 1 : 0);
}

} // namespace bench
