// The CUDA launch plan, for cards that need not be here.
#include "axis_set.hpp"

#include <harness/random_problems.hpp>

#include <truefold/backends/cuda/exact/ragged.cuh>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

using namespace truefold::detail;

using support::Integers;

namespace {

constexpr int kib = 1024;
/// Multiprocessors, their threads, and their shared memory, from the oldest to the newest.
constexpr cuda::DeviceLimits card_48{15, 2048, 48 * kib};
constexpr cuda::DeviceLimits card_99{84, 1536, 99 * kib};
constexpr cuda::DeviceLimits card_164{108, 2048, 164 * kib};
constexpr cuda::DeviceLimits card_227{132, 2048, 227 * kib};
constexpr KernelTraits float_sum{4, 8, 0};

Shape shape_of(const support::Layout& layout, const Integers& axes) {
  return Traversal(strided_layout(layout.extents, layout.strides), tests::set_of(axes)).shape();
}

Shape dense(std::int64_t outer, std::int64_t length, std::int64_t inner) {
  return shape_of(support::row_major({outer, length, inner}), {1});
}

void check_tiles(const cuda::Plan& plan, const Shape& shape, const KernelTraits& traits) {
  const std::int64_t tile_bytes =
      plan.slabs_per_block * shape.length() * shape.inner() * traits.element_bytes;
  const int pack = cuda::thread_work(traits).pack_width * traits.element_bytes;
  const bool starts_aligned = traits.address % pack == 0 && tile_bytes % pack == 0;
  CHECK(shape.dense());
  CHECK(plan.lanes <= 32);
  CHECK(plan.blocks * plan.slabs_per_block * shape.inner() >= shape.outputs());
  CHECK(tile_bytes + (starts_aligned ? 0 : pack - traits.element_bytes) <= plan.shared_bytes);
}

} // namespace

