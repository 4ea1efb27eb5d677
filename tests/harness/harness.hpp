// Runs a Problem on an engine. A test that is a template over ENGINES runs on each backend.
#pragma once

#include <support/engine.hpp>
#include <support/generators.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>

#define CHECK_REFUSED(call, message)                                                               \
  CHECK_THROWS_MATCHES(call, std::invalid_argument, Catch::Matchers::Message(message))

namespace tests {

using namespace support;

/// Intel's compiler has `main` flush subnormals, which would spoil the tests' own data. So a run
/// begins with this, unless its program sets `keeps_flushing`.
void stop_flushing();
inline bool keeps_flushing = false;

/// Starts Kokkos, or skips the test if it cannot start.
void require_kokkos();
/// Skips the test unless there is a GPU.
void require_gpu();
/// Skips the test unless this build and this machine can run the engine.
const Engine& require_engine(Memory memory, std::string_view name);

struct Host {
  static const Engine& engine() { return require_engine(Memory::host, "truefold"); }
};
struct Gpu {
  static const Engine& engine() { return require_engine(Memory::gpu, "truefold"); }
};
/// The Kokkos backend beside the CUDA kernels.
struct FallbackOnGpu {
  static const Engine& engine() { return require_engine(Memory::gpu, "fallback"); }
};
#define ENGINES Host, Gpu, FallbackOnGpu

/// An array that ends where its allocation ends, so that a sanitizer sees a read past it.
struct Elements {
  /// The array starts `misalignment` elements after an aligned address.
  Elements(Memory memory, Type type, const Layout& layout, std::int64_t misalignment = 0);

  Buffer buffer;
  std::int64_t origin_bytes;

  /// The element at index zero.
  std::byte* origin() const { return buffer.data() + origin_bytes; }
  Elements in(Memory memory) const;
};

Elements random_input(const Problem& problem, Data data, std::uint64_t seed,
                      std::int64_t misalignment = 0);
/// Every output gets these values, in row-major order over the reduced axes.
Elements repeated_input(const Problem& problem, const std::vector<Number>& values);

/// Returns the output, on the host. Fails the test if anything beside the output was written.
Elements run(const Engine& engine, const Problem& problem, const Elements& input);
Elements run(const Call& call, Memory memory, const Problem& problem, const Elements& input);
/// In row-major order.
std::vector<Number> values_of(const Problem& problem, const Elements& output);
void check_against_reference(const Engine& engine, const Problem& problem, const Elements& input);

/// Layouts that send a reduction of `rows * columns` elements to each kind of kernel.
std::vector<Problem> along_every_axis(Type type, Op op, std::int64_t rows, std::int64_t columns);
/// Those at a short, a middling and a long length, and some random ones. Only their shapes matter.
std::vector<Problem> varied_shapes(std::uint64_t seed);

/// For each output, `result_of` the row-major positions of its elements, in their order.
template <class ResultOf> auto naively(const Problem& shape, const ResultOf& result_of) {
  const Problem numbered =
      make_problem(shape.type, shape.op, row_major(shape.input.extents), shape.axes);
  const Layout kept = numbered.kept();
  const Layout along = numbered.reduced();
  Integers members(along.size());
  std::vector<decltype(result_of(members))> results(kept.size());
  for (std::int64_t output = 0; output < kept.size(); ++output) {
    for (std::int64_t index = 0, start = kept.offset(output); index < std::ssize(members);
         ++index) {
      members[index] = start + along.offset(index);
    }
    results[output] = result_of(members);
  }
  return results;
}

} // namespace tests
