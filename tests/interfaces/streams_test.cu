// What the CUDA backend promises about streams, graphs, scratch memory and errors.
#include <harness/streams.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <atomic>
#include <chrono>
#include <thread>

using namespace tests;
using Catch::Matchers::ContainsSubstring;

namespace {

/// Two calls that both need scratch memory: the flat kernel's, and that of a split.
class Work {
public:
  explicit Work(int value)
      : value_(value), input_(upload(std::vector<double>(2 * rows, value))),
        output_(upload(std::vector<double>(3))) {}

  tf::DeviceArray<const double> input() const {
    return {reinterpret_cast<const double*>(input_.data()), {rows, 2}};
  }

  template <class Exec, class Strategy = tf::strategy::Automatic>
  void queue(const Exec& exec, Strategy strategy = {}) const {
    auto* const results = reinterpret_cast<double*>(output_.data());
    tf::reduce_1d(exec, input(), tf::DeviceArray(results), tf::Sum{}, strategy);
    tf::reduce_axis(exec, input(), tf::DeviceArray(results + 1, 2), 0, tf::Sum{}, strategy);
  }

  double total() const { return 2.0 * rows * value_; }

  /// Also clears the results.
  bool was_done() const {
    const Buffer copy = output_.in(Memory::host);
    const auto* results = reinterpret_cast<const double*>(copy.data());
    output_.fill(std::byte{0});
    return results[0] == total() && results[1] == total() / 2 && results[2] == total() / 2;
  }

private:
  static constexpr std::int64_t rows = 200000;
  int value_;
  Buffer input_;
  Buffer output_;
};

/// Holds up a stream until it is opened, or for ten seconds at most.
class Gate {
public:
  explicit Gate(cudaStream_t stream) : stream_(stream) {
    check(cudaLaunchHostFunc(stream, hold, this), "cudaLaunchHostFunc");
  }
  Gate(const Gate&) = delete;
  ~Gate() {
    open_ = true;
    cudaStreamSynchronize(stream_);
  }
  bool is_holding() const { return !passed_; }

private:
  static void hold(void* pointer) {
    Gate& gate = *static_cast<Gate*>(pointer);
    for (int waited = 0; !gate.open_ && waited < 10000; ++waited) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    gate.passed_ = true;
  }

  cudaStream_t stream_;
  std::atomic<bool> open_ = false;
  std::atomic<bool> passed_ = false;
};

using Graph = std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)>;

Graph capture(const Work& work, const Stream& stream) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "cudaStreamBeginCapture");
  work.queue(stream.exec());
  check(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
  cudaGraphExec_t replay = nullptr;
  check(cudaGraphInstantiate(&replay, graph, 0), "cudaGraphInstantiate");
  check(cudaGraphDestroy(graph), "cudaGraphDestroy");
  return {replay, cudaGraphExecDestroy};
}

/// Four host threads, each with its own Work, all at once. Returns how many results were wrong.
template <class Round> int wrong_results_of_threads(const Round& round) {
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads;
  for (int thread = 1; thread <= 4; ++thread) {
    threads.emplace_back([&, thread] {
      const Work work(thread);
      const Stream stream;
      for (int repeat = 0; repeat < 30; ++repeat) {
        wrong += round(work, stream) && work.was_done() ? 0 : 1;
      }
    });
  }
  threads.clear();
  return wrong;
}

} // namespace

TEST_CASE("A call into an output returns at once, and a blocking call waits for its stream alone",
          "[streams][whole-gpu]") {
  require_gpu();
  const Work work(3);
  const Stream held;
  const Stream free;
  // CUDA may synchronise when it first loads a kernel.
  work.queue(held.exec());
  CHECK(tf::reduce_1d(free.exec(), work.input()) == work.total());
  held.wait();
  REQUIRE(work.was_done());
  {
    const Gate gate(held);
    work.queue(held.exec());
    CHECK(tf::reduce_1d(free.exec(), work.input()) == work.total());
    CHECK_FALSE(work.was_done());
    CHECK(gate.is_holding());
  }
  CHECK(work.was_done());
}

