// Each CUDA kernel family and each classic strategy, against the reference and against CUB.
#include <harness/harness.hpp>
#include <harness/random_problems.hpp>

#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

using namespace tests;

namespace {

/// CUB reduces only rows, so it gets a copy in which each output's elements are one.
void check_against_cub(const Engine& engine, const Problem& problem, const Elements& input) {
  const Engine& cub = require_engine(Memory::gpu, "cub");
  const Layout kept = problem.kept();
  const Layout reduced = problem.reduced();
  // An i8 is an i32 to CUB, for which fewer types are built.
  const Type type = problem.type == Type::i8 ? Type::i32 : problem.type;
  const Problem rows =
      make_problem(type, problem.op, row_major({kept.size(), reduced.size()}), {1});
  const Elements copy(Memory::host, type, rows.input);
  for (std::int64_t index = 0, length = reduced.size(), count = rows.input.size(); index < count;
       ++index) {
    write(type, copy.origin(), index,
          read(problem.type, input.origin(),
               kept.offset(index / length) + reduced.offset(index % length)));
  }

  std::vector<Expected> expected = reference(rows, copy.origin());
  const std::vector<Number> from_cub = values_of(rows, run(cub, rows, copy));
  for (std::size_t output = 0; output < expected.size(); ++output) {
    expected[output].value = from_cub[output];
  }
  INFO(engine.name << " against CUB: " << to_text(problem));
  CHECK(first_mismatch(problem, expected, run(engine, problem, input).origin(), Accuracy::loose) ==
        "");
}

void check_against_both(const Engine& engine, const Problem& problem) {
  const Elements input =
      random_input(problem, problem.op == Op::prod ? Data::signs : Data::uniform, 5);
  check_against_reference(engine, problem, input);
  if (problem.input.size() > 0) {
    check_against_cub(engine, problem, input);
  }
}

/// Only their builds have CUB.
const Engine& cuda_kernels() {
  require_engine(Memory::gpu, "cub");
  return Gpu::engine();
}

struct Family {
  const char* kernel;
  Layout layout;
  Integers axes;
};

} // namespace

TEST_CASE("Each kernel family agrees with CUB and with the reference", "[kernels]") {
  const Engine& engine = cuda_kernels();
  const std::vector<Family> families{{"flat", row_major({1001}), {0}},
                                     {"flat", row_major({500009}), {0}},
                                     {"tiny", row_major({30011, 3}), {1}},
                                     {"tiny", row_major({4, 50021}), {0}},
                                     {"tiles", row_major({1009, 51}), {1}},
                                     {"tiles", row_major({301, 16, 6}), {1}},
                                     {"rows", {{1009, 100}, {103, 1}}, {1}},
                                     {"rows", row_major({3, 100003}), {1}},
                                     {"wide columns", row_major({20011, 16}), {0}},
                                     {"wide columns", row_major({5, 100, 512}), {1}},
                                     {"periodic", row_major({2003, 181}), {0}},
                                     {"periodic", row_major({100003, 3}), {0}},
                                     {"columns", row_major({203, 1811}), {0}},
                                     {"columns", row_major({5, 50021}), {0}},
                                     {"strided", {{100003, 3}, {5, 1}}, {0}},
                                     {"runs", row_major({7, 20011, 6}), {0, 2}},
                                     {"columns", row_major({2003, 61, 6}), {0, 2}},
                                     {"columns", row_major({2003, 61, 2}), {0, 2}},
                                     {"columns", row_major({20011, 10, 3}), {0, 2}}};
  for (const Family& family : families) {
    for (const Type type : {Type::i32, Type::f32, Type::f64}) {
      for (const Op op : all_ops) {
        const Problem problem = make_problem(type, op, family.layout, family.axes);
        if (op == Op::exact_sum ||
            !require_engine(Memory::gpu, "cub").makers.contains({type, op})) {
          continue;
        }
        const Buffer aligned(Memory::gpu, 1);
        CHECK_THAT(plan_of(Memory::gpu, problem, aligned.data()),
                   Catch::Matchers::StartsWith("CUDA " + std::string(family.kernel) + " kernel"));
        check_against_both(engine, problem);
      }
    }
  }
}

