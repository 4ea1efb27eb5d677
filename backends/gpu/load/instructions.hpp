// The steps of a walk for which some GPU has an instruction of its own, or its compiler needs a
// hint.
#pragma once

#include <truefold/detail/job/input.hpp>

namespace truefold::detail::gpu {

#ifdef __CUDACC__
inline constexpr bool adds_bytes = true;
inline constexpr bool can_fetch_round = true;
#else
inline constexpr bool adds_bytes = false;
inline constexpr bool can_fetch_round = false;
#endif

/// The built-in type that moves this many bytes in one instruction.
template <int Bytes> struct WordOf;
template <> struct WordOf<1> : std::type_identity<unsigned char> {};
template <> struct WordOf<2> : std::type_identity<unsigned short> {};
template <> struct WordOf<4> : std::type_identity<unsigned> {};
#ifdef __CUDACC__
template <> struct WordOf<8> : std::type_identity<uint2> {};
template <> struct WordOf<16> : std::type_identity<uint4> {};
#else
template <> struct WordOf<8> {
  using type [[gnu::vector_size(8)]] = unsigned;
};
template <> struct WordOf<16> {
  using type [[gnu::vector_size(16)]] = unsigned;
};
#endif

/// From memory of any type, which the kernel does not write.
template <class Word> TRUEFOLD_FUNCTION Word load_read_only(const Word* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  Word word;
  copy_bits(&word, address, sizeof(Word));
  return word;
#endif
}

/// To memory of any type.
template <class Word> TRUEFOLD_FUNCTION void store_word(Word* address, const Word& word) {
#ifdef __CUDA_ARCH__
  *address = word;
#else
  __builtin_memcpy(address, &word, sizeof(Word));
#endif
}

/// The L2 cache also fetches what lies round it, if it can_fetch_round.
template <class T> TRUEFOLD_FUNCTION T load_and_fetch_round(const T* address) {
#ifdef __CUDA_ARCH__
  return from_bits<T>(ptx::load_and_fetch_round<sizeof(T)>(address));
#else
  return *address;
#endif
}

/// Adds a word's four elements, each times its own byte of `factors`.
template <class T> TRUEFOLD_FUNCTION int add_bytes(int sum, unsigned word, unsigned factors) {
#ifdef __CUDA_ARCH__
  using Four = std::conditional_t<std::is_signed_v<T>, int, unsigned>;
  return static_cast<int>(
      __dp4a(static_cast<Four>(word), static_cast<Four>(factors), static_cast<Four>(sum)));
#else
  for (unsigned shift = 0; shift < 32; shift += 8) {
    sum += static_cast<T>(word >> shift & 0xffU) * static_cast<int>(factors >> shift & 0xffU);
  }
  return sum;
#endif
}

/// Hides where a 64-bit value came from. Otherwise nvcc works it out anew for every load, or keeps
/// a multiple of it for each.
template <class Value> TRUEFOLD_FUNCTION Value opaque(Value value) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(value));
#endif
  return value;
}
TRUEFOLD_FUNCTION CounterAddress opaque(CounterAddress address) { return address; }

/// The same for an address in a block's shared memory.
template <class T> TRUEFOLD_FUNCTION T* opaque_shared(T* address) {
#ifdef __CUDA_ARCH__
  const unsigned offset = kept_narrow(static_cast<unsigned>(__cvta_generic_to_shared(address)));
  address = static_cast<T*>(__cvta_shared_to_generic(offset));
#endif
  return address;
}

/// The threads of a CUDA warp that run together where this is made. Once branches have split them,
/// they may go on apart, each part at the cost of a whole warp.
struct Convoy {
  unsigned lanes = 0;

  TRUEFOLD_FUNCTION Convoy() { // NOLINT(modernize-use-equals-default)
#ifdef __CUDA_ARCH__
    lanes = __activemask();
#endif
  }
  /// All of them must call it equally often.
  TRUEFOLD_FUNCTION void rejoin() const {
#ifdef __CUDA_ARCH__
    __syncwarp(lanes);
#endif
  }
};

template <class Integer> TRUEFOLD_FUNCTION Integer lesser(Integer a, Integer b) {
#ifdef __CUDA_ARCH__
  return min(a, b);
#else
  return b < a ? b : a;
#endif
}

} // namespace truefold::detail::gpu
