#include "npy.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>

namespace bench {
namespace {

using support::Type;
constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_rank = 8;

class Reader {
public:
  explicit Reader(const std::filesystem::path& path) {
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (error || !std::filesystem::is_regular_file(status)) {
      throw std::runtime_error(error ? error.message() : "it is not a regular file");
    }
    stream_.open(path, std::ios::binary);
    if (!stream_) {
      throw std::runtime_error(std::strerror(errno));
    }
    left_ = static_cast<std::int64_t>(std::filesystem::file_size(path));
  }

  std::int64_t left() const { return left_; }

  void require(std::int64_t bytes, const char* part) const {
    if (bytes > left_) {
      throw std::runtime_error("it is truncated: its " + std::string(part) + " needs " +
                               std::to_string(bytes) + " bytes, but only " + std::to_string(left_) +
                               " are left");
    }
  }

  void read(void* into, std::int64_t bytes) {
    if (!stream_.read(static_cast<char*>(into), bytes)) {
      throw std::runtime_error("reading it failed");
    }
    left_ -= bytes;
  }

  std::string text(std::int64_t bytes, const char* part) {
    require(bytes, part);
    std::string result(bytes, '\0');
    read(result.data(), bytes);
    return result;
  }

private:
  std::ifstream stream_;
  std::int64_t left_ = 0;
};

NpyHeader read_header(Reader& reader) {
  const std::string start = reader.text(std::min(reader.left(), std::ssize(magic)), "signature");
  if (start.empty()) {
    throw std::runtime_error("it is empty");
  }
  if (start.starts_with("PK")) {
    throw std::runtime_error(
        "it is a .npz archive, not a .npy file: save one of its arrays with numpy.save");
  }
  if (!magic.starts_with(start)) {
    throw std::runtime_error("it is not a .npy file: NumPy's signature is missing");
  }
  const std::string version = reader.text(2, "version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    throw std::runtime_error("its format version " + std::to_string(version[0] & 0xff) + "." +
                             std::to_string(version[1] & 0xff) +
                             " is unsupported: use 1.0, 2.0 or 3.0");
  }
  const std::string digits = reader.text(version[0] == 1 ? 2 : 4, "header length");
  std::int64_t length = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    length = length * 256 + (*digit & 0xff);
  }
  return parse_npy_header(reader.text(length, "header"));
}

std::int64_t checked_bytes(const NpyHeader& header, std::int64_t max_bytes) {
  if (header.extents.size() > max_rank) {
    throw std::runtime_error("its rank " + std::to_string(header.extents.size()) +
                             " is unsupported: the highest is " + std::to_string(max_rank));
  }
  // An extent of 0 does not excuse the others: a reduction along it has that many results.
  std::int64_t bytes = support::size_of(header.type);
  for (const std::int64_t extent : header.extents) {
    if (extent > max_bytes / bytes) {
      throw std::runtime_error("its shape " + support::to_text(header.extents) + " of " +
                               support::name_of(header.type) + " needs more memory than the " +
                               std::to_string(max_bytes >> 20) + " MiB available");
    }
    bytes *= std::max<std::int64_t>(extent, 1);
  }
  return support::row_major(header.extents).size() * support::size_of(header.type);
}

NpyArray read_array(const std::filesystem::path& path, std::int64_t max_bytes) {
  Reader reader(path);
  const NpyHeader header = read_header(reader);
  const std::int64_t bytes = checked_bytes(header, max_bytes);
  reader.require(bytes, "data");
  const support::Buffer elements(support::Memory::host, bytes);
  reader.read(elements.data(), bytes);

  const std::int64_t size = support::size_of(header.type);
  for (std::byte* element = elements.data(); header.swapped && element < elements.data() + bytes;
       element += size) {
    std::reverse(element, element + size);
  }
  if (header.type == Type::boolean) {
    // To NumPy any byte but 0 is true, and to C++ only 1 is.
    std::replace_if(
        elements.data(), elements.data() + bytes,
        [](std::byte value) { return value != std::byte{0}; }, std::byte{1});
  }
  return {header.type,
          header.fortran_order ? support::column_major(header.extents)
                               : support::row_major(header.extents),
          header.fortran_order, elements};
}

} // namespace

NpyArray read_npy(const std::filesystem::path& path, std::int64_t max_bytes) {
  try {
    return read_array(path, max_bytes);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot read " + path.string() + ": " + error.what());
  }
}

void write_npy(std::ostream& stream, Type type, const support::Layout& layout,
               const std::byte* elements) {
  const std::int64_t size = support::size_of(type);
  const char wide_order = std::endian::native == std::endian::little ? '<' : '>';
  std::string shape = support::to_text(layout.extents);
  if (layout.extents.size() == 1) {
    shape.insert(shape.size() - 1, ",");
  }
  std::string header = std::string("{'descr': '") + (size == 1 ? '|' : wide_order) +
                       npy_code(type) + "', 'fortran_order': False, 'shape': " + shape + ", }";
  // The data starts at a multiple of 64 bytes, after a line break.
  const std::size_t preamble = magic.size() + 4;
  header.append(63 - (preamble + header.size()) % 64, ' ').push_back('\n');
  stream << magic << '\1' << '\0' << static_cast<char>(header.size() % 256)
         << static_cast<char>(header.size() / 256) << header;
  for (std::int64_t position = 0, count = layout.size(); position < count; ++position) {
    stream.write(reinterpret_cast<const char*>(elements + layout.offset(position) * size), size);
  }
}

} // namespace bench
