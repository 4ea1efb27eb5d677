// Arrays for codes that hold plain pointers.
#pragma once

#include <truefold/detail/shape/layout.hpp>

#include <memory>
#include <utility>

namespace truefold {
namespace detail {

template <class T> class ArrayBase {
public:
  using value_type = T;

  /// Rank 0: a single element.
  explicit ArrayBase(T* data) : data_(data) {}
  /// Row-major, without gaps.
  ArrayBase(T* data, const AxisValues& extents) : data_(data), layout_(row_major_layout(extents)) {}
  /// `data` is the element at index zero. Strides count elements, and may be zero or negative.
  ArrayBase(T* data, const AxisValues& extents, const AxisValues& strides)
      : data_(data), layout_(strided_layout(extents, strides)) {}

  T* data() const { return data_; }
  int rank() const { return layout_.rank(); }
  /// A negative axis counts from the end.
  std::int64_t extent(int axis) const { return layout_.extents[layout_.checked_axis(axis)]; }
  std::int64_t stride(int axis) const { return layout_.strides[layout_.checked_axis(axis)]; }
  std::int64_t size() const { return layout_.size(); }

  friend const Layout& own_layout(const ArrayBase& array) { return array.layout_; }

private:
  T* data_;
  Layout layout_;
};

} // namespace detail

template <class Array> class Owned;

/// A pointer to host memory, with extents and strides. It owns nothing.
template <class T> struct HostArray : detail::ArrayBase<T> {
  using detail::ArrayBase<T>::ArrayBase;
  /// The memory would die with the temporary.
  HostArray(Owned<HostArray>&&) = delete;
  void operator=(Owned<HostArray>&&) = delete;
};
template <class T>
HostArray(T*, const detail::AxisValues& = {}, const detail::AxisValues& = {}) -> HostArray<T>;

/// A pointer to GPU memory, with extents and strides. It owns nothing.
template <class T> struct DeviceArray : detail::ArrayBase<T> {
  using detail::ArrayBase<T>::ArrayBase;
  /// The memory would die with the temporary.
  DeviceArray(Owned<DeviceArray>&&) = delete;
  void operator=(Owned<DeviceArray>&&) = delete;
};
template <class T>
DeviceArray(T*, const detail::AxisValues& = {}, const detail::AxisValues& = {}) -> DeviceArray<T>;

/// What `reduce_axis` allocates for a HostArray or a DeviceArray: one of the same kind, row-major,
/// whose memory lives as long as any copy of this object.
template <class Array> class Owned : public Array {
public:
  Owned(std::shared_ptr<typename Array::value_type> memory, const detail::AxisValues& extents)
      : Array(memory.get(), extents), memory_(std::move(memory)) {}

private:
  std::shared_ptr<typename Array::value_type> memory_;
};

} // namespace truefold