TEST_CASE("Every plan fits its card, covers the outputs and keeps the chains short", "[plan]") {
  const cuda::DeviceLimits card = GENERATE(card_48, card_99, card_164, card_227);
  constexpr std::array element_sizes{1, 2, 4, 8, 16, 72};
  constexpr std::array state_sizes{1, 4, 8, 16, 40, 256, 768};
  tests::RandomProblems random(7);
  for (int round = 0; round < 20000; ++round) {
    const support::Problem problem =
        random.next(support::Type::f32, support::Op::sum, std::int64_t{1} << random.between(4, 34));
    const int element_bytes = element_sizes.at(random.between(0, 5));
    const KernelTraits traits{.element_bytes = element_bytes,
                              .state_bytes = state_sizes.at(random.between(0, 6)),
                              .address = static_cast<std::uintptr_t>(
                                  random.one_in(2) ? 0 : random.between(1, 15) * element_bytes),
                              .packs = element_bytes <= 16,
                              .ordered = random.one_in(8),
                              .lean = random.one_in(16),
                              .emits_states = random.one_in(8)};
    const Shape shape = shape_of(problem.input, problem.axes);
    const cuda::Plan plan = cuda::make_plan(shape, traits, card);
    const cuda::ThreadWork work = cuda::thread_work(traits);
    const std::string kernel = plan.name;
    INFO(to_text(problem) << ", state " << traits.state_bytes << ": "
                          << cuda::to_string(plan, shape));

    CHECK(plan.threads() <= 512);
    // These two cannot write states, and a call on a whole array or with a lean reducer compiles
    // few.
    CHECK(!(traits.emits_states && (kernel == "tiny" || kernel == "tiles")));
    CHECK((shape.outputs() != 1 || kernel == "flat" || kernel == "runs" || kernel == "strided"));
    CHECK((!traits.lean || kernel == "strided"));
    CHECK((!traits.ordered || kernel == "tiny" || kernel.ends_with("columns") ||
           kernel == "strided"));
    CHECK(std::has_single_bit(static_cast<unsigned>(plan.lanes)));
    // Shuffles need whole warps.
    CHECK((plan.lanes == 1 || !std::has_single_bit(static_cast<unsigned>(plan.width)) ||
           plan.threads() % 32 == 0));
    CHECK(plan.shared_bytes <= std::min(48 * kib, card.shared_bytes_per_multiprocessor));
    CHECK((plan.splits >= 1 && plan.splits <= 65535));
    CHECK(plan.block_partials_bytes <= cuda::max_block_partials_bytes);
    CHECK(plan.partials_bytes <= cuda::max_partials_bytes);
    if (traits.state_bytes <= 8 && element_bytes <= 8 && problem.input.size() <= 1 << 28 &&
        shape.outputs() > 0) {
      CHECK(plan.chain <= max_chain);
    }
    if (kernel == "tiles") {
      check_tiles(plan, shape, traits);
    } else if (kernel == "periodic") {
      CHECK(std::int64_t{plan.width} * work.wide_columns % shape.inner() == 0);
      CHECK(plan.blocks * shape.inner() == shape.outputs());
      CHECK(plan.chain <= max_chain);
    } else if (kernel == "shifted") {
      CHECK(shape.inner() > work.wide_columns);
      CHECK(plan.blocks * plan.groups * plan.width >=
            shape.outputs() / shape.inner() * divide_up(shape.inner(), work.wide_columns));
    } else if (kernel == "tiny") {
      CHECK(plan.blocks * plan.threads() * cuda::TinyKernel::work(traits).outputs >=
            shape.outputs());
    } else {
      const int wide = kernel == "wide columns" ? work.wide_columns : 1;
      const int columns = kernel == "columns" ? cuda::ColumnsKernel::columns(traits) : wide;
      CHECK(plan.blocks * plan.groups * plan.width * columns >= shape.outputs());
      if (kernel == "runs") {
        // The last run of the last output.
        const Dims starts = shape.reduced.slower();
        const std::int64_t start = static_cast<std::int64_t>(traits.address) / element_bytes +
                                   shape.kept.reach() + starts.reach();
        CHECK(start % work.pack_width + shape.reduced.fastest().extent <=
              cuda::RunsKernel::packs_per_run(shape, traits) * work.pack_width);
      }
      if (wide > 1) {
        // The first element of the last pack, at the last step.
        const std::int64_t offset = IndexMap(shape.kept)(shape.outputs() - wide) +
                                    IndexMap(shape.reduced)(shape.length() - 1);
        CHECK((traits.address + offset * element_bytes) %
                  (std::uintptr_t{1} * wide * element_bytes) ==
              0);
      }
    }
  }
  STATIC_CHECK(cuda::scratch_bytes < std::size_t{16} << 20);
}

TEST_CASE("Every plan of an exact sum's second pass fits its card and the scratch memory",
          "[plan]") {
  const cuda::DeviceLimits card = GENERATE(card_48, card_99, card_164, card_227);
  const int words = GENERATE(11, 20, 68, 134);
  const auto check_launch = [&](const cuda::ExactPlan& plan) {
    CHECK((plan.threads % 32 == 0 && plan.threads >= 32 && plan.threads <= 512));
    CHECK((plan.blocks >= 1 && plan.splits >= 1 && plan.splits <= 65535));
    CHECK(plan.shared_bytes <= 48 * kib);
    CHECK(plan.record_bytes <= cuda::max_block_partials_bytes);
  };
  tests::RandomProblems random(9);
  for (int round = 0; round < 2000; ++round) {
    const std::int64_t size = std::int64_t{1} << random.between(4, 36);
    const support::Problem problem = random.next(support::Type::f32, support::Op::sum, size);
    const Shape shape = shape_of(problem.input, problem.axes);
    INFO(to_text(problem));
    if (shape.outputs() > 0) {
      const bool second = random.one_in(2);
      const cuda::ExactPlan plan =
          cuda::make_exact_plan({shape, float_sum, card, words, second, words == 11});
      check_launch(plan);
      CHECK((second || std::string_view(plan.name) != cuda::PerThreadKernel::name));
      CHECK((plan.splits == 1 || plan.record_bytes >= std::size_t(shape.outputs()) *
                                                          cuda::superaccumulator_bytes(words)));
    }

    const auto [short_spans, listed_spans, lists] =
        cuda::make_ragged_exact_plan(size - 1, random.between(1, size), words, card);
    check_launch(short_spans);
    check_launch(listed_spans);
    CHECK(listed_spans.splits == 1);
    CHECK((lists.room[0] + lists.room[1]) * sizeof(cuda::Span) +
              (short_spans.blocks * short_spans.threads + 1) * sizeof(std::int64_t) <=
          cuda::max_partials_bytes);
    for (const int kind : {0, 1}) {
      CHECK(lists.room[kind] >= (size - 1) / (lists.longest[kind] + 1));
    }
  }
}

