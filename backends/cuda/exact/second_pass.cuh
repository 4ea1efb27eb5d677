// What the kernels of the second pass share: they end at once unless the first left a doubt, and
// they rewrite only the outputs that it marked.
#pragma once

#include <truefold/backends/cuda/exact/digit_adder.cuh>
#include <truefold/backends/cuda/exact/estimate.hpp>
#include <truefold/backends/cuda/runtime/launch.cuh>

namespace truefold::detail::cuda {

/// Null `doubts` mean that there was no first pass, and that every output is wanted.
__device__ __forceinline__ bool has_doubts(const Doubts* doubts) {
  ptx::await_previous_kernel();
  return doubts == nullptr || doubts->raised != 0;
}

/// Every block of the pass's last kernel calls this, once it has read the doubts.
__device__ __forceinline__ void retire_doubts(Doubts* doubts) {
  __syncthreads();
  if (doubts != nullptr && threadIdx.x == 0) {
    __threadfence();
    if (atomicAdd(&doubts->blocks, 1) + 1 == gridDim.x * gridDim.y) {
      *doubts = {};
    }
  }
}

/// One part, real or imaginary, of each output.
template <class OwnTask, class Out> struct PartResults {
  using Task = OwnTask;
  using Format = typename Task::Format;
  static constexpr bool unrounded = Task::outcome == Outcome::unrounded;
  using Part = std::conditional_t<unrounded, Superaccumulator<Format>, typename Format::Number>;
  static_assert(sizeof(Out) == Task::parts * sizeof(Part));

  Results<Out> results;
  int part;
  Doubts* doubts;

  __device__ __forceinline__ Part& operator[](std::int64_t output) const {
    return reinterpret_cast<Part*>(results.target(output))[part];
  }

  __device__ __forceinline__ bool wants([[maybe_unused]] std::int64_t output) const {
    if constexpr (unrounded) {
      return true;
    } else {
      return doubts == nullptr || is_doubtful((*this)[output]);
    }
  }

  __device__ __forceinline__ void store(std::int64_t output, Superaccumulator<Format>& sum) const {
    if constexpr (unrounded) {
      sum.carry();
      (*this)[output] = sum;
    } else {
      (*this)[output] = sum.template round<Part, Task::is_mean>();
    }
  }
};

template <class R, class Out> using PartResultsOf = PartResults<typename R::Task, Out>;

inline Grid grid_of(const ExactPlan& plan) {
  return {dim3(plan.blocks, plan.splits), dim3(plan.threads),
          static_cast<std::size_t>(plan.shared_bytes)};
}

template <class Format>
Superaccumulator<Format>* records_for(Workspace& workspace, const ExactPlan& plan) {
  return reinterpret_cast<Superaccumulator<Format>*>(
      plan.record_bytes > 0 ? workspace.block_partials(plan.record_bytes) : nullptr);
}

/// The job's kernel form, with this reducer for its exact operator.
template <template <class> class Reducer, class Job> auto kernel_form_by(const Job& job) {
  return kernel_form(job.with(with_reducer<Reducer>(job.op), job.results));
}

template <class R> R for_part(R reducer, int part) {
  reducer.part = part;
  return reducer;
}

} // namespace truefold::detail::cuda
