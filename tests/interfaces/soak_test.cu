// Many calls of many kinds at once, as in a long run.
#include <harness/streams.hpp>

#include <atomic>
#include <fstream>
#include <thread>

#include <unistd.h>

using namespace tests;

namespace {

/// A stream with data of its own, on which every sum is exact.
class Lane {
public:
  explicit Lane(int seed) : seed_(seed), input_(upload(whole_numbers(seed))) {}

  /// Makes some calls on a window of the data, and returns how many results were wrong.
  int call_round(std::uint64_t round) {
    const auto draw = [&](int which, std::int64_t limit) {
      return static_cast<std::int64_t>(random_word(seed_ * 4 + which, round) % limit);
    };
    const std::int64_t columns = 1 + draw(0, 64);
    const std::int64_t rows = 1 + draw(1, (size / 2 / columns) >> (round % 8));
    const std::int64_t first = draw(2, size / 2);
    const std::int64_t count = rows * columns;
    const tf::DeviceArray x(reinterpret_cast<const double*>(input_.data()) + first,
                            {rows, columns});
    auto* const results = reinterpret_cast<double*>(output_.data());
    const tf::CudaStream exec = stream_.exec();

    tf::reduce_axis(exec, x, tf::DeviceArray(results + 3, columns), 0);
    tf::reduce_1d(exec, tf::DeviceArray(results + 3, columns), tf::DeviceArray(results));
    tf::reduce_axis(exec, x, tf::DeviceArray(results + 3, rows), 1, tf::Max{});
    tf::reduce_1d(exec, tf::DeviceArray(results + 3, rows), tf::DeviceArray(results + 1),
                  tf::Max{});
    tf::reduce_1d(exec, x, tf::DeviceArray(results + 2), tf::ExactSum{});
    std::array<double, 3> queued{};
    check(cudaMemcpyAsync(queued.data(), results, sizeof(queued), cudaMemcpyDefault, stream_),
          "cudaMemcpyAsync");
    const double total = tf::reduce_1d(exec, x);
    const std::int64_t last = tf::reduce_1d(exec, x, tf::ArgMax{});
    const double mean = tf::reduce_1d(exec, x, tf::Mean{});

    const auto least = static_cast<double>(seed_ + first);
    const double greatest = least + static_cast<double>(count - 1);
    const double sum = (least + greatest) * static_cast<double>(count) / 2;
    return (queued[0] != sum) + (queued[1] != greatest) + (queued[2] != sum) + (total != sum) +
           (last != count - 1) + (mean != (least + greatest) / 2);
  }
  static constexpr int calls_in_round = 8;

private:
  static constexpr std::int64_t size = 1 << 19;

  static std::vector<double> whole_numbers(int least) {
    std::vector<double> values(size);
    std::iota(values.begin(), values.end(), least);
    return values;
  }

  int seed_;
  Stream stream_;
  Buffer input_;
  Buffer output_{Memory::gpu, size * sizeof(double)};
};

std::int64_t resident_bytes() {
  std::int64_t all_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

} // namespace

TEST_CASE("A million mixed calls on 8 streams from 4 threads are right, and memory does not grow",
          "[streams][whole-gpu][large]") {
  require_gpu();
  constexpr int threads = 4;
  std::array<Lane, 2 * threads> lanes{Lane(1), Lane(2), Lane(3), Lane(4),
                                      Lane(5), Lane(6), Lane(7), Lane(8)};
  std::atomic<int> wrong = 0;
  const auto soak = [&](int calls) {
    std::vector<std::jthread> running;
    for (int thread = 0; thread < threads; ++thread) {
      running.emplace_back([&, thread] {
        for (int round = 0; round < calls / threads / Lane::calls_in_round; ++round) {
          wrong += lanes.at(2 * thread + round / 8 % 2).call_round(calls + round);
        }
      });
    }
  };
  // CUDA loads each kernel at its first use.
  soak(100'000);
  const std::int64_t free_on_device = free_bytes(Memory::gpu);
  const std::int64_t used_on_host = resident_bytes();
  REQUIRE(used_on_host > 0);
  soak(1'000'000);
  CHECK(wrong == 0);
  CHECK(free_bytes(Memory::gpu) >= free_on_device);
  // Less than 2 bytes for each call.
  CHECK(resident_bytes() - used_on_host < 2'000'000);
}
