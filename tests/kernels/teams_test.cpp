// The dense kernels of the Kokkos backend for a GPU, where there is none. With one, the property
// tests run them.
#include <harness/places.hpp>
#include <harness/random_problems.hpp>
#include <unit/axis_set.hpp>

#include <truefold/backends/kokkos/device/dense/reduce.hpp>

#include <set>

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

TEST_CASE("Every team's plan fits a card with 64 KiB of scratch", "[plan]") {
  using namespace truefold::detail;
  constexpr std::array element_sizes{1, 2, 4, 8, 16, 72};
  constexpr std::array state_sizes{1, 4, 8, 16, 24, 32, 40, 64, 256, max_state_bytes};
  RandomProblems random(11);
  std::set<kokkos::DenseKernel> kernels;
  for (int round = 0; round < 20000; ++round) {
    const Problem problem =
        random.next(Type::f32, Op::sum, std::int64_t{1} << random.between(4, 34));
    const int element_bytes = element_sizes.at(random.between(0, 5));
    KernelTraits traits{element_bytes, state_sizes.at(random.between(0, 9)), 0,
                        random.one_in(3) ? element_bytes : 0, element_bytes <= 16};
    traits.ordered = random.one_in(8);
    traits.lean = random.one_in(16);
    const Argument input{nullptr, element_bytes,
                         strided_layout(problem.input.extents, problem.input.strides)};
    const Traversal traversal(input.layout, set_of(problem.axes), traits.ordered);
    const std::array arrays{RawInput(input, traversal), RawInput(input, traversal)};
    traits.arrays = std::span(arrays).first(traits.is_expression() ? 2 : 1);
    const Shape shape = traversal.shape();
    const gpu::DeviceLimits card{static_cast<int>(random.between(1, 304)), 2048,
                                 random.one_in(2) ? 64 << 10 : 227 << 10, kokkos::max_team_bytes};
    const kokkos::DevicePlan plan = kokkos::make_plan(shape, traits, card);
    kernels.insert(plan.kernel);
    INFO(to_text(problem) << ", state " << traits.state_bytes << ": "
                          << describe("Kokkos device", plan, shape));

    const auto check_team = [&](int threads, int tile_bytes, const kokkos::LaneTable& table) {
      // Kokkos takes a double for each thread and two more, and shrinks a team down to one warp.
      const int bytes =
          tile_bytes + (table.size() + 1) * traits.state_bytes + 8 * (gpu::warp_size + 2);
      CHECK(threads <= gpu::max_block_threads);
      CHECK(bytes <= gpu::max_block_shared_bytes);
      CHECK(gpu::thread_work(traits).min_blocks * (bytes + gpu::reserved_shared_bytes) <= 64 << 10);
    };
    if (plan.kernel == kokkos::DenseKernel::tiles) {
      const gpu::Tiling tiling(plan, shape, element_bytes);
      check_team(gpu::tile_threads, plan.shared_bytes, kokkos::lane_table(plan, tiling));
    } else if (plan.kernel != kokkos::DenseKernel::tiny) {
      check_team(plan.threads(), 0, kokkos::TeamShape(plan, plan.outputs.size).table);
    }
    if (plan.splits > 1) {
      CHECK(shape.outputs() * plan.splits * traits.state_bytes <=
            std::int64_t{gpu::max_partials_bytes});
      const gpu::Plan last =
          kokkos::finishing_plan(shape.outputs(), plan.splits, traits.state_bytes, card);
      check_team(last.threads(), 0, kokkos::TeamShape(last, 1).table);
    }
  }
  CHECK(kernels.size() == 5);
}
