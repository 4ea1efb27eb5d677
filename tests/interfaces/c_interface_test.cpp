// The C interface, on host and device pointers.
#include <harness/harness.hpp>
#include <harness/random_problems.hpp>

#include <truefold/truefold.h>

#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <cmath>
#include <complex>

using namespace tests;

namespace {

/// In the order of support::Op.
constexpr std::array<truefold_operator, all_ops.size()> operators{
    TRUEFOLD_SUM,       TRUEFOLD_PROD,      TRUEFOLD_MIN,           TRUEFOLD_MAX,
    TRUEFOLD_ARGMIN,    TRUEFOLD_ARGMAX,    TRUEFOLD_MEAN,          TRUEFOLD_VARIANCE,
    TRUEFOLD_STDDEV,    TRUEFOLD_NORM1,     TRUEFOLD_NORM2,         TRUEFOLD_NORMINF,
    TRUEFOLD_LOGSUMEXP, TRUEFOLD_EXACT_SUM, TRUEFOLD_COUNT_NONZERO, TRUEFOLD_ANY,
    TRUEFOLD_ALL,       TRUEFOLD_BIT_AND,   TRUEFOLD_BIT_OR,        TRUEFOLD_BIT_XOR};

const std::map<Type, truefold_type> types{{Type::f32, TRUEFOLD_FLOAT},
                                          {Type::f64, TRUEFOLD_DOUBLE},
                                          {Type::i32, TRUEFOLD_INT32},
                                          {Type::i64, TRUEFOLD_INT64},
                                          {Type::boolean, TRUEFOLD_BOOL}};

bool takes(Op op, Type type) {
  if (type == Type::boolean) {
    return op >= Op::count_nonzero && op <= Op::all;
  }
  // The reference has no exact sum of integers.
  return is_floating(type) ? op < Op::bit_and : op != Op::exact_sum;
}

truefold_array array_of(Memory memory, const void* data, truefold_type type, const Layout& layout) {
  return (memory == Memory::host ? truefold_host_array : truefold_device_array)(
      data, type, static_cast<int>(layout.extents.size()), layout.extents.data(),
      layout.strides.data());
}

truefold_options options_in(Memory memory, const truefold_array* mask = nullptr) {
  return {.mask = mask, .stream = memory == Memory::gpu ? gpu_queue() : nullptr};
}

/// With `problem.to_host`, the output is on the host whatever its rank.
Elements run_in_c(Memory memory, const Problem& problem, const Elements& input,
                  const truefold_array* mask = nullptr) {
  const Call call = [&](const void* from, void* to) {
    const truefold_operator op = operators.at(static_cast<std::size_t>(problem.op));
    const truefold_array x = array_of(memory, from, types.at(problem.type), problem.input);
    const truefold_array out = array_of(problem.to_host ? Memory::host : memory, to,
                                        types.at(problem.result()), problem.output);
    const truefold_options options = options_in(memory, mask);
    const std::vector<int> axes(problem.axes.begin(), problem.axes.end());
    const truefold_status status =
        out.rank == 0 ? truefold_reduce_1d(op, x, out, &options)
                      : truefold_reduce_axis(op, x, out, static_cast<int>(axes.size()), axes.data(),
                                             &options);
    INFO(truefold_error_message());
    REQUIRE(status == TRUEFOLD_SUCCESS);
  };
  return run(call, memory, problem, input);
}

/// Each output's unmasked elements, as a vector of their own.
std::vector<Expected> masked_reference(const Problem& problem, const Elements& input,
                                       const Layout& mask_layout, const Elements& mask) {
  return naively(problem, [&](const Integers& members) {
    const Elements kept(Memory::host, problem.type, row_major({std::ssize(members)}));
    Integers places;
    for (std::int64_t place = 0; place < std::ssize(members); ++place) {
      if (read(Type::u8, mask.origin(), mask_layout.offset(members[place])) != 0) {
        write(problem.type, kept.origin(), std::ssize(places),
              read(problem.type, input.origin(), problem.input.offset(members[place])));
        places.push_back(place);
      }
    }
    Expected expected =
        reference(make_problem(problem.type, problem.op, row_major({std::ssize(places)}), {0}),
                  kept.origin())[0];
    if ((problem.op == Op::argmin || problem.op == Op::argmax) && !places.empty()) {
      expected.value = places.at(static_cast<std::size_t>(expected.value));
    }
    return expected;
  });
}

void check_problem(Memory memory, Problem problem, RandomProblems& random) {
  constexpr std::array kinds{Data::uniform, Data::few_values, Data::special};
  // The reference does not round these integers to double.
  const bool is_tame =
      (problem.op == Op::logsumexp || problem.op == Op::norminf) && !is_floating(problem.type);
  const Data data = problem.op == Op::prod ? Data::factors
                    : is_tame              ? Data::few_values
                                           : kinds.at(random.between(0, 2));
  problem.to_host = random.one_in(3);
  const Elements input =
      random_input(problem, data, random.between(0, 1 << 30), random.between(0, 3));
  INFO(to_text(problem));
  CHECK(first_mismatch(problem, reference(problem, input.origin()),
                       run_in_c(memory, problem, input).origin(), Accuracy::documented) == "");

  const Layout layout = (random.one_in(4) ? column_major : row_major)(problem.input.extents);
  const Elements mask(Memory::host, Type::u8, layout);
  const std::int64_t rarity = std::array{2, 2, 50, 1 << 30}.at(random.between(0, 3));
  for (std::int64_t i = 0; i < layout.size(); ++i) {
    write(Type::u8, mask.origin(), i, random.one_in(rarity) ? 0 : random.between(1, 255));
  }
  const Elements staged = mask.in(memory);
  const truefold_array array = array_of(memory, staged.origin(), TRUEFOLD_BOOL, layout);
  CHECK(first_mismatch(problem, masked_reference(problem, input, layout, mask),
                       run_in_c(memory, problem, input, &array).origin(),
                       Accuracy::documented) == "");
}

template <class T> Buffer buffer_of(Memory memory, const std::vector<T>& values) {
  const Buffer buffer(memory, std::ssize(values) * std::int64_t{sizeof(T)});
  copy_bytes(memory, buffer.data(), values.data(), buffer.bytes());
  return buffer;
}

} // namespace