TEST_CASE("A blocking call gives any bits, even those that mark its result as not yet there",
          "[streams]") {
  require_gpu();
  const Stream stream;
  const auto check_greatest = [&]<class T>(T value) {
    const Buffer input = upload(std::vector<T>(100000, value));
    const tf::DeviceArray array(reinterpret_cast<const T*>(input.data()), 100000);
    CHECK(tf::reduce_1d(stream.exec(), array, tf::Max{}) == value);
  };
  const auto mark = static_cast<std::int64_t>(tf::detail::cuda::Workspace::unwritten);
  for (const std::int64_t value : {std::int64_t{7}, mark, mark, mark + 1}) {
    check_greatest(value);
    check_greatest(static_cast<std::int32_t>(value));
  }
}

TEST_CASE("A blocking call outwaits earlier work that takes longer than it polls", "[streams]") {
  require_gpu();
  const Work first(1);
  const Work second(2);
  const Stream stream;
  CHECK(tf::reduce_1d(stream.exec(), first.input()) == first.total());
  const auto dawdle = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  check(cudaLaunchHostFunc(stream, dawdle, nullptr), "cudaLaunchHostFunc");
  CHECK(tf::reduce_1d(stream.exec(), second.input()) == second.total());
}

TEST_CASE("Host threads may call at once, on their own streams or on a shared one", "[streams]") {
  require_gpu();
  CHECK(wrong_results_of_threads([](const Work& work, const Stream& own) {
          work.queue(own.exec());
          return tf::reduce_1d(own.exec(), work.input()) == work.total();
        }) == 0);
  const Stream shared;
  CHECK(wrong_results_of_threads([&](const Work& work, const Stream& /*own*/) {
          work.queue(shared.exec());
          return tf::reduce_1d(shared.exec(), work.input()) == work.total();
        }) == 0);
}

TEST_CASE("A stream's scratch is under 16 MiB, and does not grow as streams come and go",
          "[streams][whole-gpu]") {
  require_gpu();
  const Work work(1);
  const auto use_new_streams = [&](int count) {
    for (int i = 0; i < count; ++i) {
      const Stream stream;
      work.queue(stream.exec());
      stream.wait();
    }
    return free_bytes(Memory::gpu);
  };
  const std::int64_t after_one = use_new_streams(1);
  CHECK(after_one - use_new_streams(1) < 16 << 20);
  const std::int64_t settled = use_new_streams(40);
  CHECK(use_new_streams(200) >= settled);
  CHECK(work.was_done());
}

TEST_CASE("More busy streams than the pool keeps still get scratch of their own", "[streams]") {
  require_gpu();
  const std::array<Stream, 40> streams;
  std::vector<Work> works;
  for (int value = 1; value <= std::ssize(streams); ++value) {
    works.emplace_back(value);
  }
  for (std::size_t call = 0; call < 5 * streams.size(); ++call) {
    works[call % streams.size()].queue(streams[call % streams.size()].exec());
  }
  for (std::size_t i = 0; i < streams.size(); ++i) {
    streams[i].wait();
    CHECK(works[i].was_done());
  }
}

TEST_CASE("A captured call outlives its stream, and replays on any other", "[streams]") {
  require_gpu();
  const std::array works{Work(2), Work(5), Work(7)};
  const std::array<Stream, 3> streams;
  // Later rounds take over the scratch of the graphs that have died.
  for (int round = 0; round < 3; ++round) {
    const Graph first = capture(works[0], Stream());
    const Graph second = capture(works[1], streams[2]);
    for (int replay = 0; replay < 10; ++replay) {
      check(cudaGraphLaunch(first.get(), streams[0]), "cudaGraphLaunch");
      check(cudaGraphLaunch(second.get(), streams[1]), "cudaGraphLaunch");
      works[2].queue(streams[2].exec());
      for (std::size_t i = 0; i < streams.size(); ++i) {
        streams[i].wait();
        CHECK(works[i].was_done());
      }
    }
  }
}

