// Columns of bytes whose rows do not start on a pack's boundary. A thread takes adjacent columns,
// and shifts them out of the aligned words that hold them. Loaded one by one, bytes need more
// requests than a multiprocessor can issue.
#pragma once

#include <truefold/backends/cuda/dense/columns.cuh>

#ifdef __CUDACC__
#include <truefold/backends/cuda/load/shifted_bytes.cuh>
#endif

namespace truefold::detail::cuda {

struct ShiftedKernel {
  static constexpr const char* name = "shifted";
  static constexpr bool takes_one_output = false;
  static constexpr bool exists_for(const KernelTraits& traits) {
    return !traits.ordered && traits.element_bytes == 1 &&
           thread_work(traits).wide_columns >= word_bytes;
  }

  /// The rows must lie a word apart, so that only the outermost can reach past the array.
  static std::optional<Plan> plan(const Planning& p) {
    // Below this length, storing the results costs more than the loads save.
    constexpr int min_length = 32;
    const Shape& shape = p.shape;
    if (shape.length() < min_length || shape.inner() < warp_size ||
        shape.kept.fastest().stride != 1 || shape.reduced.rank > 1 ||
        shape.reduced.fastest().stride < word_bytes) {
      return {};
    }
    ThreadShare share = p.share(p.work.wide_columns, p.work.wide_column_loads);
    // No thread spans two slabs.
    share.threads = shape.outputs() / shape.inner() * divide_up(shape.inner(), share.outputs);
    return p.spread(share, p.width_for(share.outputs));
  }

  template <class R, class T, class Out>
  static void run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job);
};

#ifdef __CUDACC__

/// A thread's walk down its columns: `left` rows, from number `index` on, `step` apart.
template <class R, class T> struct ShiftedWalk {
  static constexpr int width = work_for<R, T>.wide_columns;
  const R& reducer;
  typename R::State (&states)[width];
  const T* next;
  std::int64_t pace;
  std::int64_t index;
  int step;
  std::int64_t left;

  template <int Loads, class Load> __device__ __forceinline__ void take(int count, Load load) {
    using Batches = ColumnBatches<T, width, Loads, true>;
    Batches batches;
#pragma unroll
    for (int row = 0; row < Loads; ++row) {
      batches.loaded[row][0] = from_bits<typename Batches::Held>(load(next));
      // An absent row rereads the last, so that no load waits for a branch.
      next = opaque(next + (row + 1 < count || row + 1 == Loads ? pace : 0));
    }
    batches.accumulate(reducer, states, index, step, count);
    index += count * step;
    left -= count;
  }

  /// Only the first and the last row can have words that reach past the array's ends.
  __device__ __forceinline__ void take_all(const T* begin, const T* end) {
    constexpr int loads = work_for<R, T>.wide_column_loads;
    const auto in_words = [](const T* row) {
      const auto lead = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(row) % word_bytes);
      const auto* const words = reinterpret_cast<const unsigned*>(row - lead);
      return shift_out<T, width>(lead, [&](int i) { return __ldg(words + i); });
    };
    const auto in_bytes = [](const T* row) {
      return *reinterpret_cast<const Pack<T, width>*>(row);
    };
    if (left > 0 && next - begin < word_bytes) {
      take<1>(1, in_bytes);
    }
    const int spare = left > 0 && end - next - (left - 1) * pace < width + word_bytes ? 1 : 0;
    left -= spare;
#pragma unroll 1
    while (left >= loads) {
      take<loads>(loads, in_words);
    }
    if (left > 0) {
      take<loads>(static_cast<int>(left), in_words);
    }
    if (spare > 0) {
      take<1>(1, in_bytes);
    }
  }
};

/// The outputs lie in slabs of `slab_columns`, and a thread takes one pack of a slab.
template <class T, int Columns> struct ShiftedLoads {
  static constexpr int columns = Columns;

  std::int64_t packs;
  std::int64_t slab_packs;
  Divisor by_slab_packs;
  std::int64_t slab_columns;
  /// No load leaves the array.
  const T* begin;
  const T* end;

  __device__ __forceinline__ OwnOutputs outputs_of(std::int64_t group,
                                                   std::int64_t /*outputs*/) const {
    const std::int64_t pack = group * blockDim.x + threadIdx.x;
    const auto slab =
        static_cast<std::int64_t>(by_slab_packs.divide(static_cast<std::uint64_t>(pack)));
    // A slab's last pack ends with its row, and takes over the columns that it shares with another.
    const std::int64_t last = slab_columns - Columns;
    const std::int64_t column = min((pack - slab * slab_packs) * Columns, last);
    const int own =
        column < last && column + Columns > last ? static_cast<int>(last - column) : Columns;
    return {slab * slab_columns + column, 1, pack < packs ? own : 0};
  }

  template <class R>
  __device__ __forceinline__ void take(const R& reducer, typename R::State (&states)[Columns],
                                       const Input<T>& input, const OwnOutputs& outputs,
                                       std::int64_t index, int step, std::int64_t left) const {
    const std::int64_t stride = input.reduced.stride();
    const T* const top = input.data + (input.kept(outputs.first) + index * stride);
    ShiftedWalk<R, T>{reducer, states, top, opaque(step * stride), index, step, left}.take_all(
        begin, end);
  }
};

template <class R, class T, class Out>
void ShiftedKernel::run(Workspace& workspace, const Plan& plan, const Reduction<R, T, Out>& job) {
  constexpr int columns = work_for<R, T>.wide_columns;
  const std::int64_t inner = job.shape.inner();
  const std::int64_t packs = divide_up(inner, columns);
  const ShiftedLoads<T, columns> loader{
      job.shape.outputs() / inner * packs, packs, Divisor(packs), inner, job.input.data,
      job.input.data + job.shape.span()};
  launch_columns(workspace, plan, job, loader, job.input);
}

#endif

} // namespace truefold::detail::cuda
