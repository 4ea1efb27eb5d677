// A tally's digits, where one thread overtakes another.
#include <truefold/backends/gpu/labels/tallies.hpp>

#include <catch2/catch_test_macros.hpp>

#include <functional>
#include <vector>

using namespace truefold::detail;

namespace {

/// Runs `interruption` after the first addition.
struct Interrupted {
  static inline std::function<void()> interruption;

  template <class Word> static Word add(Word* to, Word value) {
    const Word old = std::exchange(*to, *to + value);
    if (interruption) {
      std::exchange(interruption, nullptr)();
    }
    return old;
  }
  template <class Word> static void set_bits(Word* to, Word value) { *to |= value; }
};

} // namespace

TEST_CASE("Terms that cancel give +0, though one overtakes the other", "[labels]") {
  const SuperaccumulatorReducer<double> reducer{{}, true};
  gpu::TallyLayout layout{0};
  const gpu::Tally<SuperaccumulatorReducer<double>> tally(reducer, layout);
  std::vector<gpu::Cell> cells(layout.size.cells);
  const gpu::Table<Interrupted> table{cells.data(), 1, 1};
  const auto add = [&](double value) {
    const std::int32_t group[] = {0, 0};
    tally.add(table, group, batch_of_one(value, 0, 0));
  };
  Interrupted::interruption = [&] { add(-0.1); };
  add(0.1);
  CHECK(from_bits<std::uint64_t>(reducer.finalize(tally.state({cells.data(), 1}), 2)) == 0);
}