TEST_CASE("A blocking call is refused during a capture, which stays valid", "[streams]") {
  require_gpu();
  const Work work(1);
  const Stream stream;
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_THROWS_WITH(tf::reduce_1d(stream.exec(), work.input()),
                    ContainsSubstring("cannot be captured"));
  CHECK_THROWS_WITH(tf::reduce_axis(stream.exec(), work.input(), 0),
                    ContainsSubstring("cannot be captured"));
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  cudaGraphDestroy(graph);
}

TEST_CASE("A CUDA error is thrown with the call's name, and the next call works",
          "[streams][api-errors]") {
  require_gpu();
  const Work work(4);
  const tf::DeviceArray too_many(work.input().data(), {std::int64_t{1} << 42, 2}, {0, 1});
  CHECK_THROWS_WITH(
      tf::reduce_axis(too_many, 1),
      ContainsSubstring("truefold::reduce_axis: cudaMalloc failed with cudaErrorMemoryAllocation"));
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(tf::reduce_1d(tf::reduce_axis(work.input(), 0)) == work.total());
}

TEST_CASE("A DeviceArray on host memory is refused where the GPU cannot read that", "[streams]") {
  require_gpu();
  const std::vector<double> values(10, 1.0);
  int pageable = 0;
  check(cudaDeviceGetAttribute(&pageable, cudaDevAttrPageableMemoryAccess, 0),
        "cudaDeviceGetAttribute");
  if (pageable != 0) {
    SKIP("this GPU reads any host memory");
  }
  CHECK_THROWS_WITH(tf::reduce_1d(tf::DeviceArray(values.data(), 10)),
                    ContainsSubstring("points to host memory"));
}

TEMPLATE_TEST_CASE("CUDA's own 16-bit floats are elements", "[streams]", __half, __nv_bfloat16) {
  require_gpu();
  const Buffer values = upload(std::vector<TestType>(5001, TestType(1.5F)));
  CHECK(tf::reduce_1d(tf::DeviceArray(reinterpret_cast<const TestType*>(values.data()), 5001)) ==
        7501.5F);
}

#ifdef KOKKOS_ENABLE_CUDA
TEMPLATE_TEST_CASE("A call runs on its Kokkos::Cuda instance's stream, and on no other",
                   "[streams][whole-gpu]", tf::strategy::Automatic, tf::strategy::Fallback) {
  require_gpu();
  const Work work(3);
  const Stream stream;
  const Kokkos::Cuda instance(stream);
  work.queue(instance, TestType{});
  instance.fence();
  REQUIRE(work.was_done());
  {
    const Gate gate(stream);
    work.queue(instance, TestType{});
    Kokkos::Cuda().fence();
    CHECK_FALSE(work.was_done());
    CHECK(gate.is_holding());
  }
  CHECK(work.was_done());
}

TEST_CASE("A call that allocates its output waits for its own instance alone",
          "[streams][whole-gpu]") {
  require_gpu();
  const Stream stream;
  const Kokkos::Cuda instance(stream);
  const auto a = counting<Right<double**, OnDefaultSpace>>("a", 2, 3);
  // Freeing a View fences everything, so both outlive the gate.
  const auto first = tf::reduce_axis(instance, a, 0);
  std::remove_const_t<decltype(first)> second;
  {
    const Gate gate(Kokkos::Cuda().cuda_stream());
    second = tf::reduce_axis(instance, a, 0);
    CHECK(gate.is_holding());
  }
  CHECK(contents(second) == std::vector<double>{3, 5, 7});
}

TEST_CASE("Instances of Kokkos::Cuda do not share the fallback's scratch", "[streams]") {
  require_gpu();
  const std::array works{Work(2), Work(5)};
  const std::array<Stream, 2> streams;
  const std::array instances{Kokkos::Cuda(streams[0]), Kokkos::Cuda(streams[1])};
  for (int round = 0; round < 30; ++round) {
    works[0].queue(instances[0], tf::strategy::Fallback{});
    works[1].queue(instances[1], tf::strategy::Fallback{});
    Kokkos::fence();
    CHECK((works[0].was_done() && works[1].was_done()));
  }
}
#endif
