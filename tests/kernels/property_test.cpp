// Seeded random problems against the naive loop.
#include <harness/harness.hpp>
#include <harness/random_problems.hpp>

using namespace tests;

namespace {

void check_random(const Engine& engine, RandomProblems& random, Type type, Op op,
                  std::int64_t max_elements) {
  constexpr std::array kinds{Data::uniform, Data::few_values, Data::special};
  const Problem problem = random.next(type, op, max_elements);
  const Data data = op == Op::prod ? Data::factors : kinds.at(random.between(0, 2));
  const std::int64_t misalignment = random.one_in(2) ? 0 : random.between(1, 15);
  check_against_reference(engine, problem,
                          random_input(problem, data, random.between(0, 1 << 30), misalignment));
}

/// Each width of element, and each form that a state takes in the kernels.
constexpr std::array telling_pairs{
    std::pair(Type::i8, Op::sum),      std::pair(Type::u8, Op::sum),
    std::pair(Type::f16, Op::sum),     std::pair(Type::f32, Op::argmax),
    std::pair(Type::f64, Op::argmin),  std::pair(Type::f32, Op::variance),
    std::pair(Type::f64, Op::variance)};

/// Positions need ties.
Data telling_data(Op op) {
  return op == Op::argmax || op == Op::argmin ? Data::few_values : Data::uniform;
}

} // namespace

TEMPLATE_TEST_CASE("Every operator and type matches a naive loop on random layouts and axes",
                   "[property]", ENGINES) {
  const Engine& engine = TestType::engine();
  RandomProblems random(1);
  for (const Type type : all_types) {
    for (const Op op : all_ops) {
      for (int round = 0; round < 24 && is_built(type, op); ++round) {
        check_random(engine, random, type, op, round % 2 == 0 ? 1 << 10 : 1 << 16);
      }
    }
  }
}

TEMPLATE_TEST_CASE("Every operator matches a naive loop along each kind of axis", "[property]",
                   ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Op op : all_ops) {
    for (const Problem& problem :
         along_every_axis(op >= Op::bit_and ? Type::i32 : Type::f32, op, 23, 57)) {
      check_against_reference(
          engine, problem,
          random_input(problem, op == Op::prod ? Data::factors : Data::few_values, 8));
    }
  }
}

TEMPLATE_TEST_CASE("Arrays that fill the machine match a naive loop on random layouts and axes",
                   "[property][fills-card]", ENGINES) {
  const Engine& engine = TestType::engine();
  RandomProblems random(2);
  for (int round = 0; round < 150; ++round) {
    const Type type = all_types.at(random.between(0, all_types.size() - 1));
    const Op op = all_ops.at(random.between(0, all_ops.size() - 1));
    const Type built = op >= Op::bit_and ? Type::i32 : Type::f32;
    check_random(engine, random, is_built(type, op) ? type : built, op, 1 << 22);
  }
}

TEMPLATE_TEST_CASE("Every short length, width and misalignment is summed whole", "[property]",
                   ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Type type : {Type::i8, Type::i32}) {
    for (std::int64_t length = 1; length <= 70; ++length) {
      for (const Integers& extents :
           {Integers{1, length, 1}, {611, length, 1}, {41, length, 3}, {2, 67, length}}) {
        const Problem problem = make_problem(type, Op::sum, row_major(extents), {1});
        check_against_reference(
            engine, problem,
            random_input(problem, Data::uniform, length, length % 3 * (length % 16)));
      }
    }
  }
}

TEMPLATE_TEST_CASE("Every short run, gap and misalignment is reduced whole, and no gap is counted",
                   "[property]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const auto& [type, op] :
       {std::pair(Type::i8, Op::sum), {Type::f32, Op::argmax}, {Type::i64, Op::sum}}) {
    for (std::int64_t run = 2; run <= 37; ++run) {
      const std::int64_t pitch = run + 1 + run % 4;
      for (const Integers& axes : {Integers{0, 1, 2}, {0, 2}, {1, 2}}) {
        const Problem problem =
            make_problem(type, op, {{9, 21, run}, {23 * pitch, pitch, 1}}, axes);
        check_against_reference(engine, problem,
                                random_input(problem, Data::uniform, run, run * 7 % 16));
      }
    }
  }
}

TEMPLATE_TEST_CASE("Long, narrow columns keep their elements apart at every width and misalignment",
                   "[property]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const auto& [type, op] : telling_pairs) {
    for (const std::int64_t width : {2, 3, 4, 5, 6, 7, 8, 12, 17, 31, 32, 33, 101}) {
      for (const std::int64_t slabs : {1, 3}) {
        const Problem problem =
            make_problem(type, op, row_major({slabs, 40000 / width + slabs, width}), {1});
        check_against_reference(
            engine, problem, random_input(problem, telling_data(op), width, (width + slabs) % 9));
      }
    }
  }
}

TEMPLATE_TEST_CASE("Many short rows and small slabs keep their elements apart, padded or not",
                   "[property]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const auto& [type, op] : telling_pairs) {
    for (const std::int64_t length : {1, 2, 3, 4, 5, 8, 11, 31, 47, 48, 128, 129, 300}) {
      for (const std::int64_t inner : {1, 3}) {
        const std::int64_t slabs = 64 + 4100 / length;
        const std::int64_t pitch = length * inner + (length + inner) % 3;
        const Problem problem =
            make_problem(type, op, {{slabs, length, inner}, {pitch, inner, 1}}, {1});
        check_against_reference(engine, problem,
                                random_input(problem, telling_data(op), length, length % 4));
      }
    }
  }
}

TEMPLATE_TEST_CASE("The same call gives the same bits every time", "[property]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Type type : {Type::f32, Type::f64}) {
    for (const Problem& problem : along_every_axis(type, Op::sum, 300, 401)) {
      INFO(to_text(problem));
      const Elements input = random_input(problem, Data::uniform, 3).in(engine.memory);
      const std::vector<Number> first = values_of(problem, run(engine, problem, input));
      for (int round = 0; round < 5; ++round) {
        CHECK(values_of(problem, run(engine, problem, input)) == first);
      }
    }
  }
}
