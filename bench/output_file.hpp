#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace bench {

/// A file that appears whole or not at all. Until then, one that is already there stays as it is.
class OutputFile {
public:
  /// Throws std::runtime_error now, before any long work, if the file could not be written.
  explicit OutputFile(const std::filesystem::path& path);

  /// A pipe or a device cannot.
  bool can_be_rewritten() const { return !draft_.empty(); }
  void write(const std::function<void(std::ostream&)>& content) const;

private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path name_;
  /// Where a link leads, and the draft beside that. A pipe or a device has no draft.
  std::filesystem::path target_;
  std::filesystem::path draft_;
};

} // namespace bench
