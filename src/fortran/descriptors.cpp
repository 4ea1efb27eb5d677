// Makes an Invocation of Fortran's array descriptors. Its axes are Fortran's dimensions in reverse,
// so that row-major order is Fortran's array element order.
#include "../c/run.hpp"
#include "../core/text.hpp"

#if TRUEFOLD_C_HAS_MPI
#include <truefold/detail/mpi/communicator.hpp>
#endif

#include <ISO_Fortran_binding.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

namespace truefold::detail::c {
namespace {

bool is_integer(const CFI_cdesc_t& array) {
  // These need not be distinct.
  constexpr std::array<CFI_type_t, 5> codes{CFI_type_int32_t, CFI_type_int64_t, CFI_type_int,
                                            CFI_type_long, CFI_type_long_long};
  return std::ranges::count(codes, array.type) > 0;
}

/// The standard names only `logical(c_bool)`. flang gives the other kinds the codes of C's least
/// integer types, which it uses for nothing else.
bool is_logical(const CFI_cdesc_t& array) {
#ifdef CFI_type_Logical
  return (array.type & CFI_type_mask) == CFI_type_Logical;
#else
  constexpr std::array<CFI_type_t, 3> wider{CFI_type_int_least16_t, CFI_type_int_least32_t,
                                            CFI_type_int_least64_t};
  return array.type == CFI_type_Bool || (std::ranges::count(wider, array.type) > 0 &&
                                         !is_integer(array) && array.type != CFI_type_int16_t);
#endif
}

truefold_type type_of(const char* call, const char* role, const CFI_cdesc_t& array) {
  if (is_logical(array) && array.elem_len <= 8) {
    return TRUEFOLD_BOOL;
  }
  if (is_integer(array)) {
    return array.elem_len == 4 ? TRUEFOLD_INT32 : TRUEFOLD_INT64;
  }
  switch (array.type) {
  case CFI_type_float:
    return TRUEFOLD_FLOAT;
  case CFI_type_double:
    return TRUEFOLD_DOUBLE;
  case CFI_type_float_Complex:
    return TRUEFOLD_COMPLEX_FLOAT;
  case CFI_type_double_Complex:
    return TRUEFOLD_COMPLEX_DOUBLE;
  default:
    reject(call, std::string("the ") + role +
                     " must be logical, or integer, real or complex of 32 or 64 bits");
  }
}

AxisValues reversed(const AxisValues& values) {
  return std::vector(std::reverse_iterator(values.end()), std::reverse_iterator(values.begin()));
}

/// In Fortran's order.
AxisValues shape_of(const char* call, const char* role, const CFI_cdesc_t& array) {
  if (array.rank > max_rank) {
    reject(call, std::string("the ") + role + " has rank " + std::to_string(array.rank) +
                     ", but 8 is the most");
  }
  AxisValues shape;
  for (int dim = 0; dim < array.rank; ++dim) {
    // gfortran gives some empty sections a negative extent.
    shape.push_back(std::max<std::int64_t>(array.dim[dim].extent, 0));
  }
  return shape;
}

/// Of a logical that is only read, one byte tells all.
Array array_of(const char* call, const char* role, const CFI_cdesc_t& array, bool is_read,
               bool on_device) {
  const truefold_type type = type_of(call, role, array);
  const auto bytes = static_cast<int>(type == TRUEFOLD_BOOL && is_read ? 1 : array.elem_len);
  const AxisValues shape = shape_of(call, role, array);
  AxisValues strides;
  for (int dim = 0; dim < array.rank; ++dim) {
    if (array.dim[dim].sm % bytes != 0) {
      reject(call,
             std::string("the ") + role + "'s stride is not a multiple of its element's size");
    }
    strides.push_back(array.dim[dim].sm / bytes);
  }
  const std::size_t skipped = std::endian::native == std::endian::big ? array.elem_len - bytes : 0;
  return {{static_cast<const char*>(array.base_addr) + skipped, bytes,
           strided_layout(reversed(shape), reversed(strides))},
          type,
          on_device};
}

/// A CPU takes whole words in vectors, but would copy one byte of each singly.
Array mask_of(const char* call, const CFI_cdesc_t& mask, bool on_device) {
  const bool in_words =
      !on_device && is_logical(mask) && (mask.elem_len == 4 || mask.elem_len == 8);
  Array array = array_of(call, "mask", mask, !in_words, on_device);
  array.type = in_words ? (mask.elem_len == 4 ? TRUEFOLD_INT32 : TRUEFOLD_INT64) : array.type;
  return array;
}

AxisValues integers_in(const char* call, const char* role, const CFI_cdesc_t& list) {
  const std::int64_t count = list.rank == 0 ? 1 : list.dim[0].extent;
  if (!is_integer(list) || list.rank > 1 || count > max_rank) {
    reject(call, std::string(role) + " must be an integer, or a list of up to 8");
  }
  AxisValues values;
  for (std::int64_t i = 0; i < count; ++i) {
    const void* const place =
        static_cast<const char*>(list.base_addr) + (i > 0 ? i * list.dim[0].sm : 0);
    values.push_back(list.elem_len == 4 ? *static_cast<const std::int32_t*>(place)
                                        : *static_cast<const std::int64_t*>(place));
  }
  return values;
}

// These check in Fortran's terms what the later checks would report with the axes in reverse.

AxisValues axes_of(const char* call, const AxisValues& dims, int rank) {
  AxisValues axes;
  for (const std::int64_t dim : dims) {
    if (dim < 1 || dim > rank) {
      reject(call,
             "dim is " + std::to_string(dim) + ", but the array has rank " + std::to_string(rank));
    }
    if (std::ranges::count(dims, dim) > 1) {
      reject(call, "dim " + std::to_string(dim) + " is repeated in " + to_text(dims));
    }
    axes.push_back(rank - dim);
  }
  return axes;
}

mpi::Block block_of(const char* call, const AxisValues& first, const AxisValues& whole,
                    const AxisValues& own) {
  bool fits = first.size() == own.size() && whole.size() == own.size();
  const bool is_empty = std::ranges::count(own, 0) > 0;
  AxisValues offsets;
  for (int dim = 0; fits && dim < own.size(); ++dim) {
    fits = whole[dim] >= 0 &&
           (is_empty || (first[dim] >= 1 && first[dim] - 1 <= whole[dim] - own[dim]));
    offsets.push_back(is_empty || !fits ? 0 : first[dim] - 1);
  }
  if (!fits) {
    reject(call, "an array of shape " + to_text(own) + " from " + to_text(first) +
                     " on does not lie in the block's shape " + to_text(whole));
  }
  return {reversed(offsets), reversed(whole)};
}

/// It may lack the array's last dimensions, and have extents of 1 if it `stretches`.
void check_fits(const Invocation& invocation, const char* subject,
                const std::optional<Array>& other, bool stretches) {
  const AxisValues& input = invocation.input.layout.extents;
  const auto fits = [&](std::int64_t a, std::int64_t b) { return a == b || (a == 1 && stretches); };
  if (!other) {
    return;
  }
  const AxisValues& own = other->layout.extents;
  if (own.size() > input.size() ||
      !std::equal(own.begin(), own.end(), input.end() - own.size(), fits)) {
    reject(invocation.call, std::string(subject) + " shape " + to_text(reversed(own)) +
                                ", but the array has " + to_text(reversed(input)));
  }
}

void check_shapes(const Invocation& invocation, bool is_function) {
  const AxisValues& input = invocation.input.layout.extents;
  // An intrinsic's mask does not stretch either.
  check_fits(invocation, "the mask has", invocation.mask, !is_function);
  check_fits(invocation, "the weights have", invocation.weights, true);
  check_fits(invocation, "the factors have", invocation.factors, true);
  if (is_function && is_positional(invocation.op) && invocation.is_whole && input.size() > 1 &&
      invocation.comm != nullptr && !invocation.block) {
    reject(invocation.call, "subscripts in the whole array need a block");
  }
  // Without a block, an empty rank need not know the output's shape from its input.
  if (invocation.comm != nullptr && !invocation.block) {
    return;
  }
  const Layout whole =
      row_major_layout(invocation.block ? invocation.block->global_extents : input);
  const AxisSet axes = invocation.is_whole
                           ? AxisSet::all(input.size())
                           : check_axes(invocation.call, invocation.input, invocation.axes);
  const AxisValues groups = invocation.groups();
  const AxisValues& output = invocation.output.layout.extents;
  const AxisValues given = std::span(output.begin(), output.end() - groups.size());
  const auto text_of = [&](const AxisValues& kept) {
    AxisValues shape = reversed(kept);
    for (const std::int64_t extent : groups) {
      shape.push_back(extent);
    }
    return to_text(shape);
  };
  if (!std::ranges::equal(given, result_extents(whole, axes, given.size() == input.size()))) {
    reject(invocation.call, "the result has shape " + text_of(given) + ", but must have " +
                                text_of(result_extents(whole, axes, false)) +
                                (groups.size() > 0 ? ". The groups come last" : ""));
  }
}

std::vector<double> edges_in(const char* call, const CFI_cdesc_t& list) {
  if (list.rank != 1 || (list.type != CFI_type_float && list.type != CFI_type_double)) {
    reject(call, "edges must be a real vector");
  }
  std::vector<double> edges;
  for (std::int64_t i = 0; i < list.dim[0].extent; ++i) {
    const void* const place = static_cast<const char*>(list.base_addr) + i * list.dim[0].sm;
    edges.push_back(list.type == CFI_type_float ? *static_cast<const float*>(place)
                                                : *static_cast<const double*>(place));
  }
  return edges;
}

/// `given` has the labels and no edges, or the binned array and the edges of each dimension of
/// bins. Those are the result's last dimensions, and become its last axes, in the same order.
void add_groups(Invocation& invocation, std::span<const std::array<const CFI_cdesc_t*, 2>> given) {
  const char* const call = invocation.call;
  for (const auto [values, edges] : given) {
    if (values == nullptr && edges != nullptr) {
      reject(call, "there are y_edges or z_edges, but no y or z for them");
    }
    if (values != nullptr) {
      const bool is_binned = edges != nullptr;
      if (!is_binned && !invocation.labels.empty()) {
        reject(call, "y or z has no edges: pass y_edges or z_edges");
      }
      LabelArray& own = invocation.labels.emplace_back(
          LabelArray{array_of(call, is_binned ? "binned array" : "array of labels", *values, true,
                              invocation.input.on_device)});
      if (is_binned) {
        own.set_edges(edges_in(call, *edges));
      }
      invocation.first_label = is_binned ? 0 : 1;
      check_fits(invocation, is_binned ? "a binned array has" : "the labels have", own.array, true);
    }
  }
  Layout& output = invocation.output.layout;
  const auto count = static_cast<int>(invocation.labels.size());
  if (output.rank() < count) {
    reject(call, "the result lacks a dimension for the groups");
  }
  for (AxisValues* list : {&output.extents, &output.strides}) {
    std::vector values(list->begin(), list->end());
    std::reverse(values.begin(), values.begin() + count);
    std::ranges::rotate(values, values.begin() + count);
    *list = values;
  }
}

/// The MPI_Comm of a Fortran handle, if there is one.
class Handle {
public:
  Handle([[maybe_unused]] const char* call, const int* handle) {
    if (handle == nullptr) {
      return;
    }
#if TRUEFOLD_C_HAS_MPI
    ranks::check_mpi_is_running(call);
    comm_ = MPI_Comm_f2c(*handle);
    address_ = static_cast<const void*>(&comm_);
#else
    reject(call, "there is a comm, but truefold was built without MPI");
#endif
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() = default;

  const void* address() const { return address_; }

private:
#if TRUEFOLD_C_HAS_MPI
  MPI_Comm comm_ = MPI_COMM_NULL;
#endif
  const void* address_ = nullptr;
};

} // namespace

/// The pointers from `dim` on are null for absent arguments. Without edges, `x` holds labels.
extern "C" int truefold_detail_reduce_descriptors(
    const char* call, int op, const CFI_cdesc_t* array, const CFI_cdesc_t* result, bool is_function,
    bool on_device, const CFI_cdesc_t* dim, const CFI_cdesc_t* mask, const int* ddof,
    const int* comm, const CFI_cdesc_t* first, const CFI_cdesc_t* shape, void* const* stream,
    const CFI_cdesc_t* weights, const CFI_cdesc_t* factors, const CFI_cdesc_t* fill_value,
    bool skips_nan, const CFI_cdesc_t* x, const CFI_cdesc_t* x_edges, const CFI_cdesc_t* y,
    const CFI_cdesc_t* y_edges, const CFI_cdesc_t* z, const CFI_cdesc_t* z_edges) {
  return status_of([&] {
    const Handle handle(call, comm);
    // So that no number lies outside the enumeration's range.
    const auto known = static_cast<truefold_operator>(op >= 0 && op < 32 ? op : 0);
    run({call, known, {}, dim == nullptr && x == nullptr, handle.address()},
        [&](Invocation& invocation) {
          invocation.type = type_of(call, "array", *array);
          // The compiler keeps such an array from the functions.
          if (!is_function && array->rank > 0 && array->dim[array->rank - 1].extent == -1) {
            reject(call,
                   "the array is assumed-size, or a section such as (5:3) that looks like one");
          }
          invocation.input = array_of(call, "array", *array, true, on_device);
          invocation.output = array_of(call, "result", *result, false, on_device && !is_function);
          if (mask != nullptr) {
            invocation.mask = mask_of(call, *mask, on_device);
          }
          if (weights != nullptr) {
            invocation.weights = array_of(call, "array of weights", *weights, true, on_device);
          }
          if (factors != nullptr) {
            invocation.factors = array_of(call, "array of factors", *factors, true, on_device);
          }
          if (fill_value != nullptr) {
            if (fill_value->rank != 0 ||
                type_of(call, "fill_value", *fill_value) != invocation.type) {
              reject(call, "fill_value must be one number of the array's type and kind");
            }
            invocation.fill_value = fill_value->base_addr;
          }
          invocation.skips_nan = skips_nan;
          if (dim != nullptr) {
            invocation.axes = axes_of(call, integers_in(call, "dim", *dim), array->rank);
          }
          if (x != nullptr) {
            add_groups(invocation, std::array{std::array{x, x_edges}, std::array{y, y_edges},
                                              std::array{z, z_edges}});
            if (dim == nullptr) {
              invocation.reduce_all_axes();
            }
          }
          if (first != nullptr) {
            if (comm == nullptr) {
              reject(call, "there is a block, but no comm");
            }
            invocation.block =
                block_of(call, integers_in(call, "first", *first),
                         integers_in(call, "shape", *shape), shape_of(call, "array", *array));
          }
          invocation.ddof = ddof != nullptr ? *ddof : 0;
          invocation.stream = stream != nullptr ? *stream : nullptr;
          invocation.counts_from_one = is_positional(invocation.op);
          check_shapes(invocation, is_function);
        });
  });
}

} // namespace truefold::detail::c
