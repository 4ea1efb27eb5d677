// What the kernels of the second pass share: they end at once unless the first left a doubt, and
// they rewrite only the outputs that it marked.
#pragma once

#include <truefold/backends/cuda/exact/depositor.cuh>
#include <truefold/backends/cuda/exact/estimate.hpp>
#include <truefold/backends/cuda/finish.cuh>

namespace truefold::detail::cuda {

/// Null `doubts` mean that there was no first pass, and that every output is wanted.
__device__ __forceinline__ bool has_doubts(const Doubts* doubts) {
  await_previous_kernel();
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
template <class Task, class Out> struct PartResults {
  using Format = typename Task::Format;
  static constexpr bool unrounded = Task::outcome == Outcome::unrounded;
  using Part = std::conditional_t<unrounded, WideSum<Format>, typename Format::Number>;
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

  __device__ __forceinline__ void store(std::int64_t output, WideSum<Format>& sum) const {
    if constexpr (unrounded) {
      sum.carry();
      (*this)[output] = sum;
    } else {
      (*this)[output] = sum.template round<Part, Task::is_mean>();
    }
  }
};

template <class R, class Out> using PartResultsOf = PartResults<typename R::Task, Out>;

} // namespace truefold::detail::cuda
