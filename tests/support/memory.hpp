// Memory on the host or the GPU, and the one stream that tests and benchmarks use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

struct CUstream_st;

namespace support {

enum class Memory : std::uint8_t { host, gpu };

/// Why there is no GPU to use; empty if there is one.
std::string gpu_obstacle();
std::string gpu_name();
/// As truefold_options takes it.
void* gpu_queue();
/// The same, under BACKEND=CUDA.
inline CUstream_st* gpu_stream() { return static_cast<CUstream_st*>(gpu_queue()); }
std::int64_t free_bytes(Memory memory);
/// Waits for the work that is queued on that memory.
void wait(Memory memory);

/// `memory` is the GPU if either end is there. It waits for the copy.
void copy_bytes(Memory memory, std::byte* to, const void* from, std::int64_t bytes);

/// Uninitialised bytes, aligned to at least a cache line.
class Buffer {
public:
  Buffer(Memory memory, std::int64_t bytes);

  Memory memory() const { return memory_; }
  std::int64_t bytes() const { return bytes_; }
  std::byte* data() const { return data_.get(); }

  void fill(std::byte value) const;
  /// Copies the first `bytes` of `source` to `offset`, and waits for that.
  void copy_from(const Buffer& source, std::int64_t offset, std::int64_t bytes) const;
  /// The same bytes in that memory: a copy, unless they are there already.
  Buffer in(Memory memory) const;

private:
  Memory memory_;
  std::int64_t bytes_;
  std::shared_ptr<std::byte> data_;
};

} // namespace support
