// Where a kernel's results go.
#pragma once

#include <truefold/detail/reducer/binding.hpp>
#include <truefold/detail/shape/index_map.hpp>
#include <truefold/detail/utility/tuple.hpp>

namespace truefold::detail {

/// Writes a result to a pointer, or each part of it to one of a Tuple of them.
template <class T, class Result> TRUEFOLD_FUNCTION void put(T* target, const Result& result) {
  *target = convert<T>(result);
}
template <std::size_t... I, class... Targets, class Result>
TRUEFOLD_FUNCTION void put(const Items<std::index_sequence<I...>, Targets...>& targets,
                           const Result& result) {
  (put(at<I>(targets), at<I>(result)), ...);
}

template <class T> struct Results {
  T* data;
  IndexMap kept;

  TRUEFOLD_FUNCTION T* target(std::int64_t output) const { return data + kept(output); }

  /// Of the outputs `first`, `first + step`, and so on.
  template <int Count>
  TRUEFOLD_FUNCTION void targets(std::int64_t first, int step, T* (&result)[Count]) const {
    std::int64_t offsets[Count];
    kept.offsets(first, step, offsets);
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      result[i] = data + offsets[i];
    }
  }
};

template <class... Outs> struct Results<Separate<Outs...>> {
  Tuple<Results<Outs>...> parts;

  TRUEFOLD_FUNCTION auto target(std::int64_t output) const {
    return target(output, std::index_sequence_for<Outs...>{});
  }
  template <std::size_t... I>
  TRUEFOLD_FUNCTION auto target(std::int64_t output, std::index_sequence<I...> /*parts*/) const {
    return tuple_of(at<I>(parts).target(output)...);
  }

  template <class Targets, int Count>
  TRUEFOLD_FUNCTION void targets(std::int64_t first, int step, Targets (&result)[Count]) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      result[i] = target(first + std::int64_t{i} * step);
    }
  }
};

template <class Out> using Target = decltype(std::declval<const Results<Out>&>().target(0));

/// Writes `values` to the outputs from `first` on.
template <class Out, class Result> struct PutEach {
  Results<Out> results;
  std::int64_t first;
  Result* values;

  TRUEFOLD_FUNCTION void operator()(std::int64_t i) const {
    put(results.target(first + i), values[i]);
  }
};

/// Takes the finished state of each output.
template <class Out> struct Output : Results<Out> {
  std::int64_t length;

  template <class R>
  TRUEFOLD_FUNCTION void store(const R& reducer, std::int64_t output,
                               const typename R::State& state) const {
    put(this->target(output), reducer.finalize(state, length));
  }
};

/// Where a kernel's states go: to `partials[output * splits + split]`, for a later pass or for
/// other ranks, or if that is null, to the output.
template <class State, class Out> struct Destination {
  State* partials;
  std::int64_t splits;
  Output<Out> results;

  /// State i belongs to output `first + i * spacing`, if `i * spacing` is less than `limit`.
  template <class R, int Count>
  TRUEFOLD_FUNCTION void store(const R& reducer, std::int64_t first, int spacing, int limit,
                               std::int64_t split, const State (&states)[Count]) const {
    if (partials != nullptr) {
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (i * spacing < limit) {
          partials[(first + std::int64_t{i} * spacing) * splits + split] = states[i];
        }
      }
      return;
    }
    Target<Out> targets[Count];
    results.targets(first, spacing, targets);
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i * spacing < limit) {
        put(targets[i], reducer.finalize(states[i], results.length));
      }
    }
  }
};

} // namespace truefold::detail
