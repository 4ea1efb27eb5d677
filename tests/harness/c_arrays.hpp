// The arrays of the C interface, for its tests.
#pragma once

#include "harness.hpp"

#include <truefold/truefold.h>

#include <cstring>

namespace tests {

/// Row-major arrays in one memory.
struct CArrays {
  Memory memory;
  std::vector<Buffer> buffers = {};

  template <class T>
  truefold_array operator()(const std::vector<T>& values, truefold_type type,
                            const Integers& extents) {
    const Buffer buffer(Memory::host, std::ssize(values) * std::int64_t{sizeof(T)});
    std::memcpy(buffer.data(), values.data(), buffer.bytes());
    return (memory == Memory::host ? truefold_host_array : truefold_device_array)(
        buffers.emplace_back(buffer.in(memory)).data(), type, static_cast<int>(extents.size()),
        extents.data(), nullptr);
  }
};

template <class T>
truefold_array on_host(std::vector<T>& values, truefold_type type, const Integers& extents) {
  return truefold_host_array(values.data(), type, static_cast<int>(extents.size()), extents.data(),
                             nullptr);
}

} // namespace tests
