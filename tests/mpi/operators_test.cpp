// The other operators over ranks, against naive loops over the whole array.
#include "world.hpp"

#include <harness/hash.hpp>

#include <numeric>

using namespace tests;

namespace {

/// Few values, so that extremes tie on different ranks.
Doubles small_numbers(const Integers& extents, std::uint64_t seed) {
  Doubles values(row_major(extents).size());
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = whole_numbers(seed, -20, 20)(i);
  }
  return values;
}

Doubles expected(Op op, Problem shape, const Doubles& values) {
  shape.op = op;
  Doubles results;
  for (const Expected& result : reference(shape, values.data())) {
    results.push_back(static_cast<double>(result.value));
  }
  return results;
}

std::vector<std::uint64_t> hashes(const Problem& shape, const Doubles& values) {
  return naively(shape, [&](const Integers& members) {
    std::uint64_t hash = 0;
    for (const std::int64_t i : members) {
      hash = hash * 131 + static_cast<std::uint64_t>(values[i] + 50);
    }
    return hash;
  });
}

struct Column {
  TRUEFOLD_FUNCTION std::int64_t operator()(std::int64_t /*row*/, std::int64_t column) const {
    return column;
  }
};

const auto statistics = tf::fuse(tf::Sum{}, tf::Mean{}, tf::Variance{}, tf::ArgMin{}, tf::ArgMax{});

template <class Tag, class... Block>
void check_statistics(const Problem& shape, const Share& share, std::uint64_t seed,
                      const Block&... block) {
  INFO(to_text(shape) << ", here " << to_text(share.extents) << " from " << to_text(share.offsets));
  const Doubles values = small_numbers(share.global_extents, seed);
  const auto x = share.field<Tag, double>(values);
  const auto [sum, mean, variance, least, greatest] = fetched<Tag>(tf::mpi::reduce_axis(
      MPI_COMM_WORLD, Place<Tag>::exec(), x.array(), shape.axes, statistics, block...));
  CHECK(sum == expected(Op::sum, shape, values));
  CHECK(misses(mean, expected(Op::mean, shape, values), 1e-14) == 0);
  CHECK(misses(variance, expected(Op::variance, shape, values), 1e-13) == 0);
  CHECK(misses(least, expected(Op::argmin, shape, values), 0) == 0);
  CHECK(misses(greatest, expected(Op::argmax, shape, values), 0) == 0);

  Doubles of_first_rank = variance;
  MPI_Bcast(of_first_rank.data(), static_cast<int>(variance.size()), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  CHECK(difference(variance, of_first_rank) == "");
  if (shape.output.extents.empty()) {
    const auto flat =
        tf::mpi::reduce_1d(MPI_COMM_WORLD, Place<Tag>::exec(), x.array(), statistics, block...);
    CHECK((std::get<0>(flat) == sum[0] && std::get<3>(flat) == least[0] &&
           std::get<4>(flat) == greatest[0]));
  }
}

} // namespace

TEMPLATE_TEST_CASE("Statistics and global positions are right on 1-D, 2-D and 3-D decompositions",
                   "[mpi]", Host, Gpu) {
  std::uint64_t seed = 0;
  for (const Integers& extents : {Integers{11, 30, 17}, {3, 0, 2}, {1, 1, 1}}) {
    for (const Integers& axes : {Integers{0}, {1}, {1, 2}, {0, 1, 2}}) {
      const Problem shape = shape_of(extents, axes);
      for (const Integers& cuts : {Integers{2}, {1, 0}, {0, 1, 2}}) {
        const Share share(extents, cuts, ++seed);
        check_statistics<TestType>(shape, share, seed, share.block());
      }
      check_statistics<TestType>(shape, Share(extents, {axes.front()}, seed), seed);
    }
  }
  const Share chunked({3, 70001}, {1, 0}, 1);
  check_statistics<TestType>(shape_of(chunked.global_extents, {0}), chunked, 1, chunked.block());
}

TEMPLATE_TEST_CASE("An operator that is not commutative keeps its order over the ranks", "[mpi]",
                   Host, Gpu) {
  const Integers extents{50, 7};
  const Doubles values = small_numbers(extents, 1);
  const auto exec = [] { return Place<TestType>::exec(); };
  const Share rows(extents, {0}, 4);
  const auto x = rows.field<TestType, double>(values);
  const std::uint64_t whole = hashes(shape_of(extents, {0, 1}), values).front();
  CHECK(tf::mpi::reduce_1d(MPI_COMM_WORLD, exec(), x.array(), Hash{}) == whole);
  CHECK(tf::mpi::start_reduce_1d(MPI_COMM_WORLD, exec(), x.array(), Hash{}, rows.block()).wait() ==
        whole);

  const Share tiles(extents, {1, 0}, 4);
  const auto y = tiles.field<TestType, double>(values);
  CHECK(fetched<TestType>(
            tf::mpi::reduce_axis(MPI_COMM_WORLD, exec(), y.array(), 0, Hash{}, tiles.block())) ==
        hashes(shape_of(extents, {0}), values));
}

TEST_CASE("Blocks whose elements interleave are refused for such an operator", "[mpi]") {
  const Field<Host, double> column(row_major({2, 1}), [](std::int64_t i) { return i; });
  const auto hash = [&] {
    return tf::mpi::reduce_1d(MPI_COMM_WORLD, column.array(), Hash{},
                              tf::mpi::Block{{0, own_rank()}, {2, rank_count()}});
  };
  if (rank_count() == 1) {
    CHECK(hash() == 50 * 131 + 51);
  } else {
    CHECK_REFUSED(
        hash(),
        "truefold::mpi::reduce_1d: the operator is not commutative, so each rank's elements must "
        "come after those of all lower ranks, in row-major order: the blocks are not like that");
  }
}

TEST_CASE("Masks and generated inputs work over the ranks", "[mpi]") {
  const Doubles values = small_numbers({999}, 2);
  const Share share({999}, {0}, 5);
  const auto x = share.field<Host, double>(values);
  const auto nonzero = static_cast<double>(999 - std::ranges::count(values, 0));
  CHECK(tf::mpi::reduce_1d(MPI_COMM_WORLD, tf::masked(x.array(), x.array()), tf::Mean{}) ==
        std::accumulate(values.begin(), values.end(), 0.0) / nonzero);

  // Wide enough for two chunks, in the second of which the indices must go on.
  constexpr int columns = 600000;
  const auto sums = tf::mpi::reduce_axis(MPI_COMM_WORLD, Place<Host>::exec(),
                                         tf::generated(Column{}, 1, columns), 0);
  CHECK(sums(columns - 1) == std::int64_t{columns - 1} * rank_count());
}
