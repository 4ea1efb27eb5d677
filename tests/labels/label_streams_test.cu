// Calls by label in graphs, and on a card whose memory has run out.
#include <harness/places.hpp>
#include <harness/streams.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

using namespace tests;

TEST_CASE("Calls by label can be captured in a graph, and replayed", "[labels][streams]") {
  require_gpu();
  constexpr std::int64_t size = 300000;
  const Field<Gpu, double> x(row_major({size}), [](std::int64_t i) { return i; });
  // The first needs more than a stream's scratch, and the second is sorted.
  const Field<Gpu, double> sums(Doubles(size / 3));
  const Field<Gpu, std::int64_t> last(Integers(2));
  const Stream stream;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "cudaStreamBeginCapture");
  tf::reduce_by_label(stream.exec(), x.array(), tf::binned(x.array(), 0, size, size / 3),
                      sums.array(), tf::ExactSum{});
  tf::reduce_by_label(stream.exec(), x.array(), tf::binned(x.array(), {0, 10, 1e9}), last.array(),
                      tf::ArgMax{});
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
  cudaGraphExec_t replay = nullptr;
  check(cudaGraphInstantiate(&replay, graph, 0), "cudaGraphInstantiate");
  CHECK(last.values() == Integers(2));

  Doubles expected;
  for (std::int64_t group = 0; group < size / 3; ++group) {
    expected.push_back(static_cast<double>(9 * group + 3));
  }
  for (int round = 0; round < 2; ++round) {
    check(cudaGraphLaunch(replay, stream), "cudaGraphLaunch");
    stream.wait();
    CHECK(sums.values() == expected);
    CHECK(last.values() == Integers{9, size - 1});
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

TEST_CASE("A call by label that cannot get its scratch leaves the output alone",
          "[labels][whole-gpu][api-errors]") {
  require_gpu();
  const Field<Gpu, double> x(Doubles{1, 2});
  const Field<Gpu, int> labels(std::vector{0, 0});
  const Doubles before(1'500'000, 77);
  const Field<Gpu, double> out(before);
  const auto call = [&] {
    tf::reduce_by_label(Place<Gpu>::exec(), x.array(), labels.array(), out.array(), tf::ExactSum{});
  };
  {
    const Buffer rest(Memory::gpu, free_bytes(Memory::gpu) - (std::int64_t{300} << 20));
    CHECK_THROWS_WITH(call(), Catch::Matchers::StartsWith(
                                  "truefold::reduce_by_label: cudaMallocAsync failed with "
                                  "cudaErrorMemoryAllocation"));
    CHECK(out.values() == before);
  }
  call();
  CHECK(out.values()[0] == 3);
}
