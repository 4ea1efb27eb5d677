// The kernels for many columns that lie side by side and share their labels, as the points of a
// monthly climatology do. The labels are sorted once, and each output's thread follows its group's
// list of indices.
#pragma once

#include <truefold/backends/gpu/labels/sort.hpp>

namespace truefold::detail::gpu {

template <class In> struct WriteGroups {
  In input;
  LabelShape shape;
  Entry* entries;

  TRUEFOLD_FUNCTION void operator()(std::int64_t index) const {
    const std::int32_t group = input.group_at(shape, 0, index);
    entries[index] = entry_of(group >= 0 ? group : shape.groups, index);
  }
};

/// Where each group's entries begin.
struct FindLists {
  const Entry* entries;
  int length;
  int* starts;

  TRUEFOLD_FUNCTION void operator()(std::int64_t group) const {
    int start = 0;
    for (int end = length; start < end;) {
      const int middle = (start + end) / 2;
      const bool is_before = group > key_of(entries[middle]);
      start = is_before ? middle + 1 : start;
      end = is_before ? end : middle;
    }
    starts[group] = start;
  }
};

template <int Size> struct Listed {
  static constexpr int size = Size;
  int count;
  int indices[Size];

  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return indices[i]; }
  TRUEFOLD_FUNCTION bool present(int i) const { return i < count; }
  TRUEFOLD_FUNCTION bool rising() const { return true; }
};

/// A few lanes take a tile of columns for one group, and the next lanes take its other groups. So
/// results that lie together are written together.
template <class R, class In, class Out> struct FollowLists {
  static constexpr int width = fitting(64, sizeof(typename R::State), 2);
  /// Lists are short, so each wait for memory counts.
  static constexpr int batch = width > 1 ? fitting(64, std::max(In::value_bytes, 1), In::most_kept)
                                         : 4;
  static constexpr int lanes = 16;
  static constexpr int tile_columns = width * lanes;
  Ending<R, Out> end;
  In input;
  LabelShape shape;
  Period<std::int64_t> groups;
  const Entry* entries;
  const int* starts;

  TRUEFOLD_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t tile = groups.divide(thread / lanes);
    const std::int64_t group = thread / lanes - tile * groups.size;
    const std::int64_t first = tile * tile_columns + thread % lanes;
    const auto exists = [&](int column) {
      return first + column * std::int64_t{lanes} < shape.columns;
    };
    if (!exists(0)) {
      return;
    }
    std::int64_t outputs[width];
    typename In::Rows rows[width];
    typename R::State states[width];
    // A spare column rereads the first, and a spare element the last, so that no load waits for a
    // test.
    TRUEFOLD_DETAIL_UNROLL
    for (int column = 0; column < width; ++column) {
      outputs[column] =
          shape.output(first + (exists(column) ? column : 0) * std::int64_t{lanes}, group);
      rows[column] = input.rows_of(outputs[column]);
      states[column] = end.reducer.identity();
    }
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int next = starts[group], last = starts[group + 1] - 1; next <= last; next += batch) {
      Listed<batch> places{last - next + 1, {}};
      typename In::template Loaded<batch> loaded[width];
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        places.indices[i] = static_cast<int>(place_of(entries[lesser(next + i, last)]));
      }
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        input.load(rows, places.indices[i], i, loaded);
      }
      TRUEFOLD_DETAIL_UNROLL
      for (int column = 0; column < width; ++column) {
        if (exists(column)) {
          input.accumulate(end.reducer, states[column], places, loaded[column]);
        }
      }
    }
    TRUEFOLD_DETAIL_UNROLL
    for (int column = 0; column < width; ++column) {
      if (exists(column)) {
        end(outputs[column], states[column]);
      }
    }
  }
};

struct ByLists {
  const LabelShape& shape;

  std::int64_t bytes() const { return sort_bytes(shape.length) + (shape.groups + 1) * word_bytes; }

  template <class Launcher, class In, class R, class Out>
  void run(Launcher& launcher, const In& input, const Ending<R, Out>& end, void* memory) const {
    auto* const entries = static_cast<Entry*>(memory);
    auto* const starts =
        reinterpret_cast<int*>(static_cast<char*>(memory) + sort_bytes(shape.length));
    launcher.each(shape.length, WriteGroups<In>{input, shape, entries});
    const Entry* const sorted = sort(launcher, entries, shape.length, shape.groups);
    launcher.each(shape.groups + 1, FindLists{sorted, static_cast<int>(shape.length), starts});
    using Follow = FollowLists<R, In, Out>;
    launcher.each(divide_up(shape.columns, Follow::tile_columns) * shape.groups * Follow::lanes,
                  Follow{end, input, shape, {shape.groups}, sorted, starts});
  }
};

} // namespace truefold::detail::gpu
