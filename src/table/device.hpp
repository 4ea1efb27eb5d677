// What a run-time call needs of the GPU, whichever backend runs there.
#pragma once

#include <cstddef>
#include <memory>

namespace truefold::detail::table {

struct DeviceQueue {
  const char* call;
  /// As in truefold_options.
  void* stream;

  /// Throws std::invalid_argument if the device cannot reach this memory.
  void check_pointer(const char* role, const void* pointer) const;
  void check_may_block() const;
  std::shared_ptr<void> allocate_zeros(std::size_t bytes) const;
  /// Both copy in the stream's order, and wait for that.
  void upload(void* to, const void* from, std::size_t bytes) const;
  void download(void* to, const void* from, std::size_t bytes) const;
};

} // namespace truefold::detail::table
