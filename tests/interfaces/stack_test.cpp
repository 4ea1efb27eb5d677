// How much of a thread's stack a host call takes.
#include <harness/places.hpp>

#include <truefold/truefold.h>

#include <pthread.h>

#include <algorithm>

using namespace tests;

namespace {

constexpr std::int64_t allowed_bytes = std::int64_t{48} << 10;

/// Runs the work on a stack that is filled with a pattern, and finds how much of that has gone.
std::int64_t stack_bytes_of(std::function<void()> work) {
  constexpr std::byte pattern{0x5a};
  const Buffer stack(Memory::host, std::int64_t{2} << 20);
  stack.fill(pattern);
  struct Start {
    std::function<void()> work;
    const std::byte* frame;
  } start{std::move(work), nullptr};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstack(&attributes, stack.data(), stack.bytes()) == 0);
  pthread_t thread{};
  const auto body = [](void* argument) -> void* {
    auto& own = *static_cast<Start*>(argument);
    own.frame = static_cast<const std::byte*>(__builtin_frame_address(0));
    own.work();
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, body, &start) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return start.frame - std::find_if(stack.data(), stack.data() + stack.bytes(),
                                    [](std::byte byte) { return byte != pattern; });
}

void require_plain_stack() {
#if defined(__SANITIZE_ADDRESS__)
  SKIP("AddressSanitizer pads every frame");
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
  SKIP("AddressSanitizer pads every frame");
#endif
#endif
  require_kokkos();
  REQUIRE(stack_bytes_of([] {
            volatile char large[2 * allowed_bytes];
            for (volatile char& byte : large) {
              byte = 1;
            }
          }) > allowed_bytes);
}

/// One for each kernel, with deep trees of joins.
std::vector<Problem> shapes_of(Type type, Op op) {
  return {make_problem(type, op, row_major({100003}), {0}),
          make_problem(type, op, {{20011, 2}, {3, 1}}, {0, 1}),
          make_problem(type, op, row_major({40, 300}), {1}),
          make_problem(type, op, row_major({700, 9}), {1}),
          make_problem(type, op, row_major({700, 3}), {1}),
          make_problem(type, op, row_major({10000, 3}), {0}),
          make_problem(type, op, {{20011, 2}, {5, 2}}, {0})};
}

} // namespace

TEST_CASE("No built-in operator needs over 48 KB of a thread's stack", "[stack]") {
  require_plain_stack();
  const Engine& engine = Host::engine();
  for (const auto& [kind, maker] : engine.makers) {
    for (const Problem& problem : shapes_of(kind.first, kind.second)) {
      const Elements input = random_input(problem, Data::uniform, 1);
      const Elements output(Memory::host, problem.result(), problem.output);
      const Call call = engine.prepare(problem);
      INFO(to_text(problem));
      CHECK(stack_bytes_of([&] { call(input.origin(), output.origin()); }) <= allowed_bytes);
    }
  }
}

TEST_CASE("The widest exact sum, masked, stays within 48 KB of a thread's stack", "[stack]") {
  require_plain_stack();
  for (const Problem& shape : shapes_of(Type::f64, Op::sum)) {
    const Field<Host, Kokkos::complex<double>> z(shape.input, whole_numbers(1, -9, 9));
    const Field<Host, bool> mask(shape.input, whole_numbers(2, 0, 1));
    INFO(to_text(shape));
    CHECK(stack_bytes_of([&] {
            tf::reduce_axis(tf::masked(tf::products(z.array(), z.array()), mask.array()),
                            shape.axes, tf::ExactSum{});
          }) <= allowed_bytes);
  }
}

#ifdef HAS_C_INTERFACE
TEST_CASE("A masked call from C stays within 48 KB of a thread's stack", "[stack]") {
  require_plain_stack();
  for (const truefold_operator op : {TRUEFOLD_VARIANCE, TRUEFOLD_EXACT_MEAN}) {
    for (const Problem& shape : shapes_of(Type::f64, Op::sum)) {
      const auto array_of = [](const Elements& elements, truefold_type type, const Layout& layout) {
        return truefold_host_array(elements.origin(), type, static_cast<int>(layout.extents.size()),
                                   layout.extents.data(), layout.strides.data());
      };
      const Elements input = random_input(shape, Data::uniform, 1);
      const Elements output(Memory::host, Type::f64, shape.output);
      const truefold_array mask = array_of(input, TRUEFOLD_BOOL, shape.input);
      const truefold_options options{.mask = &mask};
      const std::vector<int> axes(shape.axes.begin(), shape.axes.end());
      truefold_status status = TRUEFOLD_FAILURE;
      INFO(to_text(shape));
      CHECK(stack_bytes_of([&] {
              status = truefold_reduce_axis(op, array_of(input, TRUEFOLD_DOUBLE, shape.input),
                                            array_of(output, TRUEFOLD_DOUBLE, shape.output),
                                            static_cast<int>(axes.size()), axes.data(), &options);
            }) <= allowed_bytes);
      CHECK(status == TRUEFOLD_SUCCESS);
    }
  }
}
#endif
