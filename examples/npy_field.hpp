// What the examples on real data share: a field of floats or doubles on three axes, from a .npy
// file. The benchmark's helpers read it and copy it to the GPU.
#pragma once

#include <npy.hpp>
#include <truefold/truefold.hpp>

namespace tf = truefold;
using support::Buffer;
using support::Memory;

#if TRUEFOLD_BACKEND_CUDA
template <class T> using Array = tf::DeviceArray<T>;
constexpr Memory memory = Memory::gpu;
#else
template <class T> using Array = tf::HostArray<T>;
constexpr Memory memory = Memory::host;
#endif

/// Starts Kokkos, and calls `use(field)`.
template <class Use> void with_field(const char* path, const Use& use) {
  if (memory == Memory::gpu && !support::gpu_obstacle().empty()) {
    throw std::runtime_error(support::gpu_obstacle());
  }
  const bench::NpyArray file = bench::read_npy(path, support::free_bytes(memory));
  const support::Layout& layout = file.layout;
  const bool single = file.type == support::Type::f32;
  if (layout.extents.size() != 3 || (!single && file.type != support::Type::f64)) {
    throw std::invalid_argument("expected f32 or f64 on three axes, but the file holds " +
                                name_of(file.type) + " " + support::to_text(layout.extents));
  }
  const Kokkos::ScopeGuard kokkos;
  const Buffer elements = file.elements.in(memory);
  const auto use_as = [&]<class T>(T /*type*/) {
    use(Array<const T>(reinterpret_cast<const T*>(elements.data()), layout.extents,
                       layout.strides));
  };
  single ? use_as(float{}) : use_as(double{});
}
