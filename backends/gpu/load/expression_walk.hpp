// A thread's walk over an expression. Each batch is `Columns` outputs by `Loads` elements, and is
// loaded from all the arrays before any of it is used.
#pragma once

#include <truefold/backends/gpu/load/column_batches.hpp>
#include <truefold/backends/gpu/plan/joint_map.hpp>
#include <truefold/backends/gpu/plan/plan.hpp>

namespace truefold::detail::gpu {

/// Member `i` of `count`. An absent one rereads the last, so that no load waits for a test.
template <class T> TRUEFOLD_FUNCTION const T* member(const T* first, int i, int count, int pace) {
  // Otherwise nvcc sees that it is not negative, and takes two instructions for the product.
  const int bytes = kept_narrow(lesser(i * int{sizeof(T)}, (count - 1) * int{sizeof(T)}));
  const char* const address = reinterpret_cast<const char*>(first) + std::int64_t{bytes} * pace;
  return i == 0 ? first : reinterpret_cast<const T*>(address);
}
/// A counter has a stride of 0 or 1, so its pace is small.
TRUEFOLD_FUNCTION CounterAddress member(CounterAddress first, int i, int /*count*/, int pace) {
  const int distance = i * pace;
  return first + distance;
}

template <int Columns, int Loads, class F, class Arrays> struct ExpressionWalk;

template <int Columns, int Loads, class F, std::size_t... I, class... Ts>
struct ExpressionWalk<Columns, Loads, F, Items<std::index_sequence<I...>, Ts...>> {
  using Map = JointMap<sizeof...(Ts)>;
  using Addresses = Tuple<Address<Ts>...>;
  static constexpr int columns = Columns;

  Map kept;
  Map reduced;
  F formula;
  Addresses arrays;
  /// Whether the L2 cache should fetch what lies round each load.
  bool fetches_ahead;

  /// Adds the batches from `batch` up to `end`, `step` apart, to those outputs' states.
  template <class R>
  TRUEFOLD_FUNCTION void take(const R& reducer, typename R::State (&states)[Columns],
                              const typename Map::Start& outputs, std::int64_t batch, int step,
                              std::int64_t end) const {
    const Addresses tops{{opaque(at<I>(arrays) + outputs.offsets[I])}...};
    TRUEFOLD_DETAIL_KEEP_LOOP
    for (; batch < end; batch += step) {
      const typename Map::Start start = reduced(batch);
      if (start.count <= 0) {
        continue;
      }
      Tuple<Members<Ts>...> members;
      if ((is_narrow<Ts> || ...) && fetches_ahead) {
        (load<true, I, Ts>(at<I>(members), at<I>(tops), outputs.count, start), ...);
      } else {
        (load<false, I, Ts>(at<I>(members), at<I>(tops), outputs.count, start), ...);
      }
      TRUEFOLD_DETAIL_UNROLL
      for (int column = 0; column < Columns; ++column) {
        // The user's function is not called for a column past the last output.
        const bool is_spare = F::calls_user && column > 0 && column >= outputs.count;
        const auto batch_of = [&]<class T>(const Pack<T, Loads>& values) {
          LoadedBatch<T, Loads> own{
              {}, start.offsets[Map::number], reduced.step, is_spare ? 0 : start.count};
          TRUEFOLD_DETAIL_UNROLL
          for (int i = 0; i < Loads; ++i) {
            own.packs[i].values[0] = values.values[i];
          }
          return own;
        };
        apply_formula(formula, AccumulateInto<R>{reducer, states[column]},
                      batch_of(at<I>(members).values[column])...);
      }
    }
  }

private:
  /// A warp's load of wider elements is long enough by itself.
  template <class T>
  static constexpr bool is_narrow =
      can_fetch_round && Stored<T> && fills_alignment<T> && sizeof(T) <= 8;
  template <class T> using Members = Pack<Pack<T, Loads>, Columns>;

  template <bool Ahead, int Array, class T>
  TRUEFOLD_FUNCTION void load(Members<T>& members, Address<T> top, int outputs,
                              const typename Map::Start& start) const {
    TRUEFOLD_DETAIL_UNROLL
    for (int column = 0; column < Columns; ++column) {
      const Address<T> first =
          member(top + start.offsets[Array], column, outputs, kept.paces[Array]);
      TRUEFOLD_DETAIL_UNROLL
      for (int i = 0; i < Loads; ++i) {
        const Address<T> address = member(first, i, start.count, reduced.paces[Array]);
        if constexpr (Ahead && is_narrow<T>) {
          members.values[column].values[i] = load_and_fetch_round(address);
        } else {
          members.values[column].values[i] = load_pack<1>(address).values[0];
        }
      }
    }
  }
};

template <int Columns, int Loads, class R, class T, class Out, class F, std::size_t... I,
          class... Ts>
auto walk_over(const Plan& plan, const Reduction<R, T, Out>& job, const F& formula,
               [[maybe_unused]] const Items<std::index_sequence<I...>, Input<Ts>...>& others) {
  return ExpressionWalk<Columns, Loads, F, Tuple<T, Ts...>>{
      {job.arrays, Nest(job.arrays, job.shape, &Shape::kept), plan.outputs},
      {job.arrays, Nest(job.arrays, job.shape, &Shape::reduced), plan.elements},
      formula,
      {{job.input.data}, {at<I>(others).data}...},
      plan.fetches_ahead};
}

/// The walk that `plan_expression` has planned.
template <int Columns, int Loads, class R, class T, class Out>
auto expression_walk(const Plan& plan, const Reduction<R, T, Out>& job) {
  if constexpr (HasFormula<R>) {
    return walk_over<Columns, Loads>(plan, job, job.reducer.formula, job.reducer.secondaries);
  } else {
    return walk_over<Columns, Loads>(plan, job, Operand<0>{}, Tuple<>{});
  }
}

} // namespace truefold::detail::gpu
