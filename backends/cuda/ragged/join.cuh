// Joins pieces as a tree, in their order.
#pragma once

#include <truefold/backends/cuda/block/combine.cuh>
#include <truefold/backends/cuda/runtime/launch.cuh>
#include <truefold/detail/job/ragged.hpp>

namespace truefold::detail::cuda {

/// Joins a block's pieces, which are in shared memory, into `joined[blockIdx.x]`. If `joined` is
/// null, they are the whole vector's.
template <class Sink, class State>
__device__ __forceinline__ void join_in_block(const Sink& sink, Piece<State>* pieces, int count,
                                              Piece<State>* joined) {
  const int thread = threadIdx.x;
#pragma unroll 1
  for (int distance = 1; distance < count; distance *= 2) {
    __syncthreads();
    if (const int left = 2 * distance * thread; left + distance < count) {
      sink.append(pieces[left], pieces[left + distance]);
    }
  }
  if (thread == 0 && joined != nullptr) {
    joined[blockIdx.x] = pieces[0];
  } else if (thread == 0) {
    sink.finish(pieces[0]);
  }
}

template <class State>
inline constexpr int join_threads = fitting(max_block_shared_bytes, sizeof(Piece<State>), 1024);

template <class Sink, class State = typename Sink::State>
__global__ void __launch_bounds__(join_threads<State>)
    join_kernel(const __grid_constant__ Sink sink, const Piece<State>* pieces, int count,
                Piece<State>* joined) {
  ptx::release_next_kernel();
  ptx::await_previous_kernel();
  const int first = blockIdx.x * blockDim.x;
  const int own_count = min(count - first, static_cast<int>(blockDim.x));
  Piece<State>* const own = shared_memory<Piece<State>>();
  if (threadIdx.x < own_count) {
    own[threadIdx.x] = pieces[first + threadIdx.x];
  }
  join_in_block(sink, own, own_count, joined);
}

/// Each level of the tree of joins has at most half as many pieces as the one before, and lies
/// behind it in memory.
inline constexpr std::size_t room_for_joins = 2;

/// Joins the pieces into `*whole`, or completes the output if that is null.
template <class Sink, class State>
void launch_joins(const Workspace& workspace, const Sink& sink, Piece<State>* pieces, int count,
                  Piece<State>* whole) {
  for (int blocks = 0; blocks != 1; pieces += count, count = blocks) {
    const int threads = std::min(count, join_threads<State>);
    blocks = static_cast<int>(divide_up(count, threads));
    launch_early<join_kernel<Sink>>(workspace, "join",
                                    {dim3(blocks), dim3(threads), threads * sizeof(Piece<State>)},
                                    sink, pieces, count, blocks == 1 ? whole : pieces + count);
  }
}

} // namespace truefold::detail::cuda