TEMPLATE_TEST_CASE("C gets every operator on random layouts, with and without a mask", "[c]", Host,
                   Gpu) {
  const Memory memory = TestType::engine().memory;
  RandomProblems random(21);
  for (const auto& [type, unused] : types) {
    for (const Op op : all_ops) {
      for (int round = 0; round < 8 && takes(op, type); ++round) {
        check_problem(memory, random.next(type, op, round % 2 == 0 ? 1 << 9 : 1 << 14), random);
      }
    }
  }
}

TEMPLATE_TEST_CASE("C gets the operators along each kind of axis", "[c]", Host, Gpu) {
  const Memory memory = TestType::engine().memory;
  RandomProblems random(22);
  for (const Op op : {Op::sum, Op::argmax, Op::variance, Op::norm2, Op::exact_sum}) {
    for (const Problem& problem : along_every_axis(Type::f64, op, 70, 131)) {
      check_problem(memory, problem, random);
    }
  }
}

TEST_CASE("C gets many results in an output of the other layout", "[c]") {
  const Memory memory = Gpu::engine().memory;
  RandomProblems random(23);
  // A GPU takes these in strips and a rest, with results of 1, 4 and 8 bytes.
  for (const Op op : {Op::any, Op::sum, Op::norm2, Op::argmax, Op::exact_sum}) {
    check_problem(memory, make_problem(Type::f32, op, column_major({701, 809, 2}), {2}), random);
  }
}

TEMPLATE_TEST_CASE("C counts, takes exact means and a ddof, and broadcasts a mask", "[c]", Host,
                   Gpu) {
  const Memory memory = TestType::engine().memory;
  const Buffer values = buffer_of<double>(memory, {1e100, 2, -1e100, 7, 1, 5, 3, 9});
  const Buffer flags = buffer_of<char>(memory, {1, 1, 1, 0});
  const truefold_array x = array_of(memory, values.data(), TRUEFOLD_DOUBLE, row_major({2, 4}));
  const truefold_array mask = array_of(memory, flags.data(), TRUEFOLD_BOOL, row_major({4}));
  truefold_options options = options_in(memory, &mask);

  std::int64_t count = 0;
  truefold_reduce_1d(TRUEFOLD_COUNT, x, array_of(Memory::host, &count, TRUEFOLD_INT64, {}),
                     &options);
  CHECK(count == 6);
  std::array<double, 2> rows{};
  const truefold_array out =
      array_of(Memory::host, rows.data(), TRUEFOLD_DOUBLE, row_major({2, 1}));
  const int last = -1;
  truefold_reduce_axis(TRUEFOLD_EXACT_MEAN, x, out, 1, &last, &options);
  CHECK(rows == std::array{2.0 / 3, 3.0});
  options.ddof = 1;
  truefold_reduce_axis(TRUEFOLD_VARIANCE, x, out, 1, &last, &options);
  CHECK(rows[1] == 4);
}

TEMPLATE_TEST_CASE("C sums complex numbers, and takes their norm", "[c]", Host, Gpu) {
  using Z = std::complex<float>;
  const Memory memory = TestType::engine().memory;
  const Buffer values = buffer_of<Z>(memory, {{1, 2}, {2, 4}, {9, 9}, {0, -6}, {8, 0}, {9, 9}});
  const Buffer flags = buffer_of<char>(memory, {1, 1, 0});
  const truefold_array x =
      array_of(memory, values.data(), TRUEFOLD_COMPLEX_FLOAT, row_major({2, 3}));
  const truefold_array mask = array_of(memory, flags.data(), TRUEFOLD_BOOL, row_major({3}));
  const truefold_options options = options_in(memory, &mask);
  const int last = -1;

  Z total;
  truefold_reduce_1d(TRUEFOLD_EXACT_SUM, x, array_of(Memory::host, &total, x.type, {}), &options);
  CHECK(total == Z{11, 0});
  std::array<Z, 2> means{};
  truefold_reduce_axis(TRUEFOLD_MEAN, x,
                       array_of(Memory::host, means.data(), x.type, row_major({2})), 1, &last,
                       &options);
  CHECK(means == std::array{Z{1.5, 3}, Z{4, -3}});
  for (const Layout& layout : {row_major({2}), row_major({2, 1})}) {
    std::array<float, 2> norms{};
    truefold_reduce_axis(TRUEFOLD_NORM2, x,
                         array_of(Memory::host, norms.data(), TRUEFOLD_FLOAT, layout), 1, &last,
                         &options);
    CHECK(norms == std::array{5.0F, 10.0F});
  }
}

