// The kernels for a reducer that has a tally. They read each element once.
#pragma once

#include <truefold/backends/gpu/labels/elements.hpp>
#include <truefold/backends/gpu/labels/variance_tally.hpp>

namespace truefold::detail::gpu {

struct ClearCells {
  Cell* cells;
  TRUEFOLD_FUNCTION void operator()(std::int64_t number) const { cells[number] = 0; }
};

template <class R, class In, class Atomics, bool InRuns> struct TallyKernel {
  static constexpr int batch = InRuns ? fitting(64, std::max(In::value_bytes, 1), In::most_kept)
                                      : fitting(96, std::max(In::element_bytes, 1), In::most_kept);
  static constexpr int pack_width = std::min(batch, TallyPlan::pack_width);
  static constexpr bool in_runs = InRuns;

  Tally<R> tally;
  In input;
  LabelShape shape;
  Slots slots;
  TallyPlan plan;
  Cell* cells;

  template <class Team> TRUEFOLD_FUNCTION void operator()(const Team& team) const {
    const int size = plan.rows * plan.pitch;
    auto* const words = reinterpret_cast<unsigned*>(team.template scratch<Cell>(size / 2));
    const std::int64_t tile = team.number / plan.splits;
    const std::int64_t first = tile * plan.width;
    const auto width = static_cast<int>(lesser<std::int64_t>(plan.width, slots.columns - first));
    const auto table_of = [&](int column, int copy) {
      return Table<Atomics>{cells + first + column,
                            slots.columns,
                            slots.size(),
                            words + (column * plan.copies + copy),
                            column * plan.copies + copy,
                            plan.width * plan.copies,
                            plan.pitch,
                            plan.copies};
    };
    team.together(plan.threads, [&](int thread) {
      for (int word = thread; word < size; word += plan.threads) {
        words[word] = 0;
      }
    });
    team.together(plan.threads, [&](int thread) {
      const int column = plan.across ? thread % plan.width : thread / plan.lanes;
      const int lane = plan.across ? thread / plan.width : thread % plan.lanes;
      if (column < width && lane < plan.lanes) {
        take(table_of(column, lane & (plan.copies - 1)), slots.first_column + first + column,
             team.number - tile * plan.splits, lane);
      }
    });
    const int count = size > 0 ? static_cast<int>(slots.groups) * width : 0;
    team.lastly(plan.threads, [&](int thread) {
      const int shares = count > 0 && count < plan.threads ? plan.threads / count : 1;
      for (int task = thread; task < count * shares; task += plan.threads) {
        tally.flush(table_of(task % width, 0), task % count / width, task / count, shares);
      }
    });
  }

private:
  /// The splits take stretches of the column in turn, and the lanes a stretch's packs.
  TRUEFOLD_FUNCTION void take(const Table<Atomics>& table, std::int64_t column, std::int64_t split,
                              int lane) const
    requires(!InRuns)
  {
    const int stretch = plan.lanes * batch;
    const int own = lane * pack_width;
    Stride<batch, pack_width> places{shape.output(column, 0), split * stretch + own,
                                     plan.lanes * pack_width, 0};
    const auto packs = input.packs_at(places);
    const Convoy convoy;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (; places.first - own < shape.length; places.first += plan.splits * stretch) {
      convoy.rejoin();
      places.left = static_cast<int>(lesser<std::int64_t>(shape.length - places.first, stretch));
      input.read(places, packs, range(), [&](const std::int32_t* groups, const auto& values) {
        tally.add(table, groups, values);
      });
    }
  }

  /// Each run of one label is covered by batches of its own, which start where packs do.
  TRUEFOLD_FUNCTION void take(const Table<Atomics>& table, std::int64_t column, std::int64_t split,
                              int lane) const
    requires InRuns
  {
    Stride<batch, pack_width> places{shape.output(column, 0), 0, pack_width, 0};
    const auto packs = input.packs_at(places);
    const Convoy convoy;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (std::int64_t next = split * plan.lanes; next < plan.batches;
         next += plan.splits * plan.lanes) {
      convoy.rejoin();
      const std::int64_t run = plan.run_batches.divide(next + lane);
      const std::int64_t start = run * shape.run;
      places.first = (start & -pack_width) + (next + lane - run * plan.run_batches.size) * batch;
      places.left = static_cast<int>(lesser<std::int64_t>(shape.length - places.first, batch));
      const std::int64_t end = start + shape.run - places.first;
      if (start < shape.length && end > 0) {
        input.read_alike(places, packs, range(),
                         start > places.first ? static_cast<int>(start - places.first) : 0,
                         static_cast<int>(lesser<std::int64_t>(end, batch)),
                         [&](std::int32_t group, const auto& values) {
                           tally.add(table, OneGroup{group}, values);
                         });
      }
    }
  }

  TRUEFOLD_FUNCTION LabelRange range() const {
    return {shape.first_label + slots.first_group, slots.groups};
  }
};

template <class R, class Out> struct EndTallies {
  Tally<R> tally;
  Ending<R, Out> end;
  LabelShape shape;
  Slots slots;
  const Cell* cells;

  TRUEFOLD_FUNCTION void operator()(std::int64_t slot) const {
    const std::int64_t group = slot / slots.columns;
    end(shape.output(slots.first_column + slot - group * slots.columns, slots.first_group + group),
        tally.state({cells + slot, slots.size()}));
  }
};

template <class R> struct ByTally {
  const R& reducer;
  const LabelShape& shape;
  TallySize size = size_for(reducer);
  Slots most = first_slots(shape, size);

  std::int64_t bytes() const { return most.size() * size.cells * std::int64_t{sizeof(Cell)}; }

  template <class Launcher, class In, class Out>
  void run(Launcher& launcher, const In& input, const Ending<R, Out>& end, void* memory) const {
    using Atomics = typename Launcher::Atomics;
    auto* const cells = static_cast<Cell*>(memory);
    if (shape.run >= min_run && shape.length > 0) {
      run_with<TallyKernel<R, In, Atomics, !Lean<R>>>(launcher, input, end, cells);
    } else {
      run_with<TallyKernel<R, In, Atomics, false>>(launcher, input, end, cells);
    }
  }

private:
  /// In shorter runs of one label, the batches would be too empty.
  static constexpr int min_run = 32;

  template <class Kernel, class Launcher, class In, class Out>
  void run_with(Launcher& launcher, const In& input, const Ending<R, Out>& end, Cell* cells) const {
    for (std::int64_t column = 0; column < shape.columns; column += most.columns) {
      for (std::int64_t group = 0; group < shape.groups; group += most.groups) {
        const Slots slots{column, std::min(most.columns, shape.columns - column), group,
                          std::min(most.groups, shape.groups - group)};
        const TallyPlan plan(shape, slots, size, Kernel::batch, Kernel::in_runs, launcher.limits(),
                             launcher.most_team_bytes());
        TallyLayout layout{plan.window};
        const Tally<R> tally(reducer, layout);
        launcher.each(slots.size() * size.cells, ClearCells{cells});
        launcher.teams(plan.teams, plan.rows * plan.pitch * word_bytes,
                       Kernel{tally, input, shape, slots, plan, cells});
        launcher.each(slots.size(), EndTallies<R, Out>{tally, end, shape, slots, cells});
      }
    }
  }

  static TallySize size_for(const R& own) {
    TallyLayout layout{0};
    [[maybe_unused]] const Tally<R> tally(own, layout);
    return layout.size;
  }
};

} // namespace truefold::detail::gpu
