// A team's reduction of a tile of adjacent elements that is cut at any places. Its threads copy the
// tile to scratch side by side. Each then folds a stretch of its own there, as far as the first cut
// and from the last. Then each takes whole segments, and puts them together from those states.
#pragma once

#include <truefold/backends/gpu/load/tile.hpp>
#include <truefold/detail/job/ragged.hpp>

namespace truefold::detail::kokkos {

/// For each of its threads, at most `Ends` segments end in it.
template <class Job, int Ends> class Tile {
  using T = typename decltype(Job::input)::Value;
  using State = typename Job::State;
  static constexpr bool copies = Stored<T> && sizeof(T) <= 32;
  /// The stretches whose states are combined ahead, for a segment that spans them.
  static constexpr int group = 8;

public:
  static constexpr int threads = gpu::fitting(8 << 10, 2 * sizeof(State), 128);
  /// An odd stretch keeps the threads' reads in different banks of memory.
  static constexpr int stretch = copies ? gpu::fitting((16 << 10) / threads, sizeof(T), 32) - 1 : 7;
  static constexpr int size = threads * stretch;
  static constexpr int room = threads * std::min(Ends, stretch);

  struct Scratch {
    alignas(gpu::pack_bytes) alignas(T) T elements[copies ? size + threads : 1];
    /// Of each stretch: its first segment's elements, and its last segment's.
    State heads[threads];
    State tails[threads];
    State groups[threads / group + 1];
    /// This tile's, and that of all the team's tiles so far.
    Piece<State> own;
    Piece<State> all;
    /// Where the segments end in the tile.
    std::uint16_t ends[room];
    /// The first segment of each stretch.
    std::uint16_t owners[threads];
  };

  Scratch& scratch;
  /// The elements that it holds.
  std::int64_t first = 0;
  int count = 0;
  /// The first segment, and how many end here.
  std::int64_t segment = 0;
  int cuts = 0;
  /// Where the first segment begins.
  std::int64_t origin = 0;

  template <class Team>
  TRUEFOLD_FUNCTION Tile(const Team& team, const Job& job)
      : scratch(*team.template scratch<Scratch>(1)), job_(job) {
    team.lastly(1, [&](int /*thread*/) { scratch.all = job.sink.empty_piece(); });
  }

  /// As many as it can before element `stop`.
  TRUEFOLD_FUNCTION void hold(std::int64_t stop) {
    count = static_cast<int>(clamped<std::int64_t>(stop - first, 0, size));
  }

  /// Each thread calls this.
  TRUEFOLD_FUNCTION void copy([[maybe_unused]] int thread) const {
    if constexpr (has_packs) {
      if (job_.input.reduced.stride() == 1) {
        return gpu::copy_to_tile<threads, width, (stretch + 1) / width>(
            scratch.elements, thread, job_.input.data, job_.bounds.length, first, count);
      }
    }
    if constexpr (copies) {
      copy_strided(thread);
    }
  }

  /// Of the first `ends`, the number that lie at or before this place, which is `least` or more.
  TRUEFOLD_FUNCTION int ended_by(int place, int least, int ends) const {
    TRUEFOLD_DETAIL_KEEP_LOOP
    while (least < ends) {
      const int middle = (least + ends) >> 1;
      const bool has_ended = scratch.ends[middle] <= place;
      least = has_ended ? middle + 1 : least;
      ends = has_ended ? ends : middle;
    }
    return least;
  }

  /// Stores the segments that lie in the team's share and end here, and moves on to the next tile.
  template <class Team> TRUEFOLD_FUNCTION void reduce(const Team& team) {
    team.together((count + stretch - 1) / stretch, [&](int thread) { fold_stretch(thread); });
    team.together(count / (group * stretch), [&](int number) { combine_group(number); });
    const std::int64_t next_origin = origin_of(cuts);
    team.together(cuts + 1, [&](int number) {
      const State state = state_of(number);
      if (number == cuts) {
        scratch.own.tail = state;
      } else if (number == 0) {
        scratch.own.head = state;
      } else {
        job_.sink.store(segment + number, state);
      }
    });
    team.lastly(1, [&](int /*thread*/) {
      scratch.own.segment = cuts > 0 ? segment : -1;
      job_.sink.append(scratch.all, scratch.own);
    });
    origin = next_origin;
    first += count;
    segment += cuts;
  }

  template <class Team>
  TRUEFOLD_FUNCTION void leave(const Team& team, Piece<State>* of_teams) const {
    team.lastly(1, [&](int /*thread*/) { of_teams[team.number] = scratch.all; });
  }

private:
  static constexpr int width = std::max<int>(gpu::pack_bytes / sizeof(T), 1);
  static constexpr bool has_packs =
      copies && fills_alignment<T> && sizeof(T) <= gpu::pack_bytes && threads == 128;
  /// A run of keys counts its positions from the start of the vector.
  static constexpr bool restarts = requires(Job job) { job.bounds.offsets; };

  TRUEFOLD_FUNCTION T stored(int place) const {
    return job_.input.data[(first + place) * job_.input.reduced.stride()];
  }

  /// It issues several loads before it uses the first.
  TRUEFOLD_FUNCTION void copy_strided(int thread) const {
    constexpr int loads = sizeof(T) <= 8 ? 8 : 2;
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int place = thread; place < count; place += loads * threads) {
      T loaded[loads];
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < loads; ++i) {
        loaded[i] = stored(gpu::lesser(place + i * threads, count - 1));
      }
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < loads; ++i) {
        if (place + i * threads < count) {
          scratch.elements[place + i * threads] = loaded[i];
        }
      }
    }
  }

  TRUEFOLD_FUNCTION int lead() const {
    if constexpr (has_packs) {
      return job_.input.reduced.stride() == 1 ? gpu::lead_of<width>(job_.input.data + first) : 0;
    } else {
      return 0;
    }
  }

  /// Offsets that fall may give a segment that ends before it begins, but none outside the tile.
  TRUEFOLD_FUNCTION int end_of(int number) const {
    return number < cuts ? gpu::lesser<int>(scratch.ends[number], count) : count;
  }
  TRUEFOLD_FUNCTION int begin_of(int number) const { return number > 0 ? end_of(number - 1) : 0; }
  TRUEFOLD_FUNCTION std::int64_t origin_of(int number) const {
    return restarts && number > 0 ? first + begin_of(number) : origin;
  }

  /// Elements of that segment.
  TRUEFOLD_FUNCTION State fold(int number, int begin, int end) const {
    constexpr int loads = sizeof(State) > 64 ? 2 : 8;
    const CountingFrom<decltype(job_.reducer)> reducer{job_.reducer, origin_of(number)};
    [[maybe_unused]] const T* const elements = scratch.elements + lead();
    State state = reducer.identity();
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int place = begin; place < end; place += loads) {
      LoadedBatch<T, loads> batch{{}, first + place, 1, gpu::lesser(end - place, loads), 0};
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < loads; ++i) {
        if constexpr (!copies) {
          batch.packs[i].values[0] = stored(gpu::lesser(place + i, end - 1));
        } else if (i == 0 || i < end - place) {
          batch.packs[i].values[0] = elements[place + i];
        }
      }
      reducer.accumulate(state, batch);
    }
    return state;
  }

  TRUEFOLD_FUNCTION void fold_stretch(int thread) const {
    int begin = thread * stretch;
    const int end = gpu::lesser(begin + stretch, count);
    int number = ended_by(begin, 0, cuts);
    scratch.owners[thread] = static_cast<std::uint16_t>(number);
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (State* states = scratch.heads;; states = scratch.tails) {
      const int stop = gpu::lesser(end_of(number), end);
      states[thread] = scratch.tails[thread] = fold(number, begin, stop);
      if (stop == end || states == scratch.tails) {
        return;
      }
      number = ended_by(end - 1, number + 1, cuts);
      begin = clamped(begin_of(number), begin, end);
    }
  }

  TRUEFOLD_FUNCTION void combine_group(int number) const {
    const int from = number * group;
    State state = scratch.heads[from];
    if (scratch.owners[from] == scratch.owners[from + group - 1]) {
      TRUEFOLD_DETAIL_KEEP_LOOP
      for (int i = 1; i < group; ++i) {
        state = job_.reducer.combine(state, scratch.heads[from + i]);
      }
    }
    scratch.groups[number] = state;
  }

  /// Of all that a segment has in the tile.
  TRUEFOLD_FUNCTION State state_of(int number) const {
    const int begin = begin_of(number);
    const int end = end_of(number);
    int next = begin / stretch;
    const bool is_head = begin == next * stretch;
    if (end <= begin || (!is_head && end < gpu::lesser((next + 1) * stretch, count))) {
      return fold(number, begin, end);
    }
    State state = is_head ? scratch.heads[next] : scratch.tails[next];
    ++next;
    TRUEFOLD_DETAIL_KEEP_LOOP
    while (next * stretch < end) {
      const bool is_group = next % group == 0 && (next + group) * stretch <= end;
      state = job_.reducer.combine(state,
                                   is_group ? scratch.groups[next / group] : scratch.heads[next]);
      next += is_group ? group : 1;
    }
    return state;
  }

  const Job& job_;
};

} // namespace truefold::detail::kokkos
