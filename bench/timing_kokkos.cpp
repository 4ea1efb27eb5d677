// For BACKEND=Kokkos on a GPU, which has neither graphs nor events in every version.
#include "timing.hpp"

#include <truefold/backends/gpu/load/packs.hpp>
#include <truefold/backends/kokkos/device/runtime/launch.hpp>

#include <chrono>

namespace bench {
namespace {

namespace tf = truefold::detail;

/// Each thread reads a few words that lie a block of threads apart.
struct Read {
  static constexpr int threads = 256;
  static constexpr int loads = 4;
  const unsigned* words;
  std::int64_t packs;
  unsigned* never_written;

  TRUEFOLD_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t first = thread / threads * threads * loads + thread % threads;
    unsigned mixed = 0;
    TRUEFOLD_DETAIL_UNROLL
    for (int load = 0; load < loads; ++load) {
      const std::int64_t pack = tf::gpu::lesser(first + std::int64_t{load} * threads, packs - 1);
      for (const unsigned word : tf::gpu::load_pack<4>(words + 4 * pack).values) {
        mixed ^= word;
      }
    }
    // The compiler cannot tell that the pointer is null, so it keeps the loads.
    if (mixed == 0x5eed5eedU && never_written != nullptr) {
      *never_written = mixed;
    }
  }
};

} // namespace

int copies_for_gpu(std::int64_t pitch) {
  // Kokkos does not tell a cache's size. This is four times the largest.
  constexpr std::int64_t bytes = std::int64_t{1} << 30;
  return static_cast<int>(std::min<std::int64_t>(1 + bytes / pitch, 256));
}

double time_on_gpu(const Timed& call, int copies) {
  int copy = 0;
  const auto time_calls = [&](int count) {
    support::wait(support::Memory::gpu);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; ++i) {
      call(copy++ % copies);
    }
    support::wait(support::Memory::gpu);
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  };
  // A sample is long beside the wait that ends it.
  const int count = static_cast<int>(std::clamp(5000 / time_calls(1), 1.0, 256.0));
  std::vector<double> samples;
  for (double spent = 0; samples.size() < (spent < 1e5 ? 9 : 1);) {
    samples.push_back(time_calls(count) / count);
    spent += samples.back() * count;
  }
  return median(samples);
}

double read_time_on_gpu(const std::byte* data, std::int64_t bytes, std::int64_t pitch, int copies) {
  const std::int64_t packs = bytes / tf::gpu::pack_bytes;
  const Timed read = [&](int copy) {
    tf::kokkos::launch_threads(
        "read", Kokkos::DefaultExecutionSpace(),
        tf::divide_up(packs, std::int64_t{Read::threads} * Read::loads) * Read::threads,
        Read{reinterpret_cast<const unsigned*>(data + copy * pitch), packs, nullptr});
  };
  read(0);
  return time_on_gpu(read, copies);
}

} // namespace bench
