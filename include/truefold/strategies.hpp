// A strategy, passed after the operator, chooses the kernel. docs/kernels.md explains each one.
#pragma once

#include <type_traits>

namespace truefold::strategy {

/// The fastest kernel for the shape and the device. This is the default.
struct Automatic {};
/// The Kokkos backend, also where there are CUDA kernels.
struct Fallback {};

// The classic CUDA kernels. These five are for `reduce_1d`.

/// One `atomicAdd` for each element. For `Sum`, and for `Mean` of floating-point elements.
struct AtomicAdd {};
/// A shared-memory tree in each block, finished on the host. It always blocks.
struct BlockTrees {};
/// One block strides over the array, then a shared-memory tree.
struct OneBlock {};
/// One warp, with shuffles alone.
struct OneWarp {};
/// One block: shared memory down to a warp, then shuffles.
struct OneBlockShuffle {};

// These three serve `reduce_axis` too.

/// Coalesced reads of 32 columns, a transpose in shared memory, then a warp for each column.
struct TransposedColumns {};
/// A warp for each column, reading down it: no transpose, and uncoalesced.
struct UncoalescedColumns {};
/// The default's strided kernel, with plain division in its index arithmetic.
struct PlainDivision {};

} // namespace truefold::strategy

namespace truefold::detail {

template <class Strategy>
concept WholeArrayStrategy =
    std::is_same_v<Strategy, strategy::AtomicAdd> ||
    std::is_same_v<Strategy, strategy::BlockTrees> ||
    std::is_same_v<Strategy, strategy::OneBlock> || std::is_same_v<Strategy, strategy::OneWarp> ||
    std::is_same_v<Strategy, strategy::OneBlockShuffle>;
template <class Strategy>
concept ClassicStrategy =
    WholeArrayStrategy<Strategy> || std::is_same_v<Strategy, strategy::TransposedColumns> ||
    std::is_same_v<Strategy, strategy::UncoalescedColumns> ||
    std::is_same_v<Strategy, strategy::PlainDivision>;
} // namespace truefold::detail
