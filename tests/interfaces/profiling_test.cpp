// What Kokkos Tools are told.
#include <harness/views.hpp>

using namespace tests;

namespace {

using Labels = std::vector<std::string>;

/// The labels of regions and of parallel reductions, each followed by "end".
template <class Work> Labels labels_of(const Work& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static Labels labels;
  labels.clear();
  tools::set_push_region_callback([](const char* label) { labels.emplace_back(label); });
  tools::set_pop_region_callback([] { labels.emplace_back("end"); });
  tools::set_begin_parallel_reduce_callback(
      [](const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
        labels.emplace_back(label);
      });
  tools::set_end_parallel_reduce_callback([](std::uint64_t /*id*/) { labels.emplace_back("end"); });
  work();
  tools::set_push_region_callback(nullptr);
  tools::set_pop_region_callback(nullptr);
  tools::set_begin_parallel_reduce_callback(nullptr);
  tools::set_end_parallel_reduce_callback(nullptr);
  return labels;
}

} // namespace

TEST_CASE("Kokkos Tools see each call, with its input's label", "[profiling]") {
  require_kokkos();
  const auto wind = counting<Right<double**, OnHostSpace>>("wind", 2, 3);
  CHECK(labels_of([&] { tf::reduce_1d(wind); }) == Labels{"truefold::reduce_1d(wind)", "end"});
  CHECK(labels_of([&] { tf::reduce_axis(tf::HostArray(wind.data(), {2, 3}), 0); }) ==
        Labels{"truefold::reduce_axis", "end"});
}

#if TRUEFOLD_BACKEND_CUDA
TEST_CASE("Kokkos Tools see each CUDA kernel, and break no capture", "[profiling][whole-gpu]") {
  require_gpu();
  const Buffer zeros(Memory::gpu, std::int64_t{8} << 20);
  zeros.fill(std::byte{0});
  const tf::DeviceArray x(reinterpret_cast<double*>(zeros.data()), {1 << 18, 2});
  const tf::DeviceArray out(x.data() + x.size(), 2);
  const tf::CudaStream stream(gpu_stream());
  CHECK(labels_of([&] { tf::reduce_axis(stream, x, out, 0); }) ==
        Labels{"truefold::reduce_axis", "truefold::reduce_axis::wide columns", "end",
               "truefold::reduce_axis::finish", "end", "end"});

  REQUIRE(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK(labels_of([&] { tf::reduce_axis(stream, x, out, 0); }).empty());
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(stream.get(), &graph) == cudaSuccess);
  cudaGraphDestroy(graph);
}
#endif
