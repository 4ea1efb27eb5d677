#include "timing.hpp"

#include <truefold/macros.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <chrono>
#include <cstring>

namespace bench {
namespace {

constexpr std::int64_t chunk_bytes = 256;

#if defined(__x86_64__) && defined(__linux__) && !defined(__CUDACC__) &&                           \
    !defined(TRUEFOLD_DETAIL_ON_DEVICE)
__attribute__((target_clones("avx2", "default")))
#endif
std::uint64_t read_chunks(const std::byte* data, std::int64_t chunks) {
  constexpr int lanes = 16;
  std::uint64_t sums[lanes] = {};
  for (std::int64_t offset = 0; offset < chunks * chunk_bytes; offset += sizeof(sums)) {
    for (int lane = 0; lane < lanes; ++lane) {
      std::uint64_t word = 0;
      std::memcpy(&word, data + offset + lane * sizeof(word), sizeof(word));
      sums[lane] += word;
    }
  }
  std::uint64_t total = 0;
  for (const std::uint64_t sum : sums) {
    total += sum;
  }
  return total;
}

} // namespace

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

double time_on_host(const Timed& call, int copies) {
  int copy = 0;
  const auto time_calls = [&](int count) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; ++i) {
      call(copy++ % copies);
    }
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  };
  // A sample is long enough for the clock, and a slow call gets only three.
  const int count = static_cast<int>(std::clamp(100 / time_calls(1), 1.0, 100.0));
  std::vector<double> samples;
  for (double spent = 0; samples.size() < 3 || (spent < 1e5 && samples.size() < 201);) {
    samples.push_back(time_calls(count) / count);
    spent += samples.back() * count;
  }
  return median(samples);
}

double read_time_on_host(const std::byte* data, std::int64_t bytes) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const int threads = Host().concurrency();
  const std::int64_t chunks = bytes / chunk_bytes;
  [[maybe_unused]] volatile std::uint64_t sink = 0;
  const double threaded = time_on_host(
      [&](int) {
        std::uint64_t total = 0;
        Kokkos::parallel_reduce(
            Kokkos::RangePolicy<Host>(0, threads),
            [&](int thread, std::uint64_t& sum) {
              const std::int64_t first = chunks * thread / threads;
              sum +=
                  read_chunks(data + first * chunk_bytes, chunks * (thread + 1) / threads - first);
            },
            total);
        sink = total;
      },
      1);
  // One thread reads a small array before the others are awake.
  return bytes > 1 << 20
             ? threaded
             : std::min(threaded, time_on_host([&](int) { sink = read_chunks(data, chunks); }, 1));
}

} // namespace bench
