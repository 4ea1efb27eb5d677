// The code in the manual that needs a GPU.
#include <harness/streams.hpp>

#include <catch2/matchers/catch_matchers_string.hpp>

using namespace tests;

namespace {
#include "block_trees.inc"
}

TEST_CASE("The manual's device pointers, strategies and kernel", "[manual]") {
  require_gpu();
  constexpr int nx = 10;
  constexpr int ny = 100;
  const Buffer ones = upload(std::vector<float>(nx * ny, 1));
  const Buffer sums(Memory::gpu, nx * sizeof(double));
  const auto* const device_pointer = reinterpret_cast<const float*>(ones.data());
  const tf::DeviceArray out(reinterpret_cast<float*>(sums.data()), nx);
  const Stream stream;
#include "device_arrays.inc"
  CHECK(sum == nx * ny);
#include "strategies.inc"
  CHECK(total == nx * ny);
  CHECK(tf::reduce_1d(exec, out, tf::Min{}) == ny);
  CHECK_THAT(plan, Catch::Matchers::StartsWith("CUDA"));

  const tf::DeviceArray partials(reinterpret_cast<double*>(sums.data()), 3);
  block_trees<<<3, 256, 0, stream>>>(device_pointer, nx * ny, partials.data());
  CHECK(tf::reduce_1d(exec, partials) == nx * ny);
}
