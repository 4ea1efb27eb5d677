// An array that a kernel reads.
#pragma once

#include <truefold/detail/reducer/batch.hpp>
#include <truefold/detail/shape/argument.hpp>
#include <truefold/detail/shape/index_map.hpp>

namespace truefold::detail {

/// The element of an array that needs no memory, because each of its elements is its own offset.
struct Counter {
  std::int64_t value;
};

struct CounterAddress {
  std::int64_t offset;

  TRUEFOLD_FUNCTION Counter operator[](std::int64_t further) const { return {offset + further}; }
  TRUEFOLD_FUNCTION CounterAddress operator+(std::int64_t further) const {
    return {offset + further};
  }
};

template <class T>
concept Stored = !std::is_same_v<T, Counter>;
template <class T> using Address = std::conditional_t<Stored<T>, const T*, CounterAddress>;

/// Only an array of such elements has some that start on the boundary of a wide load.
template <class T> inline constexpr bool fills_alignment = std::alignment_of_v<T> == sizeof(T);

/// Element `index` of output `output` is `data[kept(output) + reduced(index)]`.
template <class T, class Map = IndexMap> struct Input {
  using Value = T;
  Address<T> data;
  Map kept;
  Map reduced;

  TRUEFOLD_FUNCTION T operator()(std::int64_t output, std::int64_t index) const {
    return data[kept(output) + reduced(index)];
  }
};

/// An array that a job reads, without its type.
struct RawInput {
  /// Null, with `element_bytes` 0, for an array of Counters.
  const void* data;
  int element_bytes;
  /// The offset of the first output's first element.
  std::int64_t origin;
  Shape shape;

  RawInput(const Argument& array, const Traversal& traversal);

  template <class T> Input<T> typed() const {
    Address<T> first{};
    if constexpr (Stored<T>) {
      first = static_cast<const T*>(data);
    }
    return {first + origin, IndexMap(shape.kept), IndexMap(shape.reduced)};
  }
};

/// The elements of `input` that lie where a batch's own do, whatever its strides.
template <class T, class Batch>
TRUEFOLD_FUNCTION void gather(const Input<T>& input, const Batch& batch, T (&values)[Batch::size]) {
  const Address<T> row = input.data + input.kept(batch.output);
  if (input.reduced.is_narrow()) {
    std::int32_t offsets[Batch::size];
    input.reduced.offsets_of(batch, offsets);
    TRUEFOLD_DETAIL_UNROLL
    for (int i = 0; i < Batch::size; ++i) {
      values[i] = batch.present(i) ? row[offsets[i]] : T{};
    }
    return;
  }
  TRUEFOLD_DETAIL_KEEP_LOOP
  for (int i = 0; i < Batch::size; ++i) {
    const T value = batch.present(i) ? row[input.reduced(batch.index(i))] : T{};
#ifdef TRUEFOLD_DETAIL_ON_DEVICE
    // An index that is not a constant would move the array out of the registers.
#pragma unroll
    for (int place = 0; place < Batch::size; ++place) {
      values[place] = place == i ? value : values[place];
    }
#else
    values[i] = value;
#endif
  }
}

template <class T, int Size> struct Gathered {
  T values[Size];
  TRUEFOLD_FUNCTION T operator[](int i) const { return values[i]; }
};

/// A batch that knows a faster way to read another array has a member of this name.
template <class T, class Batch>
TRUEFOLD_FUNCTION auto alongside(const Batch& batch, const Input<T>& input) {
  if constexpr (requires { batch.alongside(input); }) {
    return batch.alongside(input);
  } else {
    Gathered<T, Batch::size> gathered{};
    gather(input, batch, gathered.values);
    return gathered;
  }
}

} // namespace truefold::detail
