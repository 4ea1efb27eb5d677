// The exact operators masked, fused, widened and over segments, bit for bit against MPFR.
#include <harness/exact_places.hpp>

using namespace tests;

namespace {

/// Another hard row for each segment.
Doubles hard_segments(Type type, const Integers& offsets) {
  Doubles values;
  for (std::size_t segment = 0; segment + 1 < offsets.size(); ++segment) {
    const Doubles row =
        hard_row(type, offsets[segment + 1] - offsets[segment], segment + offsets.size());
    values.insert(values.end(), row.begin(), row.end());
  }
  return values;
}

template <class ResultOf>
Doubles for_segments(const Doubles& values, const Integers& offsets, const ResultOf& result_of) {
  Doubles results;
  for (std::size_t segment = 0; segment + 1 < offsets.size(); ++segment) {
    results.push_back(result_of(
        Doubles(values.begin() + offsets[segment], values.begin() + offsets[segment + 1])));
  }
  return results;
}

template <class Check> void for_each_cutting(const Check& check) {
  for (const std::int64_t length : {0, 1, 700, 100003}) {
    for (const Lengths lengths : {Lengths::even, Lengths::power_law, Lengths::one_giant}) {
      for (const std::int64_t typical : {7, 300, 20000}) {
        INFO(length << " elements, law " << static_cast<int>(lengths) << ", typically " << typical);
        check(segment_offsets(lengths, length, typical, length), length);
      }
    }
  }
}

template <class Tag, class T> Field<Tag, T> blank(const Integers& extents) {
  return {row_major(extents), [](std::int64_t) { return 77; }};
}

} // namespace

TEMPLATE_TEST_CASE("Masked exact operators, fused with others, agree with MPFR", "[exact]", ENGINES,
                   TeamsOnHost) {
  require_mpfr();
  for_each_hard_shape(5, [](const Problem& shape, std::uint64_t seed) {
    const HardField<TestType, double> x(shape, seed);
    const Doubles values = x.doubles();
    // By magnitude, so that both values of a pair that cancels stay or go.
    const auto stays = [&](std::int64_t i) { return std::ilogb(values[i]) % 3 != 1; };
    const Field<TestType, bool> mask(row_major(shape.input.extents), stays);
    const auto [count, sum, mean] =
        reduced<TestType>(tf::masked(x.array(), mask.array()), shape.axes,
                          tf::fuse(tf::Count{}, tf::ExactSum{}, tf::skip_nan(tf::ExactMean{})));
    const auto kept = [&](Integers members, bool with_nan) {
      std::erase_if(members, [&](std::int64_t i) {
        return !stays(i) || (!with_nan && std::isnan(values[i]));
      });
      return picked(values, members);
    };
    CHECK(count == naively(shape, [&](const Integers& all) -> std::int64_t {
            return std::ssize(kept(all, true));
          }));
    CHECK(difference(sum, naively(shape, [&](const Integers& all) {
                       return rounded_sum(Type::f64, kept(all, true));
                     })) == "");
    CHECK(difference(mean, naively(shape, [&](const Integers& all) {
                       return rounded_mean(Type::f64, kept(all, false));
                     })) == "");
  });
}

TEMPLATE_TEST_CASE("An output of doubles gets the exact sum of floats in full precision", "[exact]",
                   ENGINES) {
  require_mpfr();
  for_each_hard_shape(7, [](const Problem& shape, std::uint64_t seed) {
    const HardField<TestType, float> x(shape, seed);
    const auto out = blank<TestType, double>(shape.output.extents);
    tf::reduce_axis(Place<TestType>::exec(), x.array(), out.array(), shape.axes, tf::ExactSum{},
                    typename Place<TestType>::Strategy{});
    CHECK(difference(out.values(), rounded_sums(Type::f64, shape, x.doubles())) == "");
  });
}

TEMPLATE_TEST_CASE("Exact sums over segments agree with MPFR", "[exact][ragged]", ENGINES,
                   TeamsOnHost) {
  require_mpfr();
  for_each_cutting([](const Integers& offsets, std::int64_t length) {
    const Doubles values = hard_segments(Type::f64, offsets);
    const HardField<TestType, double> x(row_major({length}), values, 1);
    const Field<TestType, std::int64_t> bounds(offsets);
    const auto out = blank<TestType, double>({std::ssize(offsets) - 1});
    tf::reduce_segments(Place<TestType>::exec(), x.array(), bounds.array(), out.array(),
                        tf::ExactSum{}, typename Place<TestType>::Strategy{});
    CHECK(difference(out.values(), for_segments(values, offsets, [](const Doubles& row) {
                       return rounded_sum(Type::f64, row);
                     })) == "");
  });
}

TEMPLATE_TEST_CASE("Exact means over runs of keys agree with MPFR", "[exact][ragged]", ENGINES) {
  require_mpfr();
  for_each_cutting([](Integers offsets, std::int64_t length) {
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    const std::int64_t runs = std::ssize(offsets) - 1;
    const Doubles values = hard_segments(Type::f32, offsets);
    const HardField<TestType, float> x(row_major({length}), values);
    const Field<TestType, int> keys(row_major({length}), [&](std::int64_t i) {
      return (std::upper_bound(offsets.begin(), offsets.end(), i) - offsets.begin()) % 3;
    });
    const auto unique = blank<TestType, int>({runs});
    const auto out = blank<TestType, float>({runs});
    const auto count = blank<TestType, std::int64_t>({});
    tf::reduce_by_key(Place<TestType>::exec(), keys.array(), x.array(), unique.array(), out.array(),
                      count.array(), tf::ExactMean{}, typename Place<TestType>::Strategy{});
    CHECK(count.values() == Integers{runs});
    CHECK(difference(out.values(), for_segments(values, offsets, [](const Doubles& row) {
                       return rounded_mean(Type::f32, row);
                     })) == "");
  });
}
