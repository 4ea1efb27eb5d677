// The GPU half of memory.hpp, which gpu_cuda.cpp, gpu_kokkos.cpp or gpu_absent.cpp provides.
#pragma once

#include "memory.hpp"

namespace support::gpu {

std::int64_t free_bytes();
std::shared_ptr<std::byte> allocate(std::int64_t bytes);
void fill(std::byte* data, std::byte value, std::int64_t bytes);
void copy(std::byte* to, const std::byte* from, std::int64_t bytes);
void wait();

} // namespace support::gpu
