// The dense kernels of the Kokkos backend for a GPU, where there is none. With one, the property
// tests run them.
#include <harness/places.hpp>
#include <harness/random_problems.hpp>

using namespace tests;

namespace {

using Calls = TruefoldCalls<Place<TeamsOnHost>, Place<TeamsOnHost>::Strategy>;

template <Type type, Op op> void check_random_problems(Data data) {
  Engine engine{"teams", TeamsOnHost::engine().memory, Accuracy::documented};
  engine.makers[{type, op}] = Calls::make<type, op>;
  RandomProblems random(static_cast<std::uint64_t>(op) + 31);
  std::vector<Problem> problems = along_every_axis(type, op, 160, 112);
  // Short rows and middle axes, in several tiles with one lane and with many.
  for (const std::int64_t length : {2, 3, 4, 9, 64, 333}) {
    for (const std::int64_t inner : {1, 3}) {
      problems.push_back(make_problem(type, op, row_major({20011 / length, length, inner}), {1}));
    }
  }
  for (int round = 0; round < 90; ++round) {
    problems.push_back(random.next(type, op, round % 3 == 0 ? 1 << 18 : 1 << 12));
  }
  for (const Problem& problem : problems) {
    check_against_reference(engine, problem,
                            random_input(problem, data, 3, random.one_in(3) ? 1 : 0));
  }
}

} // namespace

TEST_CASE("The team kernels match a naive loop on random layouts and axes", "[kernels]") {
  check_random_problems<Type::i8, Op::sum>(Data::uniform);
  check_random_problems<Type::f32, Op::argmax>(Data::few_values);
  check_random_problems<Type::f64, Op::variance>(Data::uniform);
}
