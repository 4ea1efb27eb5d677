// A reduction of a vector that is cut into segments of any lengths, as the backends get it.
//
// The work is shared out by elements, so a segment may span many shares. Each share stores the
// segments that lie wholly inside it, and leaves a Piece. Joining the pieces, in order, completes
// the rest.
#pragma once

#include <truefold/detail/job/job.hpp>

namespace truefold::detail {

template <class State> struct Piece {
  /// Of the elements up to the first end of a segment, and of those after the last.
  State head;
  State tail;
  /// The segment that `head` belongs to. It is negative if none ends here, and then all is `tail`.
  std::int64_t segment;
};

/// The reducer and the output together.
template <class Core, class Out> struct SegmentSink {
  using State = typename Core::State;
  Core reducer;
  Results<Out> results;
  /// Segments from this number on are dropped.
  std::int64_t capacity;

  TRUEFOLD_FUNCTION void store(std::int64_t segment, const State& state) const {
    if (segment < capacity) {
      put(results.target(segment), reducer.finalize(state, 0));
    }
  }

  TRUEFOLD_FUNCTION Piece<State> empty_piece() const {
    return {reducer.identity(), reducer.identity(), -1};
  }

  /// Ends the segment whose elements in this piece are its tail.
  TRUEFOLD_FUNCTION void close(Piece<State>& piece, std::int64_t segment) const {
    if (piece.segment < 0) {
      piece.head = piece.tail;
      piece.segment = segment;
    } else {
      store(segment, piece.tail);
    }
    piece.tail = reducer.identity();
  }

  TRUEFOLD_FUNCTION void append(Piece<State>& piece, const Piece<State>& next) const {
    piece.tail = reducer.combine(piece.tail, next.segment < 0 ? next.tail : next.head);
    if (next.segment >= 0) {
      close(piece, next.segment);
      piece.tail = next.tail;
    }
  }

  /// For the piece of the whole vector.
  TRUEFOLD_FUNCTION void finish(const Piece<State>& whole) const {
    if (whole.segment >= 0) {
      store(whole.segment, whole.head);
    }
  }
};

/// The pieces from `first` up to `stop`, `spacing` apart, as one.
template <class Sink, class State>
TRUEFOLD_FUNCTION Piece<State> joined_pieces(const Sink& sink, const Piece<State>* pieces,
                                             std::int64_t first, std::int64_t spacing,
                                             std::int64_t stop) {
  auto piece = pieces[first];
  TRUEFOLD_DETAIL_KEEP_LOOP
  for (std::int64_t next = first + spacing; next < stop; next += spacing) {
    sink.append(piece, pieces[next]);
  }
  return piece;
}

template <class T> TRUEFOLD_FUNCTION T clamped(T value, T low, T high) {
  return value < low ? low : (value > high ? high : value);
}

/// Work is measured along a path that takes one step for each element and this many for each end of
/// a segment, so that empty ones count too.
inline constexpr int segment_cost = 16;

/// Segment s lies between offsets s and s + 1.
template <class Offset> struct Segments {
  const Offset* offsets;
  std::int64_t stride;
  std::int64_t count;
  /// The number of values. Every offset is forced into their range.
  std::int64_t length;

  TRUEFOLD_FUNCTION std::int64_t start(std::int64_t segment) const {
    return clamped<std::int64_t>(static_cast<std::int64_t>(offsets[segment * stride]), 0, length);
  }
  /// Where the end of a segment lies on the path.
  TRUEFOLD_FUNCTION std::int64_t end_on_path(std::int64_t segment) const {
    return start(segment + 1) + segment_cost * segment;
  }
  /// The first segment that does not end before this place on the path, or else `count`.
  TRUEFOLD_FUNCTION std::int64_t segment_at(std::int64_t place) const {
    std::int64_t low = 0;
    for (std::int64_t high = count; low < high;) {
      const std::int64_t middle = low + (high - low) / 2;
      if (end_on_path(middle) < place) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
  /// An upper bound, for the host, which cannot read the offsets.
  std::int64_t work() const { return length + segment_cost * count; }
};

/// One share of that path, and how far the work on it has come.
struct PathShare {
  std::int64_t begin;
  std::int64_t end;
  /// The end of the last segment.
  std::int64_t last;
  /// The current segment, its first element, and the next element to take.
  std::int64_t segment = 0;
  std::int64_t origin = 0;
  std::int64_t index = 0;

  template <class Offset>
  TRUEFOLD_FUNCTION PathShare(const Segments<Offset>& segments, std::int64_t share,
                              std::int64_t shares)
      : last(segments.start(segments.count)) {
    const std::int64_t first = segments.start(0);
    const std::int64_t span = (last > first ? last - first : 0) + segment_cost * segments.count;
    const std::int64_t stretch = (span + shares - 1) / shares;
    begin = first + share * stretch;
    end = begin + stretch;
  }

  /// `first_segment` is the first that does not end before `begin`.
  template <class Offset>
  TRUEFOLD_FUNCTION void enter(const Segments<Offset>& segments, std::int64_t first_segment) {
    segment = first_segment;
    origin = clamped<std::int64_t>(segments.start(segment), 0, last);
    index = clamped(begin - segment_cost * segment, origin, last);
  }

  /// The first element of the current segment that is no longer in this share.
  TRUEFOLD_FUNCTION std::int64_t limit() const { return end - segment_cost * segment; }
};

/// A segment is a run of equal keys.
template <class Key> struct KeyRuns {
  const Key* keys;
  std::int64_t stride;
  std::int64_t length;
  /// Gets each run's first key. Equal keys may differ, as -0 and +0 do.
  Key* unique;
  std::int64_t unique_stride;
  /// Gets the number of runs.
  std::int64_t* count;

  TRUEFOLD_FUNCTION Key key(std::int64_t index) const { return keys[index * stride]; }
  TRUEFOLD_FUNCTION bool ends_run(std::int64_t index) const {
    return index + 1 == length || !(key(index) == key(index + 1));
  }
  /// For the run that starts at `index`, unless the keys or the outputs end before it.
  TRUEFOLD_FUNCTION void name_run(std::int64_t run, std::int64_t index,
                                  std::int64_t capacity) const {
    if (index < length && run < capacity) {
      unique[run * unique_stride] = key(index);
    }
  }
  std::int64_t work() const { return length; }
};

/// `Bounds` is Segments or KeyRuns.
template <class R, class T, class Out, class Bounds> struct Ragged {
  using State = typename R::State;
  R reducer;
  Input<T> input;
  SegmentSink<CoreOf<R>, Out> sink;
  Bounds bounds;
};

/// A Job's cut. The output has `capacity` entries.
template <class Bounds> struct CutAt {
  Bounds bounds;
  std::int64_t capacity;
};

template <class In, class Op, class Out, class Bounds>
auto kernel_form(const Job<In, Op, Out, CutAt<Bounds>>& job) {
  auto core = counted(In::template bind<Op, Out>(job.op));
  auto reducer = job.inputs.behind_formula(core);
  auto input = job.inputs.primary();
  return Ragged<decltype(reducer), typename decltype(input)::Value, Out, Bounds>{
      reducer, input, {core, job.results, job.cut.capacity}, job.cut.bounds};
}

template <class Batch> struct ShiftedBatch : BatchView<Batch> {
  std::int64_t origin;
  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return this->batch.index(i) - origin; }
};

/// A reducer whose positions count from `origin`.
template <class R> struct CountingFrom {
  using State = typename R::State;
  static constexpr int secondary_bytes = secondary_bytes_of<R>;
  const R& reducer;
  std::int64_t origin;

  struct Consume {
    const CountingFrom& owner;
    State& state;
    template <class Batch> TRUEFOLD_FUNCTION void operator()(const Batch& batch) const {
      core_of(owner.reducer).accumulate(state, ShiftedBatch<Batch>{{batch}, owner.origin});
    }
  };

  TRUEFOLD_FUNCTION State identity() const { return reducer.identity(); }
  template <class Batch> TRUEFOLD_FUNCTION void accumulate(State& state, const Batch& batch) const {
    evaluate(reducer, Consume{*this, state}, batch);
  }
};

} // namespace truefold::detail
