// Reading adjacent elements with wide loads.
#pragma once

#include <truefold/backends/cuda/lanes.cuh>

namespace truefold::detail::cuda {

/// The built-in type that moves as many bytes as `T` has, in one instruction.
template <class T, int Bytes = sizeof(T)> struct WordFor;
template <class T> struct WordFor<T, 1> {
  using type = unsigned char;
};
template <class T> struct WordFor<T, 2> {
  using type = unsigned short;
};
template <class T> struct WordFor<T, 4> {
  using type = unsigned;
};
template <class T> struct WordFor<T, 8> {
  using type = uint2;
};
template <class T> struct WordFor<T, pack_bytes> {
  using type = uint4;
};
template <class T, int Width> using Word = typename WordFor<Pack<T, Width>>::type;

/// `address` must be a multiple of the pack's size.
template <int Width, class T>
__device__ __forceinline__ Pack<T, Width> load_pack(const T* address) {
  return bit_cast<Pack<T, Width>>(__ldg(reinterpret_cast<const Word<T, Width>*>(address)));
}

/// One lane's share of a run of elements. The splits take stretches of it in turn, and a split's
/// lanes take the packs of its stretch in turn.
template <class R, class T>
__device__ __forceinline__ typename R::State fold_run(const R& reducer, const T* data,
                                                      std::int64_t length, int lane, int lanes,
                                                      int split, int splits) {
  constexpr int width = work_for<R, T>.pack_width;
  constexpr int loads = work_for<R, T>.pack_loads;

  // Whole, aligned packs lie between a loose head and a loose tail.
  const std::int64_t to_boundary = (0 - reinterpret_cast<std::uintptr_t>(data)) / sizeof(T) % width;
  const auto head = static_cast<int>(min(length, to_boundary));
  const std::int64_t packed = (length - head) & ~std::int64_t{width - 1};
  const auto loose_count = split == 0 ? static_cast<int>(length - packed) : 0;
  const auto loose_index = [&](int number) { return number < head ? number : number + packed; };
  // Issued first and used last, so that its latency hides behind the packs'.
  T loose = lane < loose_count ? data[loose_index(lane)] : T{};

  auto state = reducer.identity();
  const int step = lanes * width;
  const int first = split * loads * step + lane * width;
  const int advance = splits * loads * step;
  const T* next = data + head + first;
#pragma unroll 1
  for (std::int64_t left = packed - first; left > 0; left -= advance) {
    LoadedBatch<T, loads, width> batch{.first = head + packed - left, .step = step, .count = loads};
    if (left > (loads - 1) * step) {
#pragma unroll
      for (int load = 0; load < loads; ++load) {
        batch.packs[load] = load_pack<width>(next + load * step);
      }
      reducer.accumulate(state, batch);
    } else {
#pragma unroll
      for (int load = 0; load < loads - 1; ++load) {
        if (load == 0 || load * step < static_cast<int>(left)) {
          batch.packs[load] = load_pack<width>(next + load * step);
          batch.count = load + 1;
        }
      }
      reducer.accumulate(state, batch);
    }
    next += advance;
  }
#pragma unroll 1
  for (int number = lane; number < loose_count; number += lanes) {
    loose = number == lane ? loose : data[loose_index(number)];
    reducer.accumulate(state, batch_of_one(loose, loose_index(number)));
  }
  return state;
}

} // namespace truefold::detail::cuda
