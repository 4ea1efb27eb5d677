// Segments and runs of keys, against naive loops and CUB.
#include <harness/places.hpp>

#include <numeric>

using namespace tests;

namespace {

constexpr std::array all_lengths{Lengths::even, Lengths::power_law, Lengths::one_giant};

/// Calls `check(offsets)` for vectors that are short for a warp, for a block, and for many.
template <class Check> void for_each_cutting(const Check& check) {
  for (const std::int64_t length : {0, 1, 511, 512, 4097, 200003}) {
    for (const Lengths lengths : all_lengths) {
      for (const std::int64_t typical : {1, 3, 16, 700, 5000}) {
        INFO(length << " elements, law " << static_cast<int>(lengths) << ", typically " << typical);
        check(segment_offsets(lengths, length, typical, length));
      }
    }
  }
}

/// Each segment's mean of the unmasked values, and the place of its greatest.
struct Summaries {
  std::vector<double> means;
  Integers places;

  Summaries(const std::vector<double>& values, const std::vector<bool>& mask,
            const Integers& offsets, bool from_start) {
    for (std::size_t segment = 0; segment + 1 < offsets.size(); ++segment) {
      double sum = 0;
      double count = 0;
      std::int64_t best = -1;
      for (std::int64_t i = offsets[segment]; i < offsets[segment + 1]; ++i) {
        if (mask[i]) {
          sum += values[i];
          ++count;
          best = best < 0 || values[i] > values[best] ? i : best;
        }
      }
      means.push_back(count > 0 ? sum / count : std::nan(""));
      places.push_back(best >= 0 && from_start ? best - offsets[segment] : best);
    }
  }
};

std::vector<float> sums_between(const std::vector<float>& values, const Integers& offsets) {
  std::vector<float> sums(offsets.size() - 1);
  for (std::size_t segment = 0; segment < sums.size(); ++segment) {
    sums[segment] = std::accumulate(values.begin() + offsets[segment],
                                    values.begin() + offsets[segment + 1], 0.0F);
  }
  return sums;
}

template <class Tag, class T>
Field<Tag, T> field_of(const Integers& values, std::int64_t stride = 1) {
  return {Layout{{std::ssize(values)}, {stride}}, [&](std::int64_t i) { return values[i]; }};
}

Buffer run_composite(const Engine& engine, const CompositeCase& composite) {
  const Buffer output(engine.memory, composite.form().output_bytes());
  const Buffer input = composite.input().in(engine.memory);
  output.fill(std::byte{0xa5});
  engine.composite(composite.form())(input.data(), output.data());
  wait(engine.memory);
  return output.in(Memory::host);
}

} // namespace

TEMPLATE_TEST_CASE("Segment sums match a naive loop for any lengths, strides and alignment",
                   "[ragged]", ENGINES, TeamsOnHost) {
  std::int64_t round = 0;
  for_each_cutting([&](Integers offsets) {
    // The offsets need not cover the values.
    const std::int64_t margin = ++round % 2 * 37;
    std::ranges::for_each(offsets, [&](std::int64_t& offset) { offset += margin; });
    const std::int64_t stride = round % 7 == 0 ? -2 : 1;
    const Field<TestType, float> x({{offsets.back() + margin}, {stride}}, whole_numbers(1, -9, 9),
                                   round % 16);
    const auto out = field_of<TestType, float>(Integers(offsets.size() - 1, 77), stride);
    tf::reduce_segments(Place<TestType>::exec(), x.array(),
                        field_of<TestType, int>(offsets, stride).array(), out.array(), tf::Sum{},
                        typename Place<TestType>::Strategy{});
    CHECK((out.values() == sums_between(x.values(), offsets)));
  });
}

TEMPLATE_TEST_CASE("Segments take masks and fused operators, and positions count from their start",
                   "[ragged]", ENGINES, TeamsOnHost) {
  const auto check = [](const Integers& offsets) {
    const Field<TestType, double> x(row_major({offsets.back()}), whole_numbers(2, 0, 999), 1);
    const Field<TestType, bool> mask(row_major({offsets.back()}), whole_numbers(3, 0, 2));
    const auto [means, places] = fetched<TestType>(tf::reduce_segments(
        Place<TestType>::exec(), tf::masked(x.array(), mask.array()),
        field_of<TestType, std::int64_t>(offsets).array(), tf::fuse(tf::Mean{}, tf::ArgMax{}),
        typename Place<TestType>::Strategy{}));
    const Summaries expected(x.values(), mask.values(), offsets, true);
    CHECK(misses(means, expected.means, 0) == 0);
    CHECK((places == expected.places));
  };
  for_each_cutting(check);
  // Some share begins exactly where a segment ends.
  for (std::int64_t first = 1; first < 40; ++first) {
    check({0, first, 128});
  }
  // Shares of many chunks, with long stretches of one segment.
  check(segment_offsets(Lengths::power_law, 3000017, 300, 1));
}

