// The operators in the device's walks, for an AMD GPU. It needs neither Kokkos nor HIP's runtime.
#include <truefold/backends/gpu/kernels/tiles.hpp>
#include <truefold/backends/gpu/kernels/tiny.hpp>
#include <truefold/backends/gpu/labels/by_tally.hpp>
#include <truefold/backends/gpu/load/column_walk.hpp>
#include <truefold/backends/gpu/load/expression_walk.hpp>
#include <truefold/backends/kokkos/device/exact/estimate.hpp>
#include <truefold/backends/kokkos/device/ragged/tile.hpp>
#include <truefold/detail/job/exact_operators.hpp>
#include <truefold/detail/job/strided_walk.hpp>
#include <truefold/operators.hpp>

using namespace truefold;
using namespace truefold::detail;

__device__ int thread() { return static_cast<int>(__builtin_amdgcn_workitem_id_x()); }

template <class R, class T>
__global__ void __attribute__((amdgpu_flat_work_group_size(1, gpu::max_block_threads)))
wide_walks(R reducer, Input<T> input, std::int64_t length, typename R::Result* results) {
  constexpr gpu::ThreadWork work = gpu::work_for<R, T>;
  typename R::State states[work.wide_columns];
  for (auto& state : states) {
    state = reducer.identity();
  }
  gpu::ColumnWalk<T, work.wide_columns, true>{{input.data + input.kept(thread())}, 0, 1, length}
      .template take_all<work.wide_column_loads>(reducer, states, input.reduced);
  auto total = gpu::fold_run(reducer, gpu::Run<T>{input.data, length}, thread(), 64, 0, 1);
  for (const auto& state : states) {
    total = reducer.combine(total, state);
  }
  results[thread()] = reducer.finalize(total, length);
}

template <class R, class Walk>
__global__ void __attribute__((amdgpu_flat_work_group_size(1, gpu::max_block_threads)))
expression(R reducer, Walk walk, typename R::Result* results) {
  typename R::State states[] = {reducer.identity()};
  walk.take(reducer, states, walk.kept(thread()), 0, 1, walk.reduced.batches);
  results[thread()] = reducer.finalize(states[0], 0);
}

/// As much of Kokkos's team as a tile needs.
struct Team {
  std::int64_t number = 0;

  template <class Step> __device__ void lastly(int count, const Step& step) const {
    for (int i = thread(); i < count; i += 128) {
      step(i);
    }
  }
  template <class Step> __device__ void together(int count, const Step& step) const {
    lastly(count, step);
    __builtin_amdgcn_s_barrier();
  }
  template <class T> __device__ T* scratch(int /*count*/) const {
    extern __shared__ __attribute__((aligned(gpu::pack_bytes))) char memory[];
    return reinterpret_cast<T*>(memory);
  }
};

template <class Job>
__global__ void __attribute__((amdgpu_flat_work_group_size(1, gpu::block_threads)))
wide_segments(Job job, int cuts, Piece<typename Job::State>* pieces) {
  const Team team;
  kokkos::Tile<Job, 8> tile(team, job);
  tile.hold(job.bounds.length);
  team.together(tile.threads, [&](int own) { tile.copy(own); });
  tile.cuts = cuts;
  tile.reduce(team);
  tile.leave(team, pieces);
}

template <class R, class T>
__global__ void __attribute__((amdgpu_flat_work_group_size(1, gpu::block_threads)))
wide_tiles(R reducer, Input<T> input, gpu::Tiling tiling, gpu::TinySteps steps,
           Results<T> results) {
  constexpr gpu::ThreadWork work = gpu::work_for<R, T>;
  T* const tile = Team{}.scratch<T>(0);
  gpu::copy_to_tile<gpu::tile_threads, work.pack_width, work.pack_loads>(
      tile, thread(), input.data, tiling.elements, 0, tiling.tile_elements);
  __builtin_amdgcn_s_barrier();
  auto state = reducer.identity();
  tiling.take(reducer, state, tile, 0, thread(), 0);
  *results.target(thread()) = reducer.finalize(state, tiling.length);
  gpu::reduce_tiny(0, thread(), tiling.elements, steps, input, reducer, results);
}

template <class R, class T>
__global__ void digits(R reducer, Input<T> input, std::int64_t length, T* results) {
  results[thread()] =
      reducer.finalize(fold_strided<4>(reducer, input, thread(), 0, 1, length), length);
}

struct Atomics {
  template <class Word> __device__ static Word add(Word* to, Word value) {
    return __hip_atomic_fetch_add(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
  template <class Word> __device__ static void set_bits(Word* to, Word value) {
    __hip_atomic_fetch_or(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
};

template <class R, class T>
__global__ void __attribute__((amdgpu_flat_work_group_size(1, gpu::max_block_threads)))
tally(gpu::TallyKernel<R, gpu::LabelledInput<Operand<0>, Operand<1>, Tuple<T, int>>, Atomics, false>
          kernel) {
  kernel(Team{});
}

struct Doubts {
  bool* flag;
  TRUEFOLD_FUNCTION void raise() const { *flag = true; }
};
using Estimated = Exactly<Outcome::sum, kokkos::ByEstimate<Doubts>>;
using EstimatedMean = Exactly<Outcome::mean, kokkos::ByEstimate<Doubts>>;

template <class T, class... Ops>
constexpr std::tuple all_wide_walks{&wide_walks<PositionedIfNeeded<ReducerFor<Ops, T>>, T>...};

template <class T>
using WeightedAndMasked = gpu::ExpressionWalk<
    1, 8,
    Formula<ApplyMask, Tuple<Formula<AttachWeight, Tuple<Operand<0>, Operand<1>>>, Operand<2>>>,
    Tuple<T, T, bool>>;

template <class T> auto kernels() {
  return std::tuple(
      all_wide_walks<T, Sum, Prod, Mean, Variance, Min, ArgMax, Norm1, Norm2, NormInf, LogSumExp,
                     CountNonzero, Any, Estimated>,
      &expression<ReducerFor<Mean, Weighted<T, T>>, WeightedAndMasked<T>>,
      &expression<Counted<ReducerFor<EstimatedMean, Weighted<T, T>>>, WeightedAndMasked<T>>,
      &wide_tiles<ReducerFor<Sum, T>, T>, &wide_tiles<ReducerFor<Variance, T>, T>,
      &wide_segments<Ragged<ReducerFor<Sum, T>, T, T, Segments<int>>>,
      &digits<ReducerFor<ExactSum, T>, T>, &tally<ReducerFor<ExactSum, T>, T>);
}

auto every_kernel() {
  return std::tuple(kernels<float>(), kernels<double>(), all_wide_walks<int, Sum, BitXor, Max>);
}
