// The scratch memory of the Kokkos backend on a device, one block for each execution-space
// instance.
#pragma once

#include <truefold/detail/kokkos/compat.hpp>

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

namespace truefold::detail::kokkos {

/// How a kernel tells later ones that they have work. It is never lowered: the next has another
/// `number`. One without a place counts as raised.
struct Signal {
  unsigned* place = nullptr;
  unsigned number = 0;

  TRUEFOLD_FUNCTION bool is_raised() const { return place == nullptr || *place == number; }

  /// It reads first, since millions of stores to one address would queue up.
  TRUEFOLD_FUNCTION void raise() const {
    if (!is_raised()) {
      Kokkos::atomic_exchange(place, number);
    }
  }
};

/// Holds an instance's scratch, which no other host thread can use meanwhile.
template <class Exec> class DeviceScratch {
public:
  static constexpr std::size_t partials_bytes = std::size_t{4} << 20;
  static constexpr std::size_t zeros_bytes = std::size_t{4} << 20;

  DeviceScratch(const char* call, const Exec& exec)
      : block_(block_for(call, exec)), lock_(block_->mutex) {}

  /// Of any content.
  void* partials() const { return block_->memory.data(); }
  /// A kernel must leave them as zeros.
  void* zeros() const { return block_->memory.data() + partials_bytes; }
  void* result() const { return block_->memory.data() + partials_bytes + zeros_bytes; }

  /// The next 63 signals have other places.
  Signal new_signal() const {
    const unsigned number = ++block_->signals_made;
    return {reinterpret_cast<unsigned*>(static_cast<char*>(result()) + result_bytes) +
                number % signal_places,
            number};
  }

private:
  static constexpr std::size_t result_bytes = 4096;
  static constexpr unsigned signal_places = 64;
  static constexpr std::size_t instances_kept = 16;

  struct Block {
    using Bytes = Kokkos::View<char*, typename Exec::memory_space>;

    Block(const char* call, const Exec& instance)
        : id(instance_id(instance)),
          memory(allocate_view<Bytes>(call, uninitialized<Bytes>(instance, "truefold::scratch"),
                                      partials_bytes + zeros_bytes + result_bytes +
                                          signal_places * sizeof(unsigned))) {
      Kokkos::deep_copy(instance, memory, char{0});
    }

    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    /// Kernels may be queued, and under HIP, Kokkos frees before it waits.
    ~Block() { Kokkos::fence(); }

    std::uint32_t id;
    Bytes memory;
    unsigned signals_made = 0;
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

/// Where a call's kernels run.
template <class Exec> struct Device {
  const char* call;
  const Exec& exec;
  DeviceScratch<Exec> scratch{call, exec};
};

} // namespace truefold::detail::kokkos
