// Seeded labels, and the elements that a naive loop finds for each output.
#pragma once

#include "exact_places.hpp"

#include <map>

namespace tests {

enum class Spread : std::uint8_t { random, runs, crowded };

/// About one in twenty lies outside the groups, some by far. Every seventh group stays empty.
inline auto labels_for(std::int64_t groups, Spread spread, std::uint64_t seed) {
  return [=](std::int64_t position) -> std::int64_t {
    const std::uint64_t word =
        random_word(seed, spread == Spread::runs ? position / 101 : position);
    if (spread == Spread::crowded && word % 10 != 0) {
      return groups / 2;
    }
    const std::array<std::int64_t, 4> outside{-1, groups, INT32_MIN, INT32_MAX};
    const auto label = static_cast<std::int64_t>((word >> 16U) % groups);
    return (word >> 8U) % 20 == 0 ? outside.at(label % 4) : label - (label % 7 == 6 ? 1 : 0);
  };
}

/// An input's extents and reduced axes, its labels in row-major order, and the number of groups.
struct Labelling {
  Integers extents;
  Integers axes;
  Integers labels;
  std::int64_t groups;

  /// For each output in row-major order, `result_of(positions, indices)`: where its elements lie in
  /// the input, and along the reduced axes.
  template <class ResultOf> auto naively(const ResultOf& result_of) const {
    std::vector<decltype(result_of(labels, labels))> results;
    const Problem shape = make_problem(Type::f64, Op::sum, row_major(extents), axes);
    for (const Integers& all : tests::naively(shape, [](const Integers& own) { return own; })) {
      std::map<std::int64_t, std::pair<Integers, Integers>> members;
      for (std::int64_t index = 0; index < std::ssize(all); ++index) {
        auto& [positions, indices] = members[labels[all[index]]];
        positions.push_back(all[index]);
        indices.push_back(index);
      }
      const std::int64_t first = std::ssize(results);
      results.resize(first + groups, result_of(Integers{}, Integers{}));
      for (const auto& [label, own] : members) {
        if (label >= 0 && label < groups) {
          results[first + label] = result_of(own.first, own.second);
        }
      }
    }
    return results;
  }
};

/// The allocating call, on the kernels that the tag stands for.
template <class Tag, class X, class Labels, class Op>
auto by_label(const X& x, const Labels& labels, const Labelling& shape, const Op& op) {
  return fetched<Tag>(tf::reduce_by_label(Place<Tag>::exec(), x, labels, shape.groups, shape.axes,
                                          op, typename Place<Tag>::Strategy{}));
}

} // namespace tests
