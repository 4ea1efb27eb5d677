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
  std::int64_t output;
  int count;
  int indices[Size];

  TRUEFOLD_FUNCTION std::int64_t index(int i) const { return indices[i]; }
  TRUEFOLD_FUNCTION bool present(int i) const { return i < count; }
  TRUEFOLD_FUNCTION bool rising() const { return true; }
};

template <class R, class In, class Out> struct FollowLists {
  static constexpr int batch = In::element_bytes <= 12 ? 8 : 4;
  Ending<R, Out> end;
  In input;
  LabelShape shape;
  Period<std::int64_t> columns;
  const Entry* entries;
  const int* starts;

  TRUEFOLD_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t group = columns.divide(thread);
    Listed<batch> places{shape.output(thread - group * columns.size, group), 0, {}};
    typename R::State state = end.reducer.identity();
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (int next = starts[group], last = starts[group + 1] - 1; next <= last; next += batch) {
      places.count = last - next + 1;
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        places.indices[i] = static_cast<int>(place_of(entries[lesser(next + i, last)]));
      }
      input.accumulate(end.reducer, state, places);
    }
    end(places.output, state);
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
    launcher.each(shape.columns * shape.groups,
                  FollowLists<R, In, Out>{end, input, shape, {shape.columns}, sorted, starts});
  }
};

} // namespace truefold::detail::gpu
