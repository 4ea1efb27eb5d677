// Reads the structs of the C interface.
#pragma once

#include "run.hpp"

#include <truefold/detail/numeric/element.hpp>

namespace truefold::detail::c {

/// Throws std::invalid_argument unless `count` is a rank, and there are that many values.
template <class Integer>
AxisValues values_of(const char* call, const char* what, int count, const Integer* values) {
  if (count < 0 || count > max_rank) {
    reject(call, std::string(what) + " is " + std::to_string(count) + ", but must be from 0 to 8");
  }
  if (count > 0 && values == nullptr) {
    reject(call, std::string(what) + " is " + std::to_string(count) + ", but the list is null");
  }
  return std::span(values, count);
}

inline Array array_of(const char* call, const char* what, const truefold_array& array) {
  const auto memory = from_bits<unsigned>(array.memory);
  if (memory > TRUEFOLD_DEVICE) {
    reject(call, std::to_string(memory) + " is not a kind of memory");
  }
  const Layout layout = strided_layout(values_of(call, what, array.rank, array.extents),
                                       values_of(call, what, array.rank, array.strides));
  return {{array.data, bytes_of(call, array.type), layout}, array.type, memory == TRUEFOLD_DEVICE};
}

inline void read_input(Invocation& invocation, const truefold_array& input,
                       const truefold_options* options) {
  const char* const call = invocation.call;
  invocation.input = array_of(call, "the input's rank", input);
  if (options != nullptr) {
    const auto read = [&](const char* what, const truefold_array* array) {
      return array != nullptr ? std::optional(array_of(call, what, *array)) : std::nullopt;
    };
    invocation.mask = read("the mask's rank", options->mask);
    invocation.weights = read("the weights' rank", options->weights);
    invocation.factors = read("the factors' rank", options->factors);
    invocation.skips_nan = options->skip_nan != 0;
    invocation.fill_value = options->fill_value;
    invocation.stream = options->stream;
    invocation.ddof = options->ddof;
  }
}

inline void read_arguments(Invocation& invocation, const truefold_array& input,
                           const truefold_array& output, int axis_count, const int* axes,
                           const truefold_options* options) {
  read_input(invocation, input, options);
  invocation.output = array_of(invocation.call, "the output's rank", output);
  invocation.axes = values_of(invocation.call, "the number of axes", axis_count, axes);
}

/// Comes after read_arguments.
inline void read_labels(Invocation& invocation, const truefold_array& labels, const int* axes) {
  invocation.labels.push_back({array_of(invocation.call, "the labels' rank", labels)});
  if (axes == nullptr) {
    invocation.reduce_all_axes();
  }
}

inline void read_bins(Invocation& invocation, int rank, const truefold_bins* bins,
                      const int* axes) {
  const char* const call = invocation.call;
  if (rank < 1 || rank > 3 || bins == nullptr) {
    reject(call, "there must be bins along 1 to 3 axes, but their " +
                     (bins == nullptr ? "list is null" : "rank is " + std::to_string(rank)));
  }
  for (const truefold_bins& own : std::span(bins, rank)) {
    LabelArray& added = invocation.labels.emplace_back(LabelArray{
        array_of(call, "a binned array's rank", own.values), nullptr, own.edges == nullptr});
    added.is_even
        ? added.set_edges(std::vector{own.low, own.high})
        : added.set_edges(own.edges, own.edges + std::max<std::int64_t>(own.edge_count, 0));
  }
  if (axes == nullptr) {
    invocation.reduce_all_axes();
  }
}

} // namespace truefold::detail::c
