// The scratch memory of the Kokkos backend on a device, one block for each execution-space
// instance.
#pragma once

#include <truefold/backends/kokkos/device/plan.hpp>
#include <truefold/detail/kokkos/compat.hpp>

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

namespace truefold::detail::kokkos {

/// Holds an instance's scratch, which no other host thread can use meanwhile.
template <class Exec> class DeviceScratch {
public:
  DeviceScratch(const char* call, const Exec& exec)
      : block_(block_for(call, exec)), lock_(block_->mutex) {}

  /// A pass reads the partial states of the one before, so passes take turns at two areas.
  void* partials(int pass) const { return block_->memory.data() + pass % 2 * max_pass_bytes; }
  void* result() const { return block_->memory.data() + 2 * max_pass_bytes; }

private:
  static constexpr std::size_t result_bytes = 4096;
  static constexpr std::size_t instances_kept = 16;

  struct Block {
    using Bytes = Kokkos::View<char*, typename Exec::memory_space>;

    Block(const char* call, const Exec& instance)
        : id(instance_id(instance)),
          memory(allocate_view<Bytes>(call, uninitialized<Bytes>(instance, "truefold::scratch"),
                                      2 * max_pass_bytes + result_bytes)) {}

    std::uint32_t id;
    /// Kokkos fences before it frees this, so queued kernels never lose their memory.
    Bytes memory;
    std::mutex mutex;
  };

  static std::shared_ptr<Block> block_for(const char* call, const Exec& exec) {
    // Never destroyed, since an exit handler may end Kokkos after the static objects have died.
    static auto& mutex = *new std::mutex;
    static auto& recent = *new std::list<std::shared_ptr<Block>>;
    const std::lock_guard lock(mutex);
    const auto found = std::find_if(recent.begin(), recent.end(), [&](const auto& block) {
      return block->id == instance_id(exec);
    });
    if (found != recent.end()) {
      recent.splice(recent.begin(), recent, found);
      return recent.front();
    }
    if (recent.empty()) {
      Kokkos::push_finalize_hook([] { recent.clear(); });
    }
    recent.push_front(std::make_shared<Block>(call, exec));
    if (recent.size() > instances_kept) {
      recent.pop_back();
    }
    return recent.front();
  }

  std::shared_ptr<Block> block_;
  std::lock_guard<std::mutex> lock_;
};

} // namespace truefold::detail::kokkos
