#include "harness.hpp"

#include "random_problems.hpp"

#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>

#include <algorithm>
#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tests {
namespace {

constexpr std::byte poison{0xa5};
std::optional<Runtime> runtime;

struct AroundTheRun : Catch::EventListenerBase {
  using EventListenerBase::EventListenerBase;
  void testRunStarting(const Catch::TestRunInfo& /*info*/) override {
    if (!keeps_flushing) {
      stop_flushing();
    }
  }
  void testRunEnded(const Catch::TestRunStats& /*stats*/) override { runtime.reset(); }
};
CATCH_REGISTER_LISTENER(AroundTheRun)

void skip_for(const std::string& obstacle) {
  if (!obstacle.empty()) {
    SKIP(obstacle);
  }
}

} // namespace

void stop_flushing() {
  std::fesetenv(FE_DFL_ENV);
#ifdef __x86_64__
  // The function of that name in Intel's library leaves the flushing on.
  _mm_setcsr(_MM_MASK_MASK);
#endif
}

void require_kokkos() {
  skip_for(Runtime::obstacle());
  if (!runtime) {
    runtime.emplace();
  }
}

void require_gpu() {
  skip_for(gpu_obstacle());
  require_kokkos();
}

const Engine& require_engine(Memory memory, std::string_view name) {
  memory == Memory::gpu ? require_gpu() : require_kokkos();
  const Engine* engine = find_engine(memory, name);
  if (engine == nullptr && memory == Memory::gpu && name != "truefold" &&
      (name == "fallback" || find_engine(memory, "cub") == nullptr)) {
    SKIP("this needs BACKEND=CUDA" << (name == "fallback" ? ", and a Kokkos with CUDA" : ""));
  }
  REQUIRE(engine != nullptr);
  return *engine;
}

Elements::Elements(Memory memory, Type type, const Layout& layout, std::int64_t misalignment)
    : buffer(memory,
             (misalignment + layout.last_offset() - layout.first_offset() + 1) * size_of(type)),
      origin_bytes((misalignment - layout.first_offset()) * size_of(type)) {}

Elements Elements::in(Memory memory) const {
  Elements copy = *this;
  copy.buffer = buffer.in(memory);
  return copy;
}

Elements random_input(const Problem& problem, Data data, std::uint64_t seed,
                      std::int64_t misalignment) {
  Elements input(Memory::host, problem.type, problem.input, misalignment);
  generate(data, problem.type, seed, input.buffer.data(),
           input.buffer.bytes() / size_of(problem.type));
  return input;
}

Elements repeated_input(const Problem& problem, const std::vector<Number>& values) {
  Elements input = random_input(problem, Data::uniform, 0);
  const Layout kept = problem.kept();
  const Layout reduced = problem.reduced();
  REQUIRE(reduced.size() == std::ssize(values));
  for (std::int64_t position = 0; position < reduced.size(); ++position) {
    const std::int64_t offset = reduced.offset(position);
    for (std::int64_t output = 0; output < kept.size(); ++output) {
      write(problem.type, input.origin(), kept.offset(output) + offset, values[position]);
    }
  }
  return input;
}

Elements run(const Engine& engine, const Problem& problem, const Elements& input) {
  return run(engine.prepare(problem), engine.memory, problem, input);
}

Elements run(const Call& call, Memory memory, const Problem& problem, const Elements& input) {
  constexpr std::int64_t guard = 8;
  const std::int64_t size = size_of(problem.result());
  Elements output(Memory::host, problem.result(), problem.output, guard);
  output.buffer =
      Buffer(problem.to_host ? Memory::host : memory, output.buffer.bytes() + guard * size);
  output.buffer.fill(poison);
  const Elements staged = input.in(memory);
  call(staged.origin(), output.origin());
  wait(memory);
  output = output.in(Memory::host);

  std::vector<std::byte> rest(output.buffer.data(), output.buffer.data() + output.buffer.bytes());
  for (std::int64_t position = 0, count = problem.output.size(); position < count; ++position) {
    std::fill_n(rest.begin() + output.origin_bytes + problem.output.offset(position) * size, size,
                poison);
  }
  const auto bytes_written_elsewhere = std::ssize(rest) - std::ranges::count(rest, poison);
  REQUIRE(bytes_written_elsewhere == 0);
  return output;
}

std::vector<Number> values_of(const Problem& problem, const Elements& output) {
  std::vector<Number> values(problem.output.size());
  for (std::int64_t position = 0; position < std::ssize(values); ++position) {
    values[position] = read(problem.result(), output.origin(), problem.output.offset(position));
  }
  return values;
}

void check_against_reference(const Engine& engine, const Problem& problem, const Elements& input) {
  INFO(engine.name << ": " << to_text(problem) << ", from byte " << input.origin_bytes);
  const Elements output = run(engine, problem, input);
  CHECK(first_mismatch(problem, reference(problem, input.origin()), output.origin(),
                       engine.accuracy) == "");
}

std::vector<Problem> along_every_axis(Type type, Op op, std::int64_t rows, std::int64_t columns) {
  const std::int64_t length = rows * columns;
  const auto over = [&](const Layout& layout, const Integers& axes) {
    return make_problem(type, op, layout, axes);
  };
  Problem blocking = over(row_major({length}), {0});
  blocking.to_host = true;
  return {blocking,
          over(row_major({length}), {0}),
          over({{length}, {3}}, {0}),
          over({{length}, {-1}}, {0}),
          over(column_major({rows, columns}), {0, 1}),
          over(row_major({19, length}), {1}),
          over({{3, length}, {length + 5, 1}}, {1}),
          over(row_major({length, 3}), {0}),
          over(row_major({length, 16}), {0}),
          over(row_major({length, 37}), {0}),
          over(row_major({3, length, 4}), {1}),
          over(row_major({rows, 5, columns}), {0, 2})};
}

std::vector<Problem> varied_shapes(std::uint64_t seed) {
  std::vector<Problem> shapes;
  for (const auto& [rows, columns] : {std::pair(1, 3), {4, 7}, {9, 11}, {70, 131}}) {
    std::ranges::copy(along_every_axis(Type::f32, Op::sum, rows, columns),
                      std::back_inserter(shapes));
  }
  RandomProblems random(seed);
  for (int round = 0; round < 40; ++round) {
    shapes.push_back(random.next(Type::f32, Op::sum, 1 << 14));
  }
  return shapes;
}

} // namespace tests
