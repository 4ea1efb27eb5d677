#include <truefold/backends/kokkos/host/threads/spaces.hpp>
#include <truefold/detail/call/kept_views.hpp>

#include <utility>
#include <vector>

namespace truefold::detail {
namespace {

struct KeptViews {
  std::mutex mutex;
  std::vector<std::shared_ptr<void>> views;
  bool is_hooked = false;
};

/// Never destroyed, since an exit handler may end Kokkos after the static objects have died.
KeptViews& kept() {
  static KeptViews& instance = *new KeptViews;
  return instance;
}

void drop_all() {
  // They die after the lock is released: that waits for kernels, which may be waiting for the lock.
  std::vector<std::shared_ptr<void>> views;
  const std::lock_guard lock(kept().mutex);
  views.swap(kept().views);
}

} // namespace

void keep_past_kernel(std::shared_ptr<void> view) {
  if (!kokkos::is_host_kernel_running()) {
    return drop_all();
  }
  const std::lock_guard lock(kept().mutex);
  kept().views.push_back(std::move(view));
  if (!std::exchange(kept().is_hooked, true)) {
    Kokkos::push_finalize_hook(drop_all);
  }
}

} // namespace truefold::detail
