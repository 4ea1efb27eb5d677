// One thread's memory, which serves all of its tasks.
#pragma once

#include <truefold/detail/arch/vector_unit.hpp>
#include <truefold/detail/utility/host_memory.hpp>

#include <algorithm>
#include <memory>
#include <vector>

namespace truefold::detail::kokkos {

/// Enough for any state, since those of all but the exact operators are smaller.
inline constexpr std::size_t max_alignment = 1024;

/// An array of states, results or elements, without their type.
struct Untyped {
  std::byte* data = nullptr;
  std::int64_t each = 0;

  std::byte* operator[](std::int64_t number) const { return data + number * each; }
};

/// Memory that all of a call's threads share. It suits any state.
struct Aligned {
  std::unique_ptr<std::byte[]> memory;
  std::byte* data;

  Aligned(const char* call, std::size_t bytes)
      : memory(new_array<std::byte>(call, bytes + max_alignment)) {
    void* start = memory.get();
    std::size_t room = bytes + max_alignment;
    data = static_cast<std::byte*>(std::align(max_alignment, bytes, start, room));
  }
};

class Scratch {
public:
  Scratch() {} // NOLINT(modernize-use-equals-default): that could clear the bytes.
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() = default;

  /// It has no values yet. All but the first few bytes lie on the heap, since a thread's stack may
  /// be small.
  Untyped allocate(std::int64_t count, std::int64_t each) {
    // A type's alignment divides its size.
    const auto alignment = std::clamp<std::size_t>(each & -each, cache_line_bytes, max_alignment);
    const auto bytes = static_cast<std::size_t>(count * each);
    if (std::align(alignment, bytes, free_, room_) != nullptr) {
      auto* const data = static_cast<std::byte*>(free_);
      free_ = data + bytes;
      room_ -= bytes;
      return {data, each};
    }
    std::size_t room = bytes + alignment;
    void* data = heap_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(room)).get();
    return {static_cast<std::byte*>(std::align(alignment, bytes, data, room)), each};
  }
  template <class T> T* allocate(std::int64_t count) {
    return reinterpret_cast<T*>(allocate(count, sizeof(T)).data);
  }

private:
  std::byte own_[4096];
  void* free_ = own_;
  std::size_t room_ = sizeof(own_);
  std::vector<std::unique_ptr<std::byte[]>> heap_;
};

} // namespace truefold::detail::kokkos
