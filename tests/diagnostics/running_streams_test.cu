#include <harness/places.hpp>
#include <harness/streams.hpp>

using namespace tests;

TEST_CASE("Each replay of a graph is a step of a running reduction", "[running][streams]") {
  require_gpu();
  const Field<Gpu, double> x(Doubles(1000));
  const Field<Gpu, double> means(Doubles(1000));
  const Field<Gpu, std::int64_t> peaks(Integers(1000));
  const Stream stream;
  auto running = tf::running(stream.exec(), x.array(), tf::fuse(tf::Mean{}, tf::ArgMax{}));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "cudaStreamBeginCapture");
  running.reset();
  cudaGraph_t resets = nullptr;
  check(cudaStreamEndCapture(stream, &resets), "cudaStreamEndCapture");
  cudaGraphDestroy(resets);
  CHECK_THROWS_AS(running.add(tf::weighted(x.array(), x.array())), std::invalid_argument);

  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "cudaStreamBeginCapture");
  running.add(x.array());
  running.results(std::tuple(means.array(), peaks.array()));
  CHECK_THROWS_AS(running.save(), std::logic_error);
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
  cudaGraphExec_t replay = nullptr;
  check(cudaGraphInstantiate(&replay, graph, 0), "cudaGraphInstantiate");
  for (const double value : {1, 2, 9, 4}) {
    const Doubles field(1000, value);
    check(cudaMemcpyAsync(x.array().data(), field.data(), 8000, cudaMemcpyDefault, stream),
          "cudaMemcpyAsync");
    check(cudaGraphLaunch(replay, stream), "cudaGraphLaunch");
    stream.wait();
  }
  CHECK(means.values() == Doubles(1000, 4));
  CHECK(peaks.values() == Integers(1000, 2));
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}