TEST_CASE("The kernels that take bytes in words are right at every alignment", "[kernels]") {
  const Engine& engine = cuda_kernels();
  const std::vector<Family> families{
      {"shifted", row_major({203, 1811}), {0}},  {"shifted", row_major({33, 50021}), {0}},
      {"shifted", row_major({3, 41, 601}), {1}}, {"shifted", {{5003, 37}, {42, 1}}, {0}},
      {"shifted", {{70, 33}, {-35, 1}}, {0}},    {"tiles", row_major({2003, 31}), {1}},
      {"tiles", row_major({1009, 24}), {1}},     {"tiles", row_major({101, 501}), {1}}};
  const auto [type, op] = GENERATE(std::pair(Type::i8, Op::sum), std::pair(Type::u8, Op::sum),
                                   std::pair(Type::i8, Op::min), std::pair(Type::u8, Op::argmax));
  for (const Family& family : families) {
    const Problem problem = make_problem(type, op, family.layout, family.axes);
    const Buffer aligned(Memory::gpu, 1);
    CHECK_THAT(plan_of(Memory::gpu, problem, aligned.data()),
               Catch::Matchers::StartsWith("CUDA " + std::string(family.kernel) + " kernel"));
    for (std::int64_t misalignment = 0; misalignment < 4; ++misalignment) {
      check_against_reference(engine, problem,
                              random_input(problem, Data::uniform, 7, misalignment));
    }
  }
}

TEST_CASE("Tiny runs and narrow columns in a halo are right for every element size", "[kernels]") {
  const Engine& engine = Gpu::engine();
  const Type type = GENERATE(Type::i8, Type::f16, Type::f32, Type::f64);
  for (const std::int64_t outputs : {2, 5, 13, 31}) {
    std::vector<Problem> problems{make_problem(
        type, Op::sum, {{101, 203, outputs}, {205 * (outputs + 2), outputs + 2, 1}}, {0, 1})};
    for (const std::int64_t run : {2, 7, 16, 17}) {
      problems.push_back(make_problem(type, Op::sum, row_major({3001, outputs, run}), {0, 2}));
    }
    for (const Problem& problem : problems) {
      check_against_reference(engine, problem, random_input(problem, Data::uniform, 8));
    }
  }
}

TEST_CASE("Many results reach their places in an output of the other layout", "[kernels]") {
  const Engine& engine = Gpu::engine();
  const Op op = GENERATE(Op::sum, Op::argmax, Op::variance, Op::exact_sum);
  const std::vector<std::pair<Layout, Integers>> shapes{
      {column_major({701, 809, 2}), {2}},    {column_major({5, 704, 768}), {0}},
      {column_major({12, 701, 809}), {0}},   {column_major({801, 7, 809}), {1}},
      {column_major({20011, 6, 9, 3}), {1}}, {{{83, 3, 79, 97}, {1, 85, -255, -20400}}, {1}}};
  for (const auto& [layout, axes] : shapes) {
    const Problem problem = make_problem(Type::f32, op, layout, axes);
    const Data data = op == Op::exact_sum ? Data::wide : Data::uniform;
    check_against_reference(engine, problem, random_input(problem, data, 7));
  }
}

TEST_CASE("Each whole-array strategy agrees with CUB and with the reference at every size",
          "[kernels]") {
  const Engine& engine =
      require_engine(Memory::gpu, GENERATE("atomic_add", "block_trees", "one_block", "one_warp",
                                           "one_block_shuffle"));
  for (const auto& [kind, maker] : engine.makers) {
    for (const std::int64_t length : {0, 1, 2, 31, 32, 33, 255, 256, 257, 1000, 100003}) {
      Problem problem = make_problem(kind.first, kind.second, row_major({length}), {0});
      problem.to_host = length % 2 == 0;
      check_against_both(engine, problem);
    }
    check_against_both(engine,
                       make_problem(kind.first, kind.second, {{45, 37}, {2, -101}}, {0, 1}));
  }
}

TEST_CASE("Each axis strategy agrees with CUB and with the reference at every size", "[kernels]") {
  const Engine& engine = require_engine(
      Memory::gpu, GENERATE("transposed_columns", "uncoalesced_columns", "plain_division"));
  RandomProblems random(4);
  for (const auto& [kind, maker] : engine.makers) {
    for (const std::int64_t h : {0, 1, 31, 32, 33, 1000}) {
      for (const std::int64_t l : {1, 31, 32, 33, 181}) {
        check_against_both(engine, make_problem(kind.first, kind.second, row_major({h, l}), {0}));
      }
    }
    for (int round = 0; round < 10; ++round) {
      check_against_both(engine, random.next(kind.first, kind.second, 1 << 14));
    }
  }
}

TEST_CASE("The strategy that finishes on the host takes more elements than it has threads",
          "[kernels][large]") {
  const Engine& engine = require_engine(Memory::gpu, "block_trees");
  const Problem problem = make_problem(Type::i32, Op::sum, row_major({(1 << 26) + 1}), {0});
  check_against_reference(engine, problem, random_input(problem, Data::uniform, 6));
}
