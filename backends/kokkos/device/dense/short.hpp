// The tiny and the tiles kernel, for outputs of few elements, in Kokkos's teams.
#pragma once

#include <truefold/backends/gpu/kernels/tiles.hpp>
#include <truefold/backends/gpu/kernels/tiny.hpp>
#include <truefold/backends/kokkos/device/dense/lanes.hpp>

namespace truefold::detail::kokkos {

template <class R, class T, class Out> struct TinyTeams {
  std::int64_t outputs;
  gpu::TinySteps steps;
  Input<T> input;
  R reducer;
  Results<Out> results;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    team.lastly(gpu::block_threads, [&](int thread) {
      gpu::reduce_tiny(team.number, thread, outputs, steps, input, reducer, results);
    });
  }
};

template <class Exec, class R, class T, class Out>
void launch_tiny(const char* call, const Exec& exec, const gpu::Plan& plan,
                 const Reduction<R, T, Out>& job) {
  // No more than every card can hold.
  constexpr int min_blocks = std::min(gpu::tiny_work<R, T>.min_blocks, 4);
  launch_teams<Kokkos::LaunchBounds<gpu::block_threads, min_blocks>>(
      call, exec, {plan.blocks, gpu::block_threads, 0},
      TinyTeams<R, T, Out>{
          job.shape.outputs(), {job.shape, job.input.reduced}, job.input, job.reducer, job.output});
}

template <class R, class T, class Out> struct TileTeams {
  using State = typename R::State;
  static constexpr int width = gpu::work_for<R, T>.pack_width;
  static constexpr int loads = gpu::work_for<R, T>.pack_loads;
  using Word = gpu::Word<T, width>;

  const T* data;
  gpu::Tiling tiling;
  std::int64_t tiles;
  LaneTable table;
  R reducer;
  Output<Out> results;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Team<Member>& team) const {
    T* const tile = reinterpret_cast<T*>(team.template scratch<Word>(loads * gpu::tile_threads));
    const int outputs = team.number + 1 < tiles ? tiling.tile_outputs : tiling.last_tile_outputs;
    const std::int64_t start = team.number * tiling.tile_elements;
    team.together(gpu::tile_threads, [&](int thread) {
      gpu::copy_to_tile<gpu::tile_threads, width, loads>(tile, thread, data, tiling.elements, start,
                                                         outputs * tiling.length);
    });

    const T* const first = tile + gpu::lead_of<width>(data + start);
    const std::int64_t first_output = team.number * tiling.tile_outputs;
    const auto finish = [&](int output, const State& state) {
      results.store(reducer, first_output + output, state);
    };
    State* const states = team.template scratch<State>(table.size());
    team.lastly(outputs << tiling.lane_bits, [&](int item) {
      const int output = item >> tiling.lane_bits;
      const int lane = item & (table.lanes - 1);
      State state = reducer.identity();
      tiling.take(reducer, state, first, first_output, output, lane);
      if (table.lanes == 1) {
        finish(output, state);
      } else {
        states[table.place(lane, output)] = state;
      }
    });
    if (table.lanes > 1) {
      team.member.team_barrier();
      table.combine(team, reducer, states, outputs, finish);
    }
  }
};

/// A single lane needs none.
inline LaneTable lane_table(const gpu::Plan& plan, const gpu::Tiling& tiling) {
  const int outputs = plan.blocks > 1 ? tiling.tile_outputs : tiling.last_tile_outputs;
  return {plan.lanes, {plan.lanes > 1 ? outputs : 1}};
}

template <class Exec, class R, class T, class Out>
void launch_tiles(const char* call, const Exec& exec, const gpu::Plan& plan,
                  const Reduction<R, T, Out>& job) {
  using Kernel = TileTeams<R, T, Out>;
  const gpu::Tiling tiling(plan, job.shape, sizeof(T));
  const LaneTable table = lane_table(plan, tiling);
  const int bytes = scratch_bytes<typename Kernel::Word>(Kernel::loads * gpu::tile_threads) +
                    scratch_bytes<typename R::State>(table.size());
  launch_teams<Kokkos::LaunchBounds<gpu::max_block_threads, gpu::work_for<R, T>.min_blocks>>(
      call, exec, {plan.blocks, gpu::tile_threads, bytes},
      Kernel{job.input.data, tiling, plan.blocks, table, job.reducer, job.output});
}

} // namespace truefold::detail::kokkos
