// NumPy's .npy files, format versions 1 to 3.
#pragma once

#include <support/memory.hpp>
#include <support/problem.hpp>

#include <filesystem>
#include <iosfwd>

namespace bench {

struct NpyHeader {
  support::Type type;
  support::Integers extents;
  bool fortran_order;
  /// Whether the file's byte order is not this machine's.
  bool swapped;
};

struct NpyArray {
  support::Type type;
  support::Layout layout;
  bool fortran_order;
  /// In this machine's byte order.
  support::Buffer elements;
};

/// The dtype without its byte order, such as "f4".
std::string npy_code(support::Type type);

// Both throw std::runtime_error with the cause.

/// Reads the Python dictionary at the head of a file.
NpyHeader parse_npy_header(std::string_view text);
/// Checks the shape against `max_bytes` and against the file's length before it allocates.
NpyArray read_npy(const std::filesystem::path& path, std::int64_t max_bytes);

/// Writes in C order, whatever the layout.
void write_npy(std::ostream& stream, support::Type type, const support::Layout& layout,
               const std::byte* elements);

} // namespace bench
