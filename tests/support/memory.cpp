#include "gpu.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <new>

namespace support {

std::int64_t free_bytes(Memory memory) {
  if (memory == Memory::gpu) {
    return gpu::free_bytes();
  }
  const std::int64_t installed = std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  // A container may have less.
  std::int64_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(installed, limit)
                                                             : installed;
}

void wait(Memory memory) {
  if (memory == Memory::gpu) {
    gpu::wait();
  }
}

void copy_bytes(Memory memory, std::byte* to, const void* from, std::int64_t bytes) {
  if (memory == Memory::host) {
    std::copy_n(static_cast<const std::byte*>(from), bytes, to);
  } else if (bytes > 0) {
    gpu::copy(to, static_cast<const std::byte*>(from), bytes);
  }
}

Buffer::Buffer(Memory memory, std::int64_t bytes) : memory_(memory), bytes_(bytes) {
  static constexpr std::align_val_t alignment{64};
  if (memory == Memory::gpu) {
    data_ = gpu::allocate(bytes);
  } else {
    data_.reset(static_cast<std::byte*>(operator new(bytes, alignment)),
                [](std::byte* data) { operator delete(data, alignment); });
  }
}

void Buffer::fill(std::byte value) const {
  if (memory_ == Memory::host) {
    std::fill_n(data(), bytes_, value);
  } else if (bytes_ > 0) {
    gpu::fill(data(), value, bytes_);
  }
}

void Buffer::copy_from(const Buffer& source, std::int64_t offset, std::int64_t bytes) const {
  copy_bytes(std::max(memory_, source.memory_), data() + offset, source.data(), bytes);
}

Buffer Buffer::in(Memory memory) const {
  if (memory == memory_) {
    return *this;
  }
  Buffer copy(memory, bytes_);
  copy.copy_from(*this, 0, bytes_);
  return copy;
}

} // namespace support
