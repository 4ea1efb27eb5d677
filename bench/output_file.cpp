#include "output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace bench {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path) : name_(path), target_(path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_directory(status)) {
    fail("it is a directory");
  }
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) {
    fail(std::strerror(errno));
  }
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    return;
  }
  target_ = fs::weakly_canonical(path, error);
  if (error) {
    fail(error.message());
  }
  draft_ = target_.string() + ".draft" + std::to_string(getpid());
  if (!std::ofstream(draft_)) {
    fail(std::strerror(errno));
  }
  fs::remove(draft_);
}

void OutputFile::write(const std::function<void(std::ostream&)>& content) const {
  std::ofstream stream(draft_.empty() ? target_ : draft_, std::ios::binary);
  content(stream);
  stream.close();
  std::error_code error =
      stream ? std::error_code() : std::error_code(errno, std::generic_category());
  if (stream && !draft_.empty()) {
    fs::rename(draft_, target_, error);
  }
  if (!stream || error) {
    std::error_code ignored;
    fs::remove(draft_, ignored);
    fail(error.message());
  }
}

void OutputFile::fail(const std::string& cause) const {
  throw std::runtime_error("cannot write " + name_.string() + ": " + cause);
}

} // namespace bench
