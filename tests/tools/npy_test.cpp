// The files under data/ were written by NumPy: see data/README.md.
#include <bench/npy.hpp>
#include <bench/output_file.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <unistd.h>

#include <fstream>
#include <sstream>

using namespace bench;
using namespace support;
using Catch::Matchers::ContainsSubstring;
namespace fs = std::filesystem;

namespace {

constexpr std::int64_t plenty = std::int64_t{1} << 30;

fs::path fixture(const std::string& name) { return fs::path(TEST_DATA) / (name + ".npy"); }

std::string bytes_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<Number> values_of(const NpyArray& array) {
  std::vector<Number> values(array.layout.size());
  for (std::int64_t position = 0; position < std::ssize(values); ++position) {
    values[position] = read(array.type, array.elements.data(), array.layout.offset(position));
  }
  return values;
}

struct Folder {
  fs::path path = fs::temp_directory_path() / ("truefold-test-" + std::to_string(getpid()));
  Folder() { fs::create_directory(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
};

NpyArray read_bytes(const std::string& bytes) {
  const Folder folder;
  std::ofstream(folder.path / "a.npy", std::ios::binary) << bytes;
  return read_npy(folder.path / "a.npy", plenty);
}

std::string file_with(const std::string& descr, const std::string& shape,
                      const std::string& data = "") {
  const std::string header =
      "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         data;
}

} // namespace

TEST_CASE("Either order, either byte order and each format version give the same array", "[npy]") {
  const auto [name, type] = GENERATE(table<const char*, Type>({{"f4", Type::f32},
                                                               {"f8_big_fortran", Type::f64},
                                                               {"i2_big_version2", Type::i16},
                                                               {"f2_version3", Type::f16},
                                                               {"u1", Type::u8}}));
  const NpyArray array = read_npy(fixture(name), plenty);
  CHECK(array.type == type);
  CHECK(array.layout.extents == Integers{2, 3});
  CHECK(values_of(array) == std::vector<Number>{3, 1, 4, 1, 5, 9});
}

TEST_CASE("Scalars, empty arrays, old long integers and odd bools are read", "[npy]") {
  CHECK(values_of(read_npy(fixture("i8_scalar"), plenty)) == std::vector<Number>{-7});
  CHECK(read_bytes(file_with("'<f4'", "(0, 5)")).layout.extents == Integers{0, 5});
  CHECK(values_of(read_bytes(file_with("'|b1'", "(3L,)", std::string("\0\1\x80", 3)))) ==
        std::vector<Number>{0, 1, 1});
}

TEST_CASE("A file that is cut anywhere is called truncated", "[npy]") {
  const std::string whole = bytes_of(fixture(GENERATE("f4", "i2_big_version2")));
  for (std::size_t length = 1; length < whole.size(); ++length) {
    CHECK_THROWS_WITH(read_bytes(whole.substr(0, length)), ContainsSubstring("it is truncated"));
  }
}

TEST_CASE("An unsupported file gets a message that names the cause", "[npy]") {
  const auto [bytes, cause] = GENERATE(table<std::string, const char*>({
      {"", "it is empty"},
      {"1,2,3\n4,5,6\n", "not a .npy file"},
      {"PK\3\4 and more", ".npz archive"},
      {std::string("\x93NUMPY\x04\x00", 8), "version 4.0 is unsupported"},
      {file_with("'<c8'", "(1,)"), "dtype '<c8' is unsupported"},
      {file_with("'|O'", "(1,)"), "dtype '|O' is unsupported"},
      {file_with("[('x', '<f4')]", "(1,)"), "structured dtype"},
      {file_with("'<f4'", "(-1,)"), "an extent of 0 or more"},
      {file_with("'<f4'", "(1, 1, 1, 1, 1, 1, 1, 1, 1)"), "rank 9 is unsupported"},
      {file_with("'<f4'", "(1000000, 1000000)"), "needs more memory"},
      {file_with("'<f4'", "(4294967296, 4294967296)"), "needs more memory"},
      {file_with("'<f4'", "(0, 1000000000000)"), "needs more memory"},
      {file_with("'<f4'", "(99999999999999999999,)"), "more than any memory"},
      {file_with("'<f4'", "(1,), 'shape': (1,)"), "repeated key 'shape'"},
  }));
  CHECK_THROWS_WITH(read_bytes(bytes), ContainsSubstring(cause));
}

TEST_CASE("A written file has the bytes that NumPy writes", "[npy]") {
  const fs::path path = fixture(GENERATE("f4", "u1", "i8_scalar", "f8_row_sums"));
  const NpyArray array = read_npy(path, plenty);
  std::ostringstream written;
  write_npy(written, array.type, array.layout, array.elements.data());
  CHECK(written.str() == bytes_of(path));
}

TEST_CASE("An output file appears whole or leaves the old one alone", "[npy]") {
  const Folder folder;
  const fs::path path = folder.path / "result";
  const OutputFile file(path);
  CHECK(fs::is_empty(folder.path));
  file.write([](std::ostream& stream) { stream << "old"; });
  CHECK_THROWS_WITH(
      file.write([](std::ostream& stream) { (stream << "half").setstate(std::ios::badbit); }),
      ContainsSubstring("cannot write"));
  CHECK(bytes_of(path) == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
  CHECK_THROWS_WITH(OutputFile(folder.path / "absent" / "result"),
                    ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(OutputFile(folder.path), ContainsSubstring("is a directory"));
}