TEST_CASE("Each kind of shape gets its kernel", "[plan]") {
  const cuda::DeviceLimits card = GENERATE(card_48, card_99, card_164, card_227);
  const auto kernel = [&](const Shape& shape, const KernelTraits& traits = float_sum) {
    return std::string(cuda::make_plan(shape, traits, card).name);
  };
  CHECK(kernel(dense(1, 1 << 24, 1)) == "flat");
  CHECK(kernel(shape_of(support::column_major({300, 500}), {0, 1})) == "flat");
  CHECK(kernel(dense(1000000, 2, 1)) == "tiny");
  CHECK(kernel(dense(1000000, 7, 1)) == "tiles");
  CHECK(kernel(dense(100000, 16, 3)) == "tiles");
  CHECK(kernel(dense(16, 1 << 22, 1)) == "rows");
  CHECK(kernel(dense(1, 1000000, 16)) == "wide columns");
  CHECK(kernel(dense(1, 8192, 8192), {4, 8, 4}) == "columns");
  CHECK(kernel(dense(1, 100000, 181)) == "periodic");
  CHECK(kernel(dense(225, 32768, 511), {8, 8, 0}) == "columns");
  CHECK(kernel(dense(1, 100000, 1811)) == "columns");
  CHECK(kernel(dense(1, 100000, 1811), {1, 8, 0}) == "shifted");
  CHECK(kernel(shape_of(support::row_major({400, 400, 400}), {0, 2})) == "runs");
  CHECK(kernel(shape_of({{400, 400, 400}, {163216, 404, 1}}, {0, 1, 2}), {8, 8, 0}) == "strided");
  CHECK(kernel(shape_of({{100000, 200, 3}, {1800, 9, 1}}, {0})) == "columns");
  CHECK(kernel(shape_of(support::row_major({1000000, 5, 3}), {0, 2})) == "columns");
  CHECK(kernel(shape_of(support::row_major({3, 1000000, 12}), {0, 2})) == "runs");
  const Shape inside_halo = shape_of({{3000, 3000, 5}, {21014, 7, 1}}, {0, 1});
  const Shape tiny_runs = shape_of(support::row_major({1000, 20, 3}), {0, 2});
  CHECK(kernel(tiny_runs, {.element_bytes = 4, .state_bytes = 8, .ordered = true}) == "strided");
  CHECK(kernel(inside_halo) == "columns");
  CHECK(kernel(inside_halo, {8, 8, 0}) == "strided");
}

TEST_CASE("A large array uses the whole card, whatever its shape and strides", "[plan]") {
  const cuda::DeviceLimits card = GENERATE(card_48, card_99, card_164, card_227);
  tests::RandomProblems random(8);
  int checked = 0;
  while (checked < 2000) {
    const support::Problem problem = random.next(support::Type::f32, support::Op::sum, 1 << 28);
    if (problem.input.size() >= 1 << 24) {
      const Shape shape = shape_of(problem.input, problem.axes);
      const cuda::Plan plan = cuda::make_plan(shape, float_sum, card);
      INFO(cuda::to_string(plan, shape));
      CHECK(plan.blocks * plan.splits * plan.threads() >= 512 * std::int64_t{card.multiprocessors});
      ++checked;
    }
  }
}

TEST_CASE("A plan prints its kernel and the merged shape", "[plan]") {
  const Shape shape = shape_of(support::row_major({2, 3, 5000, 7, 111}), {2});
  CHECK(cuda::to_string(cuda::make_plan(shape, float_sum, card_227), shape)
            .starts_with("CUDA columns kernel on (outer 6, length 5000, inner 777): "));
}
