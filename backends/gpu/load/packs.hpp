// Reading adjacent elements with wide loads.
#pragma once

#include <truefold/backends/gpu/load/instructions.hpp>
#include <truefold/backends/gpu/plan/thread_work.hpp>

namespace truefold::detail::gpu {

template <class T, int Width>
inline constexpr int pack_alignment =
    std::min<int>(fills_alignment<T> ? Width * sizeof(T) : alignof(T), pack_bytes);
template <class T, int Width> using Word = typename WordOf<pack_alignment<T, Width>>::type;

template <int Width, class T> TRUEFOLD_FUNCTION bool is_aligned(const T* address) {
  return reinterpret_cast<std::uintptr_t>(address) % pack_alignment<T, Width> == 0;
}

/// `address` must be aligned.
template <int Width, class T> TRUEFOLD_FUNCTION Pack<T, Width> load_pack(const T* address) {
  Word<T, Width> words[Width * sizeof(T) / pack_alignment<T, Width>];
  TRUEFOLD_DETAIL_UNROLL
  for (unsigned i = 0; i < sizeof(words) / sizeof(words[0]); ++i) {
    words[i] = load_read_only(reinterpret_cast<const Word<T, Width>*>(address) + i);
  }
  return from_bits<Pack<T, Width>>(words);
}
template <int Width> TRUEFOLD_FUNCTION Pack<Counter, 1> load_pack(CounterAddress address) {
  return {{address[0]}};
}

template <class T, int Width>
concept BytesInWords = adds_bytes && Integer<T> && sizeof(T) == 1 && Width % 4 == 0;

/// A batch whose secondaries come in wide loads too, where they are adjacent and aligned.
template <class T, int Loads, int Width> struct PackBatch : LoadedBatch<T, Loads, Width> {
  TRUEFOLD_FUNCTION int total() const
    requires BytesInWords<T, Width>
  {
    const auto words = from_bits<Pack<unsigned, Loads * Width / 4>>(this->packs);
    int sum = 0;
    TRUEFOLD_DETAIL_UNROLL
    for (int word = 0; word < Loads * Width / 4; ++word) {
      sum = add_bytes<T>(sum, words.values[word], this->present(4 * word) ? 0x01010101U : 0U);
    }
    return sum;
  }

  template <class U>
  TRUEFOLD_FUNCTION LoadedBatch<U, Loads, Width> alongside(const Input<U>& input) const {
    LoadedBatch<U, Loads, Width> other{};
    if constexpr (Stored<U>) {
      if (input.reduced.is_linear() && input.reduced.stride() == 1) {
        const U* const next = input.data + (input.kept(this->output) + this->first);
        if (is_aligned<Width>(next)) {
          TRUEFOLD_DETAIL_UNROLL
          for (int load = 0; load < Loads; ++load) {
            if (load < this->count) {
              other.packs[load] = load_pack<Width>(next + load * this->step);
            }
          }
          return other;
        }
      }
    }
    U values[Loads * Width] = {};
    gather(input, *this, values);
    copy_bits(other.packs, values, sizeof(values));
    return other;
  }
};

/// Adjacent elements of one output, the first of which is number `origin`.
template <class T> struct Run {
  const T* data;
  std::int64_t length;
  std::int64_t output = 0;
  std::int64_t origin = 0;
};

/// One lane's share of a run. The splits take stretches of it in turn, and a split's lanes take the
/// packs of its stretch in turn. `Loads` may override the number of those in a batch.
template <int Loads = 0, class R, class T>
TRUEFOLD_FUNCTION typename R::State fold_run(const R& reducer, const Run<T>& run, int lane,
                                             int lanes, int split, int splits) {
  const auto [data, length, output, origin] = run;
  constexpr int width = work_for<R, T>.pack_width;
  constexpr int loads = Loads > 0 ? Loads : work_for<R, T>.pack_loads;

  // Whole, aligned packs lie between a loose head and a loose tail.
  const std::int64_t to_boundary = (0 - reinterpret_cast<std::uintptr_t>(data)) / sizeof(T) % width;
  const auto head = static_cast<int>(lesser(length, to_boundary));
  const std::int64_t packed = (length - head) & ~std::int64_t{width - 1};
  const auto loose_count = split == 0 ? static_cast<int>(length - packed) : 0;
  const auto loose_index = [&](int number) { return number < head ? number : number + packed; };
  // Issued first and used last, so that its latency hides behind the packs'.
  T loose = lane < loose_count ? data[loose_index(lane)] : T{};

  auto state = reducer.identity();
  const int step = lanes * width;
  const int first = split * loads * step + lane * width;
  const int advance = splits * loads * step;
  const int last_load = (loads - 1) * step;
  const T* next = data + head + first;
  TRUEFOLD_DETAIL_KEEP_LOOP
  for (std::int64_t left = packed - first; left > 0; left -= advance) {
    PackBatch<T, loads, width> batch{
        {.first = origin + head + packed - left, .step = step, .count = loads, .output = output}};
    if (left > last_load) {
      TRUEFOLD_DETAIL_UNROLL
      for (int load = 0; load < loads; ++load) {
        batch.packs[load] = load_pack<width>(next + load * step);
      }
      reducer.accumulate(state, batch);
    } else {
      TRUEFOLD_DETAIL_UNROLL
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
  TRUEFOLD_DETAIL_KEEP_LOOP
  for (int number = lane; number < loose_count; number += lanes) {
    loose = number == lane ? loose : data[loose_index(number)];
    reducer.accumulate(state, batch_of_one(loose, output, origin + loose_index(number)));
  }
  return state;
}

} // namespace truefold::detail::gpu
