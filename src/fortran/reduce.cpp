// Makes an Invocation of a reduction from Fortran.
#include "../core/text.hpp"
#include "descriptors.hpp"

#include <algorithm>
#include <vector>

namespace truefold::detail::c {
namespace {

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

void check_shapes(const Invocation& invocation, bool is_function) {
  const AxisValues& input = invocation.input.layout.extents;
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
    run({call, operator_of(op), {}, dim == nullptr && x == nullptr, handle.address()},
        [&](Invocation& invocation) {
          read_input(invocation, {array, mask, weights, factors, fill_value, skips_nan, on_device},
                     is_function);
          invocation.output = array_of(call, "result", *result, false, on_device && !is_function);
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
