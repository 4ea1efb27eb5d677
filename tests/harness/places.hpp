// For tests that make their own calls on each of ENGINES, with any element type.
#pragma once

#include "harness.hpp"

#include <support/truefold_calls.hpp>

#include <cmath>

#if defined(KOKKOS_ENABLE_SERIAL) && !TRUEFOLD_DETAIL_HAS_GPU && !defined(KOKKOS_ENABLE_CUDA)
#define HAS_TEAMS_ON_HOST
template <>
inline auto truefold::detail::choose_backend<Kokkos::Serial, truefold::strategy::Fallback>() {
  return std::type_identity<DeviceBackend<Kokkos::Serial>>{};
}
#endif

namespace tests {

namespace tf = truefold;

/// An engine that this build lacks gets the host's types, and its tests are skipped.
template <class Tag> struct Place : OnHost {
  using Strategy = tf::strategy::Automatic;
};
#if TRUEFOLD_DETAIL_HAS_GPU
template <> struct Place<Gpu> : OnGpu {
  using Strategy = tf::strategy::Automatic;
};
#endif
#if TRUEFOLD_BACKEND_CUDA && defined(KOKKOS_ENABLE_CUDA)
template <> struct Place<FallbackOnGpu> : OnKokkosGpu {
  using Strategy = tf::strategy::Fallback;
};
#endif

/// The kernels that the Kokkos backend has for a GPU, in teams of one thread on the host. A few
/// tests take this beside ENGINES, so that those kernels are tested where there is no GPU.
struct TeamsOnHost {
  static const Engine& engine() {
#ifndef HAS_TEAMS_ON_HOST
    SKIP("this build is for a GPU, or Kokkos has no Serial space");
#endif
    return Host::engine();
  }
};
#ifdef HAS_TEAMS_ON_HOST
template <> struct Place<TeamsOnHost> {
  template <class T> using Array = tf::HostArray<T>;
  using Strategy = tf::strategy::Fallback;
  static auto exec() { return Kokkos::Serial(); }
};
#endif

/// An array in an engine's memory. It ends where its allocation ends.
template <class Tag, class T> class Field {
public:
  using Array = typename Place<Tag>::template Array<T>;

  /// `value_at` gets each element's row-major position. Elements that share memory keep the last.
  template <class ValueAt>
  Field(Layout layout, const ValueAt& value_at, std::int64_t misalignment = 0)
      : layout_(std::move(layout)), origin_(misalignment - layout_.first_offset()),
        buffer_(Memory::host, (origin_ + layout_.last_offset() + 1) * std::int64_t{sizeof(T)}) {
    buffer_.fill(std::byte{0});
    for (std::int64_t position = 0, size = layout_.size(); position < size; ++position) {
      origin_in(buffer_)[layout_.offset(position)] = static_cast<T>(value_at(position));
    }
    buffer_ = buffer_.in(Tag::engine().memory);
  }

  explicit Field(const std::vector<T>& values)
      : Field(row_major({std::ssize(values)}), [&](std::int64_t index) { return values[index]; }) {}

  Array array() const { return {origin_in(buffer_), layout_.extents, layout_.strides}; }

  /// The elements in row-major order, when it is broadcast to these extents.
  std::vector<T> values(const Integers& extents) const {
    Layout broadcast{extents, Integers(extents.size())};
    for (std::size_t axis = 0, lead = extents.size() - layout_.extents.size();
         lead + axis < extents.size(); ++axis) {
      broadcast.strides[lead + axis] = layout_.extents[axis] == 1 ? 0 : layout_.strides[axis];
    }
    wait(buffer_.memory());
    const Buffer current = buffer_.in(Memory::host);
    std::vector<T> result(broadcast.size());
    for (std::int64_t position = 0; position < std::ssize(result); ++position) {
      result[position] = origin_in(current)[broadcast.offset(position)];
    }
    return result;
  }
  std::vector<T> values() const { return values(layout_.extents); }

private:
  T* origin_in(const Buffer& buffer) const { return reinterpret_cast<T*>(buffer.data()) + origin_; }

  Layout layout_;
  std::int64_t origin_;
  Buffer buffer_;
};

/// Seeded whole numbers from `low` to `high`, on which sums are exact.
inline auto whole_numbers(std::uint64_t seed, int low, int high) {
  return [=](std::int64_t position) {
    return low + static_cast<int>(random_word(seed, position) % (high - low + 1));
  };
}

/// The elements of what an allocating call returned.
template <class Tag, class Array> auto fetched(const Array& array) {
  if constexpr (tf::detail::is_tuple<Array>) {
    return std::apply([](const auto&... parts) { return std::tuple(fetched<Tag>(parts)...); },
                      array);
  } else {
    using T = typename Array::value_type;
    const Buffer copy(Memory::host, static_cast<std::int64_t>(array.size() * sizeof(T)));
    copy_bytes(Tag::engine().memory, copy.data(), array.data(), copy.bytes());
    const T* const first = reinterpret_cast<const T*>(copy.data());
    return std::vector<T>(first, first + array.size());
  }
}

template <class Tag, class Source, class Op>
auto reduced(const Source& source, const Integers& axes, const Op& op) {
  return fetched<Tag>(
      tf::reduce_axis(Place<Tag>::exec(), source, axes, op, typename Place<Tag>::Strategy{}));
}

/// The number of results that are further than this share of the expected one, plus 1, from it. NaN
/// equals NaN.
template <class Found, class Wanted>
std::int64_t misses(const std::vector<Found>& found, const std::vector<Wanted>& expected,
                    double tolerance) {
  REQUIRE(found.size() == expected.size());
  std::int64_t count = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const bool near = std::abs(found[i] - expected[i]) <= tolerance * (std::abs(expected[i]) + 1);
    count += near || found[i] == expected[i] || (std::isnan(found[i]) && std::isnan(expected[i]))
                 ? 0
                 : 1;
  }
  return count;
}

} // namespace tests
