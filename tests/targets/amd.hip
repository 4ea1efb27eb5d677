// The operators in the device's walks, for an AMD GPU. It needs neither Kokkos nor HIP's runtime.
#include <truefold/backends/gpu/load/column_walk.hpp>
#include <truefold/backends/gpu/load/expression_walk.hpp>
#include <truefold/backends/kokkos/device/exact/estimate.hpp>
#include <truefold/backends/kokkos/ragged/walks.hpp>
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

template <class Job> __global__ void segments(Job job, Piece<typename Job::State>* pieces) {
  PathShare share(job.bounds, thread(), 64);
  share.enter(job.bounds, kokkos::segment_at(job.bounds, share.begin, 0, job.bounds.count));
  pieces[thread()] = kokkos::walk_segments(job, job.bounds, share, [](auto...) { return false; });
}

template <class R, class T>
__global__ void digits(R reducer, Input<T> input, std::int64_t length, T* results) {
  results[thread()] =
      reducer.finalize(fold_strided<4>(reducer, input, thread(), 0, 1, length), length);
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
      &segments<Ragged<ReducerFor<Sum, T>, T, T, Segments<int>>>,
      &digits<ReducerFor<ExactSum, T>, T>);
}

auto every_kernel() {
  return std::tuple(kernels<float>(), kernels<double>(), all_wide_walks<int, Sum, BitXor, Max>);
}