TEMPLATE_TEST_CASE("Runs of keys match a naive loop, and positions count from the first value",
                   "[ragged]", ENGINES, TeamsOnHost) {
  std::int64_t round = 0;
  for_each_cutting([&](Integers offsets) {
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    const std::int64_t runs = std::ssize(offsets) - 1;
    Integers key_values(offsets.back());
    std::vector<std::int16_t> expected_keys(runs + 1, 77);
    for (std::int64_t run = 0; run < runs; ++run) {
      expected_keys[run] = static_cast<std::int16_t>(run % 3);
      std::fill(key_values.begin() + offsets[run], key_values.begin() + offsets[run + 1], run % 3);
    }
    const auto keys = field_of<TestType, std::int16_t>(key_values, ++round % 5 == 0 ? 2 : 1);
    const Field<TestType, double> x(row_major({offsets.back()}), whole_numbers(4, 0, 999),
                                    round % 4);
    const Field<TestType, bool> mask(row_major({offsets.back()}), whole_numbers(5, 0, 2));
    const auto unique = field_of<TestType, std::int16_t>(Integers(runs + 1, 77));
    const auto means = field_of<TestType, double>(Integers(runs + 1, 77));
    const auto places = field_of<TestType, std::int64_t>(Integers(runs + 1, 77));
    CHECK(tf::reduce_by_key(
              Place<TestType>::exec(), keys.array(), tf::masked(x.array(), mask.array()),
              unique.array(), std::tuple(means.array(), places.array()),
              tf::fuse(tf::Mean{}, tf::ArgMax{}), typename Place<TestType>::Strategy{}) == runs);

    Summaries expected(x.values(), mask.values(), offsets, false);
    expected.means.push_back(77);
    expected.places.push_back(77);
    CHECK((unique.values() == expected_keys));
    CHECK(misses(means.values(), expected.means, 0) == 0);
    CHECK((places.values() == expected.places));
  });
}

TEMPLATE_TEST_CASE("Outputs that are too short for the runs are refused, or get the first ones",
                   "[ragged]", ENGINES) {
  const auto keys = field_of<TestType, int>({5, 5, 2, 5, 5, 5, 9});
  const auto x = field_of<TestType, float>({1, 2, 3, 4, 5, 6, 7});
  const auto unique = field_of<TestType, int>({0, 0, 0});
  const auto out = field_of<TestType, float>({0, 0, 0});
  const Field<TestType, std::int64_t> count(Layout{}, whole_numbers(0, 0, 0));
  const auto exec = Place<TestType>::exec();
  const typename Place<TestType>::Strategy strategy;
  CHECK_REFUSED(
      tf::reduce_by_key(exec, keys.array(), x.array(), unique.array(), out.array(), tf::Sum{},
                        strategy),
      "truefold::reduce_by_key: keys of shape (7) has 4 runs, too many for output of shape (3)");
  CHECK(out.values() == std::vector<float>{0, 0, 0});

  tf::reduce_by_key(exec, keys.array(), x.array(), unique.array(), out.array(), count.array(),
                    tf::Sum{}, strategy);
  CHECK(count.values() == Integers{4});
  CHECK(unique.values() == std::vector{5, 2, 5});
  CHECK(out.values() == std::vector<float>{3, 3, 15});
}

TEMPLATE_TEST_CASE("Bad offsets are named by the calls that wait", "[ragged]", ENGINES) {
  const auto x = field_of<TestType, float>({1, 2, 3, 4});
  const auto exec = Place<TestType>::exec();
  const auto check = [&](const Integers& offsets) {
    tf::check_segments(exec, field_of<TestType, int>(offsets).array(), 4);
  };
  const std::string rule = ", but offsets must not fall, and must lie from 0 to 4";
  CHECK_NOTHROW(check({1, 1, 4, 4}));
  CHECK_REFUSED(check({0, 3, 2, 1}),
                "truefold::check_segments: segment 1 of offsets of shape (4) runs from 3 to 2" +
                    rule);
  CHECK_REFUSED(check({-1, 2}),
                "truefold::check_segments: segment 0 of offsets of shape (2) runs from -1 to 2" +
                    rule);
  CHECK_REFUSED(check({}),
                "truefold::check_segments: offsets of shape (0) needs one entry more than "
                "there are segments");
  CHECK_REFUSED(tf::reduce_segments(exec, x.array(), field_of<TestType, int>({0, 2, 5}).array()),
                "truefold::reduce_segments: segment 1 of offsets of shape (3) runs from 2 to 5" +
                    rule);
}

