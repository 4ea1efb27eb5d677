// The loops that a careful Kokkos user would write for the workloads: threaded, in memory order,
// and without branches. The plain sums stand beside the exact ones. Compiled once for each
// SUPPORT_TYPE.
#include "truefold_calls.hpp"

namespace support {
namespace {

using T = Element<Type::SUPPORT_TYPE>;
constexpr int max_arrays = 4;
/// A kernel cannot call that function.
template <Recipe recipe> constexpr bool is_weighted = has_weights(recipe);

/// The kept or the reduced axes of all the arrays, fastest first.
struct Axes {
  int rank = 0;
  std::int64_t size = 1;
  int extents[5] = {1};
  std::int64_t strides[5][max_arrays] = {};

  Axes(const Workload& load, bool reduced) {
    for (std::size_t place = 0, count = load.extents().size(); place < count; ++place) {
      const std::size_t axis = load.is_left ? place : count - 1 - place;
      if ((std::ranges::count(load.axes, axis) > 0) == reduced) {
        for (std::size_t array = 0; array < load.arrays.size(); ++array) {
          strides[rank][array] = load.arrays[array].layout.strides[axis];
        }
        size *= extents[rank++] = static_cast<int>(load.extents()[axis]);
      }
    }
  }
};

template <Recipe recipe> struct Cell {
  static constexpr int count = array_count(recipe);
  std::int64_t offsets[count] = {};

  KOKKOS_INLINE_FUNCTION void step(const Axes& axes, int level, std::int64_t by = 1) {
    for (int array = 0; array < count; ++array) {
      offsets[array] += by * axes.strides[level][array];
    }
  }
  KOKKOS_INLINE_FUNCTION Cell at(const Axes& axes, int number) const {
    Cell cell = *this;
    for (int level = 0; level + 1 < axes.rank; number /= axes.extents[level++]) {
      cell.step(axes, level, number % axes.extents[level]);
    }
    cell.step(axes, axes.rank > 0 ? axes.rank - 1 : 0, number);
    return cell;
  }
};

template <Recipe recipe> struct Totals {
  double sum = 0;
  double weight = 0;
  T peak = -HUGE_VALF;
  std::int64_t count = 0;

  KOKKOS_INLINE_FUNCTION void operator+=(const volatile Totals& other) {
    if constexpr (recipe != Recipe::masked_max) {
      sum += other.sum;
    }
    if constexpr (is_weighted<recipe>) {
      weight += other.weight;
    }
    if constexpr (recipe == Recipe::masked_max || recipe == Recipe::statistics) {
      peak = other.peak > peak ? other.peak : peak;
    }
    if constexpr (recipe == Recipe::statistics) {
      count += other.count;
    }
  }
};

template <Recipe recipe> struct Loop {
  using Place = Cell<recipe>;
  struct Finish {};
  /// The outputs that a CPU's task takes together.
  static constexpr int block = 256;

  const T* arrays[max_arrays];
  Axes kept;
  Axes reduced;
  bool is_across;
  /// Few outputs are each cut into pieces.
  int pieces;
  Totals<recipe>* partials;
  T* output;

  KOKKOS_INLINE_FUNCTION void add(Totals<recipe>& totals, const Place& cell) const {
    const auto value = [&](int array) { return arrays[array][cell.offsets[array]]; };
    if constexpr (recipe == Recipe::energy) {
      totals.sum +=
          (value(1) * value(1) + value(2) * value(2) + value(3) * value(3)) / (2 * value(0));
    } else if constexpr (recipe == Recipe::dot) {
      totals.sum += value(0) * value(1);
    } else {
      constexpr int last = Place::count - 1;
      const int wet = reinterpret_cast<const std::uint8_t*>(arrays[last])[cell.offsets[last]];
      const T share = is_weighted<recipe> ? value(1) * static_cast<T>(wet) : static_cast<T>(wet);
      if constexpr (recipe != Recipe::masked_max) {
        totals.sum += value(0) * share;
      }
      if constexpr (is_weighted<recipe>) {
        totals.weight += share;
      }
      if constexpr (recipe == Recipe::masked_max || recipe == Recipe::statistics) {
        const T candidate = truefold::detail::choose(wet != 0, value(0), T{-HUGE_VALF});
        totals.peak = candidate > totals.peak ? candidate : totals.peak;
      }
      if constexpr (recipe == Recipe::statistics) {
        totals.count += wet;
      }
    }
  }

  KOKKOS_INLINE_FUNCTION void store(std::int64_t number, const Totals<recipe>& totals) const {
    output[number] = static_cast<T>(recipe == Recipe::masked_max ? totals.peak
                                    : is_weighted<recipe>        ? totals.sum / totals.weight
                                                                 : totals.sum);
    if constexpr (recipe == Recipe::statistics) {
      output[kept.size + number] = totals.peak;
      reinterpret_cast<std::int64_t*>(output + 2 * kept.size)[number] = totals.count;
    }
  }
  KOKKOS_INLINE_FUNCTION void end(int number, int piece, const Totals<recipe>& totals) const {
    pieces > 1 ? void(partials[piece * kept.size + number] = totals) : store(number, totals);
  }
  KOKKOS_INLINE_FUNCTION void operator()(Finish /*tag*/, int number) const {
    Totals<recipe> totals;
    for (int piece = 0; piece < pieces; ++piece) {
      totals += partials[piece * kept.size + number];
    }
    store(number, totals);
  }
  KOKKOS_INLINE_FUNCTION int start_of(int piece) const {
    return static_cast<int>(reduced.size * piece / pieces);
  }

  /// Calls `take(cell, length)` for each stretch of a piece along the fastest reduced axis.
  template <class Take>
  void for_each_run(const Place& top, int begin, int stop, const Take& take) const {
    const int run = reduced.extents[0];
    for (int index = begin; index < stop;) {
      Place row = top.at(reduced, index);
      const int rows = index % run == 0 && reduced.rank > 1 && stop - index >= run
                           ? std::min((stop - index) / run,
                                      reduced.extents[1] - index / run % reduced.extents[1])
                           : 1;
      const int length = std::min(run - index % run, stop - index);
      for (int left = rows; left > 0; --left, row.step(reduced, 1), index += length) {
        take(row, length);
      }
    }
  }

  void run_on_host(int first, int count, int piece) const {
    Place top = Place().at(kept, first);
    Totals<recipe> totals[block];
    if (is_across) {
      for_each_run(top, start_of(piece), start_of(piece + 1), [&](Place row, int length) {
        for (; length > 0; --length, row.step(reduced, 0)) {
          Place cell = row;
          for (int own = 0; own < count; ++own, cell.step(kept, 0)) {
            add(totals[own], cell);
          }
        }
      });
    }
    for (int own = 0; own < count; ++own, top.step(kept, 0)) {
      Totals<recipe> total = totals[own];
      const auto take = [&](Place cell, int length) {
        for (; length > 0; --length, cell.step(reduced, 0)) {
          add(total, cell);
        }
      };
      if (!is_across && pieces == 1 && reduced.rank == 1) {
        take(top, reduced.extents[0]);
      } else if (!is_across) {
        for_each_run(top, start_of(piece), start_of(piece + 1), take);
      }
      end(first + own, piece, total);
    }
  }

  /// On a device, a thread for each output and piece, or for long rows a team.
  KOKKOS_INLINE_FUNCTION void operator()(int thread) const {
    const auto number = static_cast<int>(thread % kept.size);
    const auto piece = static_cast<int>(thread / kept.size);
    const Place top = Place().at(kept, number);
    Totals<recipe> totals;
    for (int index = piece; index < reduced.size; index += pieces) {
      add(totals, top.at(reduced, index));
    }
    end(number, piece, totals);
  }
  template <class Team>
    requires(!std::is_integral_v<Team>)
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int number = team.league_rank() / pieces;
    const int piece = team.league_rank() % pieces;
    const Place top = Place().at(kept, number);
    Totals<recipe> totals;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, start_of(piece), start_of(piece + 1)),
        [&](int index, Totals<recipe>& own) { add(own, top.at(reduced, index)); }, totals);
    Kokkos::single(Kokkos::PerTeam(team), [&] { end(number, piece, totals); });
  }
};

