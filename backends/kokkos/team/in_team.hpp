// A reduction by the threads of a Kokkos team, inside the user's kernel.
#pragma once

#include <truefold/backends/kokkos/device/exact/estimate.hpp>
#include <truefold/detail/arch/traps.hpp>
#include <truefold/detail/job/exact_operators.hpp>
#include <truefold/detail/kokkos/spaces.hpp>

namespace truefold::detail::kokkos {

/// A reducer as Kokkos takes one. Its shuffles move whole words.
template <class R> struct TeamReducer {
  struct alignas(sizeof(typename R::State) <= 4
                     ? 4
                     : std::max<std::size_t>(alignof(typename R::State), 8)) Words {
    typename R::State state;
  };
  using reducer = TeamReducer;
  using value_type = Words;
  using result_view_type = Kokkos::View<Words, Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>;

  const R& core;
  Words& total;

  KOKKOS_INLINE_FUNCTION void init(Words& own) const { own.state = core.identity(); }
  KOKKOS_INLINE_FUNCTION void join(Words& own, const Words& other) const {
    own.state = core.combine(own.state, other.state);
  }
  KOKKOS_INLINE_FUNCTION Words& reference() const { return total; }
  KOKKOS_INLINE_FUNCTION result_view_type view() const { return result_view_type(&total); }
  KOKKOS_INLINE_FUNCTION bool references_scalar() const { return true; }
};

/// All its elements are present, so an exact sum can read them where they lie.
template <class T, int Size> struct WholeBatch : BatchView<LoadedBatch<T, Size>> {
  TRUEFOLD_FUNCTION bool present(int /*i*/) const { return true; }
  const T* in_place() const { return this->batch.packs[0].values; }
};

/// The elements `function(i)` for each i below `count`.
template <class Function, class Index> struct TeamElements {
  using Value = std::decay_t<std::invoke_result_t<const Function&, Index>>;
  const Function& function;
  Index count;

  template <class R>
  KOKKOS_INLINE_FUNCTION void add_one(const R& reducer, typename R::State& state, Index i) const {
    reducer.accumulate(state, OneOfMany<Value>{batch_of_one<Value>(function(i), 0, i)});
  }

  /// Those from `begin` up to `end`, on one thread. They take Size at a time, if Least are left.
  template <int Size, int Least, class R>
  KOKKOS_INLINE_FUNCTION void add(const R& reducer, typename R::State& state, Index begin,
                                  Index end) const {
    if constexpr (Size > 1) {
      while (end - begin >= Least) {
        LoadedBatch<Value, Size> batch;
        batch.first = begin;
        batch.step = 1;
        batch.count = Size == Least || end - begin >= Size ? Size : static_cast<int>(end - begin);
        for (int i = 0; i < batch.count; ++i) {
          batch.packs[i].values[0] = function(static_cast<Index>(begin + i));
        }
        for (int i = batch.count; i < Size; ++i) {
          batch.packs[i].values[0] = Value{};
        }
        if (batch.count == Size) {
          reducer.accumulate(state, WholeBatch<Value, Size>{{batch}});
        } else if constexpr (Size > Least) {
          reducer.accumulate(state, batch);
        }
        begin += batch.count;
      }
    }
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (; begin < end; ++begin) {
      add_one(reducer, state, begin);
    }
  }
};

/// Leaves a note for the thread that rounds an estimate.
struct OwnDoubts {
  bool* raised;

  TRUEFOLD_FUNCTION void raise() const { *raised = true; }

  template <class Exact> TRUEFOLD_FUNCTION auto operator()(const Exact& /*op*/) const {
    return Exactly<outcome_of<Exact>, ByEstimate<OwnDoubts>>{{*this}};
  }
};

/// Exact operators get an estimate. All threads then have the same state, and so the same doubts.
/// Each redoes those by itself, as it does an operator that needs its elements in order.
template <class Member, class Elements, class Op>
KOKKOS_INLINE_FUNCTION auto reduce_in_device_team(const Member& team, const Elements& elements,
                                                  const Op& op) {
  using Value = typename Elements::Value;
  const auto reducer = reducer_for<Value, Side::device>(op);
  if constexpr (!Ordered<decltype(reducer)>) {
    bool is_in_doubt = false;
    const auto first =
        reducer_for<Value, Side::device>(Rebuild<Value, OwnDoubts>{{&is_in_doubt}}(op));
    using Own = TeamReducer<std::remove_const_t<decltype(first)>>;
    typename Own::Words total;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, elements.count),
        [&](decltype(elements.count) i, typename Own::Words& own) {
          elements.add_one(first, own.state, i);
        },
        Own{first, total});
    const auto result = first.finalize(total.state, elements.count);
    if (exact_count<Op> == 0 || !is_in_doubt) {
      return result;
    }
  }
  auto state = reducer.identity();
  elements.template add<1, 1>(reducer, state, 0, elements.count);
  return reducer.finalize(state, elements.count);
}

/// Each thread takes one stretch of the elements.
template <class Member, class Elements, class R>
typename R::Result reduce_in_host_team(const Member& team, const Elements& elements,
                                       const R& reducer) {
  using Index = decltype(elements.count);
  using Own = TeamReducer<R>;
  const int threads = team.team_size();
  const auto border = [&](int rank) {
    const auto count = static_cast<std::int64_t>(elements.count);
    return static_cast<Index>(threads == 1 ? rank * count
                                           : std::min(rank * divide_up(count, threads), count));
  };
  typename Own::Words own{reducer.identity()};
  const Index end = border(team.team_rank() + 1);
  if constexpr (HoldsExact<R>) {
    elements.template add<128, 12>(reducer, own.state, border(team.team_rank()), end);
  } else {
    constexpr int batch = 16;
    for (Index begin = border(team.team_rank()), stop = 0; begin < end; begin = stop) {
      stop = end - begin > batch * max_chain ? static_cast<Index>(begin + batch * max_chain) : end;
      auto part = reducer.identity();
      elements.template add<batch, batch>(reducer, part, begin, stop);
      own.state = begin == 0 ? part : reducer.combine(own.state, part);
    }
  }
  if (threads == 1) {
    return reducer.finalize(own.state, elements.count);
  }
  // Kokkos has room for so many bytes of each thread, and keeps no order.
  if constexpr (sizeof(own) <= 512 && !Ordered<R>) {
    team.team_reduce(Own{reducer, own});
    return reducer.finalize(own.state, elements.count);
  } else {
    auto total = reducer.identity();
    for (int rank = 0; rank < threads; ++rank) {
      const auto* other = &own.state;
      team.team_broadcast(other, rank);
      total = reducer.combine(total, *other);
    }
    team.team_barrier();
    return reducer.finalize(total, elements.count);
  }
}

/// A fused operator's result becomes Values, since a kernel cannot use a std::tuple.
struct ForKernel {
  template <class Result> TRUEFOLD_FUNCTION Result operator()(const Result& result) const {
    return result;
  }
  template <class Indices, class... Ts>
  TRUEFOLD_FUNCTION auto operator()(const Items<Indices, Ts...>& results) const {
    return map_values(*this, results);
  }
};

} // namespace truefold::detail::kokkos
