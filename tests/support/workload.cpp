#include "workload.hpp"

#include "generators.hpp"
#include "threads.hpp"

#include <cmath>

namespace support {
namespace {

std::int64_t end_of(const Workload& workload, std::size_t array) {
  const Workload::Array& own = workload.arrays[array];
  return own.offset + (own.layout.last_offset() + 1) * size_of(workload.type_of(array));
}

std::int64_t input_bytes(const Workload& workload) {
  std::int64_t bytes = 0;
  for (std::size_t array = 0; array < workload.arrays.size(); ++array) {
    bytes = std::max(bytes, end_of(workload, array));
  }
  return bytes;
}

struct Totals {
  Number sum = 0;
  Number weight = 0;
  Number peak = -HUGE_VALL;
  Number count = 0;

  void add(Recipe recipe, const std::array<Number, 4>& v) {
    if (recipe >= Recipe::energy) {
      sum += (v[1] * v[1] + v[2] * v[2] + v[3] * v[3]) / (2 * v[0]);
    } else if (!has_mask(recipe) || v.at(array_count(recipe) - 1) != 0) {
      sum += recipe >= Recipe::weighted_mean ? v[0] * v[1] : v[0];
      weight += v[1];
      peak = std::max(peak, v[0]);
      ++count;
    }
  }
};

/// Calls `visit(offsets)` for each element of some layouts with equal extents.
template <class Visit>
void walk(const std::vector<Layout>& layouts, std::size_t axis, std::array<std::int64_t, 4> offsets,
          const Visit& visit) {
  if (axis == layouts[0].extents.size()) {
    return visit(offsets);
  }
  for (std::int64_t index = 0; index < layouts[0].extents[axis]; ++index) {
    walk(layouts, axis + 1, offsets, visit);
    for (std::size_t array = 0; array < layouts.size(); ++array) {
      offsets[array] += layouts[array].strides[axis];
    }
  }
}

} // namespace

std::string name_of(Recipe recipe) {
  constexpr std::array names{"masked_sum",          "masked_max", "weighted_mean",
                             "exact_weighted_mean", "statistics", "dot",
                             "exact_dot",           "energy",     "generated_energy"};
  return names.at(static_cast<std::size_t>(recipe));
}

Problem Workload::problem_of(std::size_t array) const {
  Problem problem = make_problem(type, Op::sum, arrays[array].layout, axes);
  problem.output = is_left ? column_major(problem.output.extents) : problem.output;
  return problem;
}

WorkloadCase::WorkloadCase(const Workload& workload)
    : workload_(workload), input_(Memory::host, input_bytes(workload)) {
  std::vector<Layout> kept;
  std::vector<Layout> reduced;
  input_.fill(std::byte{0});
  for (std::size_t array = 0; array < workload.arrays.size(); ++array) {
    const Type type = workload.type_of(array);
    std::byte* const first = input_.data() + workload.arrays[array].offset;
    // From 1 to 2, so that a density is never zero. Seven cells in ten are wet.
    for_each_index(
        workload.arrays[array].layout.last_offset() + 1, input_.bytes(), [&](std::int64_t i) {
          const double unit = static_cast<double>(random_word(array, i) >> 11U) * 0x1p-53;
          write(type, first, i, type == Type::boolean ? double(unit < 0.7) : 1 + unit);
        });
    kept.push_back(workload.problem_of(array).kept());
    reduced.push_back(workload.problem_of(array).reduced());
    if (workload.is_left) {
      std::ranges::reverse(reduced.back().extents);
      std::ranges::reverse(reduced.back().strides);
    }
  }

  const Recipe recipe = workload.recipe;
  expected_.assign(recipe == Recipe::statistics ? 3 : 1, std::vector<Expected>(kept[0].size()));
  for_each_index(kept[0].size(), workload.arrays[0].layout.size(), [&](std::int64_t output) {
    std::array<std::int64_t, 4> starts{};
    for (std::size_t array = 0; array < kept.size(); ++array) {
      starts[array] = kept[array].offset(output);
    }
    Totals totals;
    walk(reduced, 0, starts, [&](const std::array<std::int64_t, 4>& offsets) {
      std::array<Number, 4> values{};
      for (std::size_t array = 0; array < kept.size(); ++array) {
        values[array] = read(workload.type_of(array),
                             workload.data_of<std::byte>(array, input_.data()), offsets[array]);
      }
      totals.add(recipe, values);
    });
    const Number result = has_weights(recipe) ? totals.sum / totals.weight : totals.sum;
    expected_[0][output] =
        recipe == Recipe::masked_max ? Expected{totals.peak, 0} : Expected{result, result};
    if (recipe == Recipe::statistics) {
      expected_[1][output] = {totals.peak, 0};
      expected_[2][output] = {totals.count, 0};
    }
  });
}

std::string WorkloadCase::first_mismatch(const void* output, Accuracy accuracy) const {
  std::string mismatch;
  for (std::size_t part = 0; part < expected_.size() && mismatch.empty(); ++part) {
    Problem problem = workload_.problem_of(0);
    problem.type = part == 2 ? Type::i64 : problem.type;
    const std::int64_t lead = std::int64_t(part) * workload_.outputs() * size_of(workload_.type);
    mismatch = support::first_mismatch(problem, expected_[part],
                                       static_cast<const std::byte*>(output) + lead, accuracy);
  }
  return mismatch;
}

} // namespace support
