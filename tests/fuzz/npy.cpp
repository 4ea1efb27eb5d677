// Any bytes as a .npy file give an array that can be read whole, or an error.
#include <bench/npy.hpp>

#include <fstream>
#include <sstream>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  // Each fuzzer runs in a folder of its own.
  const char* const path = "input.npy";
  std::ofstream(path, std::ios::binary).write(data, static_cast<std::streamsize>(size));
  try {
    const bench::NpyArray array = bench::read_npy(path, 1 << 20);
    std::ostringstream copy;
    bench::write_npy(copy, array.type, array.layout, array.elements.data());
  } catch (const std::runtime_error&) {
    return 0;
  }
  return 0;
}