TEST_CASE("A bad call from C gets a status and the cause, and writes nothing", "[c]") {
  require_kokkos();
  const std::array<double, 7> values{};
  std::array<double, 3> sums{7, 7, 7};
  const truefold_array x =
      array_of(Memory::host, values.data(), TRUEFOLD_DOUBLE, row_major({2, 3}));
  const truefold_array out = array_of(Memory::host, sums.data(), TRUEFOLD_DOUBLE, row_major({3}));
  const auto refused = [&](const char* cause, const auto& spoil) {
    struct {
      truefold_operator op;
      truefold_array x, out;
      int count, axis;
      truefold_options options;
    } call{TRUEFOLD_SUM, x, out, 1, 0, {}};
    spoil(call);
    CHECK(truefold_reduce_axis(call.op, call.x, call.out, call.count, &call.axis, &call.options) ==
          TRUEFOLD_INVALID_ARGUMENT);
    CHECK_THAT(truefold_error_message(), Catch::Matchers::ContainsSubstring(cause));
    CHECK(sums == std::array<double, 3>{7, 7, 7});
  };
  refused("truefold_reduce_axis: axis 2 is out of range", [](auto& call) { call.axis = 2; });
  refused("expected (2)", [](auto& call) { call.axis = 1; });
  refused("the number of axes is -1", [](auto& call) { call.count = -1; });
  refused("0 is not an operator", [](auto& call) { call.op = {}; });
  refused("0 is not an element type", [](auto& call) { call.x.type = {}; });
  refused("BitOr does not take double", [](auto& call) { call.op = TRUEFOLD_BIT_OR; });
  refused("holds double, but ArgMax of double gives int64",
          [](auto& call) { call.op = TRUEFOLD_ARGMAX; });
  refused("the input's rank is 9", [](auto& call) { call.x.rank = 9; });
  refused("negative", [](auto& call) { call.x.extents[0] = -2; });
  refused("its pointer is null", [](auto& call) { call.x.data = nullptr; });
  refused("multiple of 8 bytes",
          [](auto& call) { call.x.data = static_cast<char*>(call.x.data) + 4; });
  refused("shares elements", [](auto& call) { call.out.data = call.x.data; });
  refused("the output is on the device", [](auto& call) { call.out.memory = TRUEFOLD_DEVICE; });
  refused("Sum takes no ddof", [](auto& call) { call.options.ddof = 1; });
  refused("there is a stream", [](auto& call) { call.options.stream = &call; });
  const truefold_array z =
      array_of(Memory::host, values.data(), TRUEFOLD_COMPLEX_FLOAT, row_major({3}));
  const truefold_array whole =
      array_of(Memory::host, values.data(), TRUEFOLD_INT32, row_major({3}));
  refused("the mask holds complex", [&](auto& call) { call.options.mask = &z; });
  refused("the array of weights holds int32", [&](auto& call) { call.options.weights = &whole; });
  refused("shares elements", [&](auto& call) { call.options.weights = &out; });
  refused("Max takes no weights", [&](auto& call) {
    call.op = TRUEFOLD_MAX;
    call.options.weights = &x;
  });
  refused("int64 elements take no array of factors", [&](auto& call) {
    call.x.type = TRUEFOLD_INT64;
    call.options.factors = &x;
  });
  refused("would round the products", [&](auto& call) {
    call.op = TRUEFOLD_EXACT_MEAN;
    call.options.factors = &x;
  });
  refused("skip_nan and fill_value take real", [&](auto& call) {
    call.x.type = z.type;
    call.options.skip_nan = 1;
  });
  refused("holds float, but Sum of float gives double", [&](auto& call) {
    call.x.type = call.out.type = TRUEFOLD_FLOAT;
    call.options.weights = &x;
  });
  const truefold_array tall = array_of(Memory::host, values.data(), TRUEFOLD_BOOL, row_major({2}));
  refused("mask of shape (2) does not broadcast", [&](auto& call) { call.options.mask = &tall; });
}

TEST_CASE("C does not end a Kokkos that the program started", "[c]") {
  const Engine& engine = Host::engine();
  CHECK(truefold_initialize() == TRUEFOLD_SUCCESS);
  CHECK(truefold_finalize() == TRUEFOLD_SUCCESS);
  const Problem problem = make_problem(Type::f64, Op::sum, row_major({100}), {0});
  check_against_reference(engine, problem, random_input(problem, Data::uniform, 1));
}
