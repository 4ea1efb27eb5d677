// How a GPU cuts an expression into batches, followed on the host.
#include "axis_set.hpp"

#include <harness/random_problems.hpp>

#include <truefold/backends/cuda/dense/kernels.cuh>
#include <truefold/backends/gpu/plan/joint_map.hpp>
#include <truefold/detail/job/job.hpp>

#include <catch2/catch_test_macros.hpp>

#include <numeric>

using namespace truefold::detail;

using support::Integers;

namespace {

constexpr cuda::DeviceLimits small_card{15, 2048, 48 << 10};
constexpr cuda::DeviceLimits large_card{132, 2048, 227 << 10};

/// Two arrays with equal extents.
struct Pair {
  std::array<Argument, 2> operands;
  Traversal traversal;
  std::array<RawInput, 2> arrays{RawInput(operands[0], traversal),
                                 RawInput(operands[1], traversal)};
  Shape shape = traversal.shape();
  KernelTraits traits;

  Pair(const support::Layout& x, const support::Layout& y, const Integers& axes,
       const KernelTraits& own = {4, 8, 0, 4})
      : operands{{{nullptr, own.stored ? own.element_bytes : 0,
                   strided_layout(x.extents, x.strides)},
                  {nullptr, own.secondary_bytes, strided_layout(y.extents, y.strides)}}},
        traversal(leading_layout(operands), tests::set_of(axes), own.ordered), traits(own) {
    traits.arrays = arrays;
  }

  cuda::Plan plan(const cuda::DeviceLimits& card = large_card) const {
    return cuda::make_plan(shape, traits, card);
  }

  /// Calls `visit(number)` for the members of the batches, or of a sample of them. Each must lie
  /// where the arrays' own IndexMaps put it.
  template <class Visit>
  void walk(cuda::ShapeSide side, const cuda::Batching& cut, std::int64_t most_batches,
            const Visit& visit) const {
    const cuda::JointMap<2> map(arrays, cuda::Nest(arrays, shape, side), cut);
    const IndexMap x(arrays[0].shape.*side);
    const IndexMap y(arrays[1].shape.*side);
    std::int64_t misplaced = 0;
    for (std::int64_t batch = 0; batch < map.batches; batch += map.batches / most_batches + 1) {
      const auto start = map(batch);
      misplaced += start.count > cut.size ? 1 : 0;
      for (std::int64_t i = 0; i < start.count; ++i) {
        const std::int64_t number = start.offsets[map.number] + i * map.step;
        const bool is_right = number < (shape.*side).size &&
                              start.offsets[0] + i * map.paces[0] == x(number) &&
                              start.offsets[1] + i * map.paces[1] == y(number);
        is_right ? visit(number) : void(++misplaced);
      }
    }
    CHECK(misplaced == 0);
  }
};

/// Calls `check(pair, plan, card)` for random pairs that the expression kernel takes.
template <class Check> void for_random_pairs(int most_bits, const Check& check) {
  constexpr std::array element_sizes{1, 2, 4, 8, 16, 72};
  constexpr std::array state_sizes{4, 8, 16, 40, 768};
  tests::RandomProblems random(most_bits);
  for (int round = 0; round < 1500; ++round) {
    const support::Problem problem = random.next(support::Type::f32, support::Op::sum,
                                                 std::int64_t{1} << random.between(4, most_bits));
    support::Layout other = problem.input;
    if (!random.one_in(4)) {
      other = random.layout(problem.input.extents, true);
      for (std::int64_t& stride : other.strides) {
        stride = random.one_in(4) ? 0 : stride;
      }
    }
    const bool stored = !random.one_in(6);
    const int element_bytes = stored ? element_sizes.at(random.between(0, 5)) : sizeof(Counter);
    KernelTraits traits{element_bytes,
                        state_sizes.at(random.between(0, 4)),
                        0,
                        element_sizes.at(random.between(0, 5)),
                        stored && element_bytes <= 16,
                        stored,
                        random.one_in(6)};
    traits.lean = random.one_in(8);
    traits.has_counters = !stored;
    const Pair pair(other, problem.input, problem.axes, traits);
    const cuda::DeviceLimits& card = random.one_in(3) ? small_card : large_card;
    const cuda::Plan plan = pair.plan(card);
    INFO(to_text(problem) << " with " << support::to_text(other.strides) << ": "
                          << cuda::to_string(plan, pair.shape));
    if (std::string(plan.name) == "expression") {
      CHECK((!traits.lean || plan.outputs.size == 1));
      check(pair, plan, card);
    } else {
      CHECK(std::string(plan.name) == "flat");
      CHECK((stored && !traits.lean && !traits.ordered && pair.shape.outputs() == 1));
      CHECK(plan.block_partials_bytes <= cuda::max_block_partials_bytes);
      CHECK(plan.shared_bytes <= card.block_shared_bytes());
    }
  }
}

} // namespace

