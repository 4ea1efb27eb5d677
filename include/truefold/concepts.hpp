// The kinds of argument that the calls take.
#pragma once

#include <truefold/axes.hpp>
#include <truefold/detail/call/source.hpp>
#include <truefold/strategies.hpp>

namespace truefold::concepts {

/// Where a call runs: a Kokkos execution space, or a CudaStream.
template <class T>
concept Executor = detail::Executor<T>;

/// An element of the built-in operators: an integer, a float, or a Kokkos::complex.
template <class T>
concept Number = detail::Numeric<T>;

/// A Kokkos::View, OffsetView or DynRankView, a HostArray or a DeviceArray.
template <class T>
concept Array = detail::AnyArray<T>;

/// An array, or what masked, weighted, products, transformed or generated returns.
template <class T>
concept Input = detail::AnySource<T>;

/// An array, or a std::tuple of them for a fused operator.
template <class T>
concept Output = Array<T> || detail::is_tuple<T>;

/// One number, a container of numbers, or what keepdims returns.
template <class T>
concept Axes =
    std::is_convertible_v<const T&, detail::AxisValues> || std::is_same_v<T, detail::KeptAxes>;

/// The two strategies that every call takes.
template <class T>
concept GeneralStrategy =
    std::is_same_v<T, strategy::Automatic> || std::is_same_v<T, strategy::Fallback>;

/// Any type of strategies.hpp.
template <class T>
concept Strategy = GeneralStrategy<T> || detail::ClassicStrategy<T>;

/// Any other class. Whether it is an operator on the input's elements is checked inside the call,
/// which can say what is wrong.
template <class T>
concept Operator =
    std::is_class_v<T> && !Input<T> && !Output<T> && !Strategy<T> && !detail::IntegerRange<T>;

} // namespace truefold::concepts
