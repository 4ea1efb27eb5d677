// Five classic ways to reduce a whole array. docs/kernels.md walks through them.
#pragma once

#include <truefold/backends/cuda/block/combine.cuh>

namespace truefold::detail::cuda::classic {

inline constexpr int tree_threads = 256;

/// Every `step`-th element from `first` on. A thread that has none returns the identity.
template <class R, class T>
__device__ typename R::State stride_over(const R& reducer, const Input<T>& input,
                                         std::int64_t output, std::int64_t length,
                                         std::int64_t first, std::int64_t step) {
  static_assert(!Ordered<R>, "truefold: the classic strategies take only commutative operators");
  auto state = reducer.identity();
  for (std::int64_t index = first; index < length; index += step) {
    reducer.accumulate(state, batch_of_one(input(output, index), output, index));
  }
  return state;
}

/// Halves the block's states in `tree` until `survivors` of them are left at its front.
template <class R, class State>
__device__ void halve(const R& reducer, State* tree, State own, unsigned survivors) {
  tree[threadIdx.x] = own;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half >= survivors; half /= 2) {
    if (threadIdx.x < half) {
      tree[threadIdx.x] = reducer.combine(tree[threadIdx.x], tree[threadIdx.x + half]);
    }
    __syncthreads();
  }
}

template <class R, class T>
__global__ void atomic_add_kernel(const __grid_constant__ R reducer,
                                  const __grid_constant__ Input<T> input, std::int64_t length,
                                  typename R::State* total) {
  using Atomic = std::conditional_t<Floating<typename R::State>, double, unsigned long long>;
  for (std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < length;
       index += std::int64_t{gridDim.x} * blockDim.x) {
    auto term = reducer.identity();
    reducer.accumulate(term, batch_of_one(input(0, index), 0, index));
    atomicAdd(reinterpret_cast<Atomic*>(total), static_cast<Atomic>(term));
  }
}

template <class R, class Out>
__global__ void store_kernel(const __grid_constant__ R reducer, const typename R::State* total,
                             const __grid_constant__ Output<Out> output) {
  output.store(reducer, 0, *total);
}

template <class R, class T>
__global__ void block_trees_kernel(const __grid_constant__ R reducer,
                                   const __grid_constant__ Input<T> input, std::int64_t length,
                                   typename R::State* partials) {
  __shared__ typename R::State tree[tree_threads];
  const std::int64_t first = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::int64_t step = std::int64_t{gridDim.x} * blockDim.x;
  halve(reducer, tree, stride_over(reducer, input, 0, length, first, step), 1);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = tree[0];
  }
}

template <class R, class T, class Out>
__global__ void one_block_kernel(const __grid_constant__ R reducer,
                                 const __grid_constant__ Input<T> input,
                                 const __grid_constant__ Output<Out> output) {
  __shared__ typename R::State tree[tree_threads];
  halve(reducer, tree, stride_over(reducer, input, 0, output.length, threadIdx.x, blockDim.x), 1);
  if (threadIdx.x == 0) {
    output.store(reducer, 0, tree[0]);
  }
}

template <class R, class T, class Out>
__global__ void one_warp_kernel(const __grid_constant__ R reducer,
                                const __grid_constant__ Input<T> input,
                                const __grid_constant__ Output<Out> output) {
  const auto own = stride_over(reducer, input, 0, output.length, threadIdx.x, warp_size);
  const auto total = combine_in_warp(reducer, own, warp_size);
  if (threadIdx.x == 0) {
    output.store(reducer, 0, total);
  }
}

template <class R, class T, class Out>
__global__ void one_block_shuffle_kernel(const __grid_constant__ R reducer,
                                         const __grid_constant__ Input<T> input,
                                         const __grid_constant__ Output<Out> output) {
  __shared__ typename R::State tree[tree_threads];
  halve(reducer, tree, stride_over(reducer, input, 0, output.length, threadIdx.x, blockDim.x),
        warp_size);
  if (threadIdx.x < warp_size) {
    const auto total = combine_in_warp(reducer, tree[threadIdx.x], warp_size);
    if (threadIdx.x == 0) {
      output.store(reducer, 0, total);
    }
  }
}

} // namespace truefold::detail::cuda::classic