template <class Where, Memory memory, Recipe recipe> Call make_loop(const Workload& load) {
  using Exec = std::remove_cvref_t<decltype(Where::exec())>;
  const bool is_across =
      std::ranges::count(load.axes, load.is_left ? 0 : load.extents().size() - 1) == 0;
  Loop<recipe> model{{}, {load, false}, {load, true}, is_across};
  const int run = model.kept.extents[0];
  const int run_blocks = (run + model.block - 1) / model.block;
  const auto outputs = static_cast<int>(model.kept.size);
  const int blocks = outputs / run * run_blocks;
  const bool has_teams = memory == Memory::gpu && !is_across && model.reduced.size >= 32;
  const std::int64_t wanted = memory == Memory::host
                                  ? 8 * Where::exec().concurrency() / blocks
                                  : Where::exec().concurrency() / (has_teams ? 128 : 1) / outputs;
  model.pieces =
      static_cast<int>(std::max<std::int64_t>(std::min(wanted, model.reduced.size / 256), 1));
  const Buffer partials(memory, model.pieces > 1 ? model.pieces * model.kept.size * 32 : 0);
  return [=, exec = Where::exec()](const void* input, void* output) {
    Loop<recipe> loop = model;
    for (std::size_t array = 0; array < load.arrays.size(); ++array) {
      loop.arrays[array] = load.data_of<T>(array, input);
    }
    loop.partials = reinterpret_cast<Totals<recipe>*>(partials.data());
    loop.output = static_cast<T*>(output);
    if constexpr (memory == Memory::host) {
      Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(exec, 0, blocks * loop.pieces), [&](int task) {
        const int first = task / loop.pieces % run_blocks * loop.block;
        loop.run_on_host(task / loop.pieces / run_blocks * run + first,
                         std::min(loop.block, run - first), task % loop.pieces);
      });
    } else if (has_teams) {
      // Without the hint, Kokkos passes so large a loop in constant memory, which no graph can
      // record.
      Kokkos::parallel_for(Kokkos::Experimental::require(
                               Kokkos::TeamPolicy<Exec>(exec, outputs * loop.pieces, Kokkos::AUTO),
                               Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                           loop);
    } else {
      Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(exec, 0, outputs * loop.pieces), loop);
    }
    if (loop.pieces > 1) {
      Kokkos::parallel_for(
          Kokkos::RangePolicy<Exec, typename Loop<recipe>::Finish>(exec, 0, outputs), loop);
    }
  };
}

template <class Where, Memory memory> Call make(const Workload& load) {
  using enum Recipe;
  const std::array makers{
      make_loop<Where, memory, masked_sum>,    make_loop<Where, memory, masked_max>,
      make_loop<Where, memory, weighted_mean>, make_loop<Where, memory, weighted_mean>,
      make_loop<Where, memory, statistics>,    make_loop<Where, memory, dot>,
      make_loop<Where, memory, dot>,           make_loop<Where, memory, energy>,
      make_loop<Where, memory, energy>};
  return makers.at(static_cast<std::size_t>(load.recipe))(load);
}

template <class Where, Memory memory> bool add() {
  register_engine({"kokkos", memory, Accuracy::loose}).workloads[Type::SUPPORT_TYPE] =
      make<Where, memory>;
  return true;
}

#if !TRUEFOLD_DETAIL_HAS_GPU
[[maybe_unused]] const bool added = add<OnHost, Memory::host>();
#elif defined(SUPPORT_HAS_KOKKOS_GPU)
[[maybe_unused]] const bool added = add<OnKokkosGpu, Memory::gpu>();
#endif

} // namespace
} // namespace support