TEST_CASE("An expression's batches hold each output and each element once", "[plan]") {
  for_random_pairs(14, [](const Pair& pair, const cuda::Plan& plan, const auto& /*card*/) {
    for (const auto& [side, cut] :
         {std::pair(&Shape::kept, plan.outputs), {&Shape::reduced, plan.elements}}) {
      Integers numbers;
      pair.walk(side, cut, 1 << 30, [&](std::int64_t number) { numbers.push_back(number); });
      if (!pair.traits.ordered || side == &Shape::kept) {
        std::ranges::sort(numbers);
      }
      Integers all((pair.shape.*side).size);
      std::iota(all.begin(), all.end(), 0);
      CHECK((numbers == all));
    }
  });
}

TEST_CASE("An expression of any size fits its card, and its batches lie where they should",
          "[plan]") {
  for_random_pairs(36, [](const Pair& pair, const cuda::Plan& plan, const auto& card) {
    CHECK(plan.threads() <= 512);
    CHECK((plan.lanes == 1 || !std::has_single_bit(static_cast<unsigned>(plan.width)) ||
           plan.threads() % 32 == 0));
    CHECK(plan.shared_bytes <= card.block_shared_bytes());
    CHECK((plan.splits >= 1 && plan.splits <= 65535));
    CHECK(plan.partials_bytes <= cuda::max_partials_bytes);
    CHECK(plan.blocks * plan.groups * (plan.width / plan.sharers) >=
          plan.outputs.places(cuda::Nest(pair.arrays, pair.shape, &Shape::kept)));
    if (pair.traits.state_bytes <= 16 && pair.operands[0].layout.size() <= 1 << 28 &&
        pair.shape.outputs() > 0) {
      CHECK(plan.chain <= max_chain);
    }
    pair.walk(&Shape::kept, plan.outputs, 20, [](std::int64_t /*number*/) {});
    pair.walk(&Shape::reduced, plan.elements, 20, [](std::int64_t /*number*/) {});
  });
}

TEST_CASE("The order of an expression's arrays does not change its plan", "[plan]") {
  const support::Layout velocity = support::row_major({1000000, 3});
  const support::Layout mass{velocity.extents, {1, 0}};
  for (const Integers& axes : {Integers{0}, {1}, {0, 1}}) {
    const Pair first(mass, velocity, axes);
    const Pair second(velocity, mass, axes);
    const auto facts = [](const Pair& pair) {
      const cuda::Plan plan = pair.plan();
      return std::tuple(cuda::to_string(plan, pair.shape), plan.sharers, plan.outputs.along,
                        plan.outputs.size, plan.elements.along, plan.elements.spacing);
    };
    CHECK(facts(first) == facts(second));
  }
  CHECK(std::string(Pair(velocity, velocity, {0, 1}).plan().name) == "flat");
  CHECK(std::string(Pair(velocity, mass, {0, 1}).plan().name) == "expression");
}
