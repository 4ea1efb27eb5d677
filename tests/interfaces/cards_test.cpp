// Cards that the machine need not have. This file stands in front of CUDA's runtime, and shows the
// one real card as two, or as one that cannot share managed memory. Each test needs a process of
// its own, which CTest gives it.
#include <truefold/truefold.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <dlfcn.h>

#include <map>

namespace {

namespace tf = truefold;

struct {
  bool has_two_cards = false;
  bool has_peer_access = false;
  bool shares_managed_memory = true;
  int current = 0;
  /// The card of each allocation, by its address.
  std::map<const void*, int, std::greater<>>& cards =
      *new std::map<const void*, int, std::greater<>>;
} machine;

template <class... Arguments> cudaError_t real(const char* name, Arguments... arguments) {
  return reinterpret_cast<cudaError_t (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

int card_of(const void* address) {
  const auto found = machine.cards.lower_bound(address);
  return found != machine.cards.end() ? found->second : 0;
}

void start_kokkos() {
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess) {
    SKIP("no usable GPU");
  }
  if (static bool has_started = false; std::exchange(has_started, true)) {
    SKIP("this test needs a process of its own");
  }
  Kokkos::initialize();
}

constexpr int length = 100000;

/// On the current card.
tf::DeviceArray<double> ones() {
  const std::vector<double> values(length, 1);
  double* memory = nullptr;
  REQUIRE(cudaMalloc(&memory, length * sizeof(double)) == cudaSuccess);
  REQUIRE(cudaMemcpy(memory, values.data(), length * sizeof(double), cudaMemcpyDefault) ==
          cudaSuccess);
  return {memory, length};
}

} // namespace

// Under another name in the source, since nvcc has device functions of some of these names.
#define STAND_IN(function, ...)                                                                    \
  cudaError_t own_##function(__VA_ARGS__) asm(#function);                                          \
  cudaError_t own_##function(__VA_ARGS__)

STAND_IN(cudaGetDeviceCount, int* count) {
  const cudaError_t status = real("cudaGetDeviceCount", count);
  *count = machine.has_two_cards ? 2 : *count;
  return status;
}
STAND_IN(cudaSetDevice, int device) {
  machine.current = device;
  return real("cudaSetDevice", 0);
}
STAND_IN(cudaGetDevice, int* device) {
  const cudaError_t status = real("cudaGetDevice", device);
  *device = machine.current;
  return status;
}
STAND_IN(cudaDeviceGetAttribute, int* value, cudaDeviceAttr attribute, int /*device*/) {
  const cudaError_t status = real("cudaDeviceGetAttribute", value, attribute, 0);
  *value = attribute == cudaDevAttrConcurrentManagedAccess && !machine.shares_managed_memory
               ? 0
               : *value;
  return status;
}
STAND_IN(cudaDeviceCanAccessPeer, int* can, int /*device*/, int /*peer*/) {
  *can = 1;
  return cudaSuccess;
}
STAND_IN(cudaMalloc, void** memory, std::size_t bytes) {
  const cudaError_t status = real("cudaMalloc", memory, bytes);
  machine.cards[*memory] = machine.current;
  return status;
}
STAND_IN(cudaMallocAsync, void** memory, std::size_t bytes, cudaStream_t stream) {
  const cudaError_t status = real("cudaMallocAsync", memory, bytes, stream);
  machine.cards[*memory] = machine.current;
  return status;
}
STAND_IN(cudaPointerGetAttributes, cudaPointerAttributes* attributes, const void* pointer) {
  const cudaError_t status = real("cudaPointerGetAttributes", attributes, pointer);
  attributes->device = card_of(pointer);
  if (attributes->device != machine.current && !machine.has_peer_access) {
    attributes->devicePointer = nullptr;
  }
  return status;
}

TEST_CASE("Memory of another card is refused, unless the card has peer access", "[cards]") {
  start_kokkos();
  machine.has_two_cards = true;
  const tf::DeviceArray<double> first = ones();
  cudaSetDevice(1);
  const tf::DeviceArray<double> second = ones();
  const auto refusal = [](const std::string& role) {
    return Catch::Matchers::Message(
        "truefold::reduce_1d: the " + role +
        " lies on device 0, but the call runs on device 1, which has no peer access to it");
  };
  CHECK(tf::reduce_1d(second) == length);
  CHECK_THROWS_MATCHES(tf::reduce_1d(first), std::invalid_argument, refusal("input"));
  CHECK_THROWS_MATCHES(tf::reduce_1d(tf::CudaStream(), second, tf::DeviceArray(first.data())),
                       std::invalid_argument, refusal("output"));
#ifdef KOKKOS_ENABLE_CUDA
  CHECK_THROWS_MATCHES(tf::reduce_1d(tf::CudaStream(), Kokkos::View<double*>(first.data(), length)),
                       std::invalid_argument, refusal("input"));
#endif
  machine.has_peer_access = true;
  CHECK(tf::reduce_1d(first) == length);
  Kokkos::finalize();
}

TEST_CASE("A call allocates its output on the stream's card, which stays current", "[cards]") {
  start_kokkos();
  machine.has_two_cards = true;
  cudaSetDevice(1);
  const tf::DeviceArray<double> x = ones();
  CHECK(card_of(tf::reduce_axis(tf::CudaStream(), x, 0).data()) == 1);
#ifdef KOKKOS_ENABLE_CUDA
  {
    const auto sums =
        tf::reduce_axis(tf::CudaStream(), Kokkos::View<double**>(x.data(), 4, length / 4), 1);
    CHECK(card_of(sums.data()) == 1);
    CHECK(machine.current == 1);
    CHECK(tf::reduce_1d(tf::CudaStream(), sums) == length);
  }
#endif
  CHECK(machine.current == 1);
  Kokkos::finalize();
}

TEST_CASE("Where the host cannot share managed memory, a blocking call waits for its stream",
          "[cards]") {
  machine.shares_managed_memory = false;
  start_kokkos();
  const tf::DeviceArray<double> x = ones();
  int early_returns = 0;
  for (int round = 0; round < 1000; ++round) {
    early_returns += tf::reduce_1d(x) == length && cudaStreamQuery(nullptr) == cudaSuccess ? 0 : 1;
  }
  CHECK(early_returns == 0);
  Kokkos::finalize();
}

TEST_CASE("A reset of the device leaves no dead handle to be used or freed", "[cards]") {
#ifdef KOKKOS_ENABLE_CUDA
  SKIP("a Kokkos with CUDA does not survive a reset");
#endif
  start_kokkos();
  for (int round = 0; round < 2; ++round) {
    CHECK(tf::reduce_1d(ones()) == length);
    REQUIRE(cudaDeviceReset() == cudaSuccess);
  }
  // These may have the addresses that the scratch had.
  const std::array later{ones(), ones(), ones(), ones()};
  Kokkos::finalize();
  for (const tf::DeviceArray<double>& array : later) {
    CHECK(cudaFree(array.data()) == cudaSuccess);
  }
}

TEST_CASE("An exit handler may end Kokkos after a call of the fallback", "[cards]") {
#ifdef KOKKOS_ENABLE_CUDA
  start_kokkos();
  std::atexit(Kokkos::finalize);
  CHECK(tf::reduce_1d(Kokkos::Cuda(), ones(), tf::Sum{}, tf::strategy::Fallback{}) == length);
#else
  SKIP("this Kokkos has no CUDA backend");
#endif
}

TEST_CASE("The plan of an exact sum names the first kernel that runs", "[cards]") {
  start_kokkos();
  static std::string first_kernel;
  Kokkos::Tools::Experimental::set_begin_parallel_reduce_callback(
      [](const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
        first_kernel =
            first_kernel.empty()
                ? std::string(label).substr(std::string_view("truefold::reduce_1d::").size())
                : first_kernel;
      });
  void* memory = nullptr;
  constexpr std::int64_t bytes = std::int64_t{1} << 30;
  REQUIRE(cudaMalloc(&memory, bytes) == cudaSuccess);
  REQUIRE(cudaMemset(memory, 0, bytes) == cudaSuccess);
  const auto check = [](const auto& x) {
    first_kernel.clear();
    CHECK(tf::reduce_1d(x, tf::ExactSum{}) == 0);
    CHECK_THAT(tf::plan_1d(tf::CudaStream(), x, tf::ExactSum{}),
               Catch::Matchers::StartsWith("CUDA " + first_kernel + " kernel"));
  };
  for (const std::int64_t used : {bytes, bytes >> 10}) {
    check(tf::DeviceArray(static_cast<float*>(memory), used / 4));
    check(tf::DeviceArray(static_cast<double*>(memory), used / 8));
  }
  Kokkos::Tools::Experimental::set_begin_parallel_reduce_callback(nullptr);
  Kokkos::finalize();
}