TEMPLATE_TEST_CASE("Bad offsets never lead outside the arrays", "[ragged]", ENGINES, TeamsOnHost) {
  constexpr std::int64_t length = 30011;
  constexpr std::int64_t margin = 5000;
  // A read beside the values would bring a NaN.
  const Field<TestType, float> x(row_major({length + 2 * margin}), [](std::int64_t i) {
    return i >= margin && i < margin + length ? 1 : std::nanf("");
  });
  using Floats = typename Field<TestType, float>::Array;
  for (int round = 0; round < 24; ++round) {
    Integers offsets = segment_offsets(Lengths::power_law, length, round % 2 == 0 ? 5 : 500, round);
    for (std::int64_t i = 0; i < std::ssize(offsets); ++i) {
      if (const std::uint64_t random = random_word(round, i);
          i == 1 || random % (1 + round * round) == 0) {
        offsets[i] = i == 1 ? -7 : static_cast<std::int32_t>(random >> 32U) >> (random >> 8U) % 20;
      }
    }
    const std::int64_t segments = std::ssize(offsets) - 1;
    const auto bounds = field_of<TestType, int>(offsets);
    const auto out = field_of<TestType, float>(Integers(segments + 2, -1));
    const auto call = [&] {
      tf::reduce_segments(Place<TestType>::exec(), Floats(x.array().data() + margin, length),
                          bounds.array(), Floats(out.array().data() + 1, segments), tf::Sum{},
                          typename Place<TestType>::Strategy{});
    };
    if (TestType::engine().memory == Memory::host) {
      CHECK_THROWS_AS(call(), std::invalid_argument);
    } else {
      call();
    }
    const std::vector<float> sums = out.values();
    CHECK((sums.front() == -1 && sums.back() == -1));
    CHECK(std::ranges::none_of(sums, [](float sum) { return std::isnan(sum); }));
  }
}

TEMPLATE_TEST_CASE("Ragged sums of random floats are accurate, and have the same bits every time",
                   "[ragged][fills-card]", ENGINES) {
  const Engine& engine = TestType::engine();
  for (const Kind kind : {Kind::segments, Kind::by_key}) {
    for (const Lengths lengths : all_lengths) {
      const CompositeCase composite(kind, Type::f32, 6000011, lengths, 3000);
      const Buffer first = run_composite(engine, composite);
      CHECK(composite.first_mismatch(first.data(), Accuracy::documented) == "");
      for (int round = 0; round < 3; ++round) {
        CHECK(std::equal(first.data(), first.data() + first.bytes(),
                         run_composite(engine, composite).data()));
      }
    }
  }
}

TEST_CASE("Dot products, masked sums and ragged sums agree with CUB", "[ragged][kernels]") {
  const Engine& engine = Gpu::engine();
  const Engine& cub = require_engine(Memory::gpu, "cub");
  for (const Kind kind : {Kind::dot, Kind::masked_sum, Kind::segments, Kind::by_key}) {
    const CompositeCase composite(kind, Type::f32, 300007, Lengths::power_law, 40);
    const auto results_of = [&](const Engine& contestant) {
      const Buffer output = run_composite(contestant, composite);
      CHECK(composite.first_mismatch(output.data(), contestant.accuracy) == "");
      const auto* const first = reinterpret_cast<const float*>(output.data());
      return std::vector(first, first + composite.form().results);
    };
    CHECK(misses(results_of(engine), results_of(cub), 1e-5) == 0);
  }
}

TEMPLATE_TEST_CASE("Segments and runs may lie beyond 2^32 elements", "[ragged][large]", ENGINES) {
  constexpr std::int64_t length = (std::int64_t{1} << 32) + 1000;
  const Memory memory = TestType::engine().memory;
  const Buffer ones(memory, length);
  ones.fill(std::byte{1});
  const typename Field<TestType, std::uint8_t>::Array x(
      reinterpret_cast<std::uint8_t*>(ones.data()), length);
  const auto exec = Place<TestType>::exec();
  const typename Place<TestType>::Strategy strategy;
  const auto offsets = field_of<TestType, std::int64_t>({3, 5, length - 10, length});
  CHECK(fetched<TestType>(tf::reduce_segments(exec, x, offsets.array(), tf::Sum{}, strategy)) ==
        std::vector<std::uint64_t>{2, length - 15, 10});

  // The values are their own keys, with a run of zeros in the middle.
  const Buffer zeros(Memory::host, 1000);
  zeros.fill(std::byte{0});
  ones.copy_from(zeros, length / 2, 1000);
  const auto unique = field_of<TestType, std::uint8_t>({9, 9, 9});
  const auto out = field_of<TestType, std::uint64_t>({9, 9, 9});
  CHECK(tf::reduce_by_key(exec, x, x, unique.array(), out.array(), tf::Sum{}, strategy) == 3);
  CHECK(out.values() == std::vector<std::uint64_t>{length / 2, 0, length / 2 - 1000});
}
