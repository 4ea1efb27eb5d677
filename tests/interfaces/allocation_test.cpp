// This file stands in front of operator new and of CUDA's allocating and waiting calls, and counts
// what a thread asks of them.
#include <harness/harness.hpp>
#include <harness/random_problems.hpp>

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdlib>
#include <new>

using namespace tests;

namespace {

thread_local int requests = 0;

template <class... Arguments> cudaError_t counted(const char* name, Arguments... arguments) {
  ++requests;
  return reinterpret_cast<cudaError_t (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

template <class Work> int requests_of(const Work& work) {
  const int before = requests;
  work();
  return requests - before;
}

} // namespace

// Not inlined, or g++ would see free() meet the result of a `new`.
__attribute__((noinline)) void* operator new(std::size_t bytes) {
  ++requests;
  if (void* const memory = std::malloc(bytes > 0 ? bytes : 1)) {
    return memory;
  }
  throw std::bad_alloc();
}
__attribute__((noinline)) void operator delete(void* memory) noexcept { std::free(memory); }
__attribute__((noinline)) void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return counted(__func__, memory, bytes);
}
cudaError_t cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t stream) {
  return counted(__func__, memory, bytes, stream);
}
cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned flags) {
  return counted(__func__, memory, bytes, flags);
}
cudaError_t cudaFree(void* memory) { return counted(__func__, memory); }
cudaError_t cudaDeviceSynchronize() { return counted(__func__); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return counted(__func__, stream); }

TEST_CASE("After a stream's first call, none into an output allocates or waits",
          "[streams][allocations]") {
  const Engine& engine = Gpu::engine();
  REQUIRE(requests_of([] { const Buffer buffer(Memory::gpu, 8); }) >= 2);
  REQUIRE(requests_of([] { wait(Memory::gpu); }) == 1);
  const Problem first = make_problem(Type::f32, Op::sum, row_major({1}), {0});
  run(engine, first, random_input(first, Data::uniform, 1));

  for (const Op op : {Op::sum, Op::argmax, Op::variance, Op::exact_sum}) {
    for (const Problem& shape : varied_shapes(3)) {
      const Problem problem = make_problem(Type::f64, op, shape.input, shape.axes);
      const Elements input = random_input(problem, Data::uniform, 2).in(Memory::gpu);
      const Elements output(Memory::gpu, problem.result(), problem.output);
      const Call call = engine.prepare(problem);
      INFO(to_text(problem));
      CHECK(requests_of([&] { call(input.origin(), output.origin()); }) == 0);
      wait(Memory::gpu);
    }
  }
  for (const Kind kind :
       {Kind::fused, Kind::dot, Kind::exact_dot, Kind::masked_sum, Kind::segments, Kind::by_key}) {
    const CompositeCase composite(kind, Type::f32, 1 << 18, Lengths::power_law, 64);
    const Buffer input = composite.input().in(Memory::gpu);
    const Buffer output(Memory::gpu, composite.form().output_bytes());
    const Call call = engine.composite(composite.form());
    INFO(name_of(kind));
    CHECK(requests_of([&] { call(input.data(), output.data()); }) == 0);
    wait(Memory::gpu);
  }
}
