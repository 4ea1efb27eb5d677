#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

namespace support {

/// OpenMP may have bound the main thread to one core, and a new thread inherits that.
inline void allow_every_core() {
#ifdef __linux__
  cpu_set_t cores;
  std::memset(&cores, 0xff, sizeof(cores));
  sched_setaffinity(0, sizeof(cores), &cores);
#endif
}

/// Calls `work(i)` for each i below `count`, on all cores if `total_cost` elements are worth that.
template <class Work>
void for_each_index(std::int64_t count, std::int64_t total_cost, const Work& work) {
  const std::int64_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::int64_t shares = std::clamp<std::int64_t>(std::min(total_cost >> 17, count), 1, cores);
  const auto take_share = [&](std::int64_t share) {
    const std::int64_t end = count * (share + 1) / shares;
    for (std::int64_t i = count * share / shares; i < end; ++i) {
      work(i);
    }
  };
  std::vector<std::jthread> others;
  for (std::int64_t share = 1; share < shares; ++share) {
    others.emplace_back([&, share] {
      allow_every_core();
      take_share(share);
    });
  }
  take_share(0);
}

} // namespace support
