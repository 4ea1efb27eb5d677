#include "invocation.hpp"

#include <algorithm>
#include <array>

namespace truefold::detail::c {
namespace {

struct TypeFacts {
  const char* name;
  /// As in the list of operators.
  char letter;
  int bytes;
  /// The results of a sum, a mean and a norm.
  truefold_type total;
  truefold_type average;
  truefold_type scalar;
};

constexpr std::array<TypeFacts, TRUEFOLD_COMPLEX_DOUBLE> type_facts{{
    {"float", 'r', 4, TRUEFOLD_FLOAT, TRUEFOLD_FLOAT, TRUEFOLD_FLOAT},
    {"double", 'r', 8, TRUEFOLD_DOUBLE, TRUEFOLD_DOUBLE, TRUEFOLD_DOUBLE},
    {"int32", 'i', 4, TRUEFOLD_INT64, TRUEFOLD_DOUBLE, TRUEFOLD_DOUBLE},
    {"int64", 'i', 8, TRUEFOLD_INT64, TRUEFOLD_DOUBLE, TRUEFOLD_DOUBLE},
    {"bool", 'l', 1, TRUEFOLD_INT64, TRUEFOLD_DOUBLE, TRUEFOLD_DOUBLE},
    {"complex float", 'c', 8, TRUEFOLD_COMPLEX_FLOAT, TRUEFOLD_COMPLEX_FLOAT, TRUEFOLD_FLOAT},
    {"complex double", 'c', 16, TRUEFOLD_COMPLEX_DOUBLE, TRUEFOLD_COMPLEX_DOUBLE, TRUEFOLD_DOUBLE},
}};

const TypeFacts& facts_of(const char* call, truefold_type type) {
  if (type < TRUEFOLD_FLOAT || type > TRUEFOLD_COMPLEX_DOUBLE) {
    reject(call, std::to_string(type) + " is not an element type");
  }
  return type_facts.at(type - 1);
}

bool is_complex(truefold_type type) { return type >= TRUEFOLD_COMPLEX_FLOAT; }

/// The parts of complex numbers lie along one more axis, so even a whole reduction has axes.
Header lowered(Header header) {
  if (is_complex(header.type)) {
    header.type = facts_of(header.call, header.type).scalar;
    header.is_whole = false;
  }
  if (header.op == TRUEFOLD_EXACT_SUM && facts_of(header.call, header.type).letter == 'i') {
    header.op = TRUEFOLD_SUM;
  }
  return header;
}

void append_axis(Array& array, std::int64_t extent) {
  for (int axis = 0; axis < array.layout.rank(); ++axis) {
    array.layout.strides[axis] *= extent;
  }
  array.layout.extents.push_back(extent);
  array.layout.strides.push_back(1);
  array.element_bytes /= static_cast<int>(extent);
  array.type = is_complex(array.type) ? type_facts.at(array.type - 1).scalar : array.type;
}

void split_into_parts(Invocation& invocation) {
  const int rank = invocation.input.layout.rank();
  if (rank == max_rank) {
    reject(invocation.call, "a complex input has rank 7 at most");
  }
  const AxisSet axes = check_axes(invocation.call, invocation.input, invocation.axes);
  invocation.axes = {};
  for (int axis = 0; axis < rank; ++axis) {
    if (axes.contains(axis)) {
      invocation.axes.push_back(axis);
    }
  }
  Layout& output = invocation.output.layout;
  const int kept = output.rank() - static_cast<int>(invocation.labels.size());
  if (invocation.op == TRUEFOLD_NORM2) {
    invocation.axes.push_back(rank);
  }
  if (invocation.op != TRUEFOLD_NORM2 || kept == rank) {
    append_axis(invocation.output, invocation.op == TRUEFOLD_NORM2 ? 1 : 2);
    // The groups stay last.
    for (int axis = output.rank() - 1; axis > kept; --axis) {
      std::swap(output.extents[axis], output.extents[axis - 1]);
      std::swap(output.strides[axis], output.strides[axis - 1]);
    }
  }
  for (LabelArray& labels : invocation.labels) {
    append_axis(labels.array, 1);
  }
  // A rank whose extents are all 0 has no say in the output's shape.
  const bool has_no_say = invocation.comm != nullptr && !invocation.block && !invocation.is_whole &&
                          rank > 0 &&
                          std::ranges::count(invocation.input.layout.extents, 0) == rank;
  append_axis(invocation.input, 2);
  invocation.input.layout.extents[rank] = has_no_say ? 0 : 2;
  for (std::optional<Array>* other : {&invocation.factors, &invocation.weights, &invocation.mask}) {
    if (*other) {
      append_axis(**other, 1);
    }
  }
  if (invocation.block) {
    invocation.block->offsets.push_back(0);
    invocation.block->global_extents.push_back(2);
  }
}

void check_memory(const char* call, const char* role, const Array& array) {
  const int alignment = array.element_bytes / (is_complex(array.type) ? 2 : 1);
  if (reinterpret_cast<std::uintptr_t>(array.data) % alignment != 0) {
    reject(call, describe(role, array) + " does not start on a multiple of " +
                     std::to_string(alignment) + " bytes");
  }
  check_pointer(call, role, array);
}

/// For the mask, the weights, the factors and the labels.
void check_beside(const char* call, const char* role, const Array& other, const Array& input) {
  if (other.on_device != input.on_device) {
    reject(call, std::string("the ") + role +
                     " and the input must both be on the host, or both on the device");
  }
  // C++ would also stretch the input to the other.
  const int lead = input.layout.rank() - other.layout.rank();
  bool fits = lead >= 0;
  for (int axis = 0; fits && axis < other.layout.rank(); ++axis) {
    const std::int64_t extent = other.layout.extents[axis];
    fits = extent == 1 || extent == input.layout.extents[lead + axis];
  }
  if (!fits) {
    reject(call, describe(role, other) + " does not broadcast to " + describe("input", input));
  }
  check_memory(call, role, other);
}

void check_multipliers(const Invocation& invocation, const char* role, const Array& numbers) {
  const char* const call = invocation.call;
  const TypeFacts& input = facts_of(call, invocation.type);
  if (const TypeFacts& own = facts_of(call, numbers.type); own.letter != 'r') {
    reject(call, std::string("the ") + role + " holds " + own.name + ", not float or double");
  }
  if (input.letter != 'r' && input.letter != 'c') {
    reject(call, std::string(input.name) + " elements take no " + role);
  }
  check_beside(call, role, numbers, invocation.input);
}

void check_options(const Invocation& invocation) {
  const char* const call = invocation.call;
  const table::OperatorFacts op = table::facts_of(invocation.op);
  if (invocation.mask) {
    if (is_complex(invocation.mask->type)) {
      reject(call, "the mask holds complex numbers");
    }
    check_beside(call, "mask", *invocation.mask, invocation.input);
  }
  if (invocation.weights) {
    if (!op.has_weights) {
      reject(call, std::string(op.name) + " takes no weights");
    }
    check_multipliers(invocation, "array of weights", *invocation.weights);
  }
  if (invocation.factors) {
    if (op.is_exact && (invocation.op != TRUEFOLD_EXACT_SUM || invocation.weights)) {
      reject(call,
             "that would round the products: only an exact sum without weights takes factors");
    }
    check_multipliers(invocation, "array of factors", *invocation.factors);
  }
  if ((invocation.skips_nan || invocation.fill_value != nullptr) &&
      (is_complex(invocation.type) || invocation.type == TRUEFOLD_BOOL)) {
    reject(call, "skip_nan and fill_value take real or integer elements");
  }
  if (invocation.ddof != 0 && !op.has_ddof) {
    reject(call, std::string(op.name) + " takes no ddof");
  }
  if (invocation.stream != nullptr && !invocation.input.on_device) {
    reject(call, "there is a stream, but the input is on the host");
  }
}

void check_labels(const Invocation& invocation) {
  const char* const call = invocation.call;
  if (invocation.output.layout.rank() < std::ssize(invocation.labels)) {
    reject(call, describe("output", invocation.output) + " lacks an axis for the groups");
  }
  const AxisValues groups = invocation.groups();
  check_groups(call, groups);
  for (int axis = 0; axis < groups.size(); ++axis) {
    const LabelArray& own = invocation.labels[axis];
    const TypeFacts& type = facts_of(call, own.array.type);
    if (type.letter != 'i' && (!own.edges || type.letter != 'r')) {
      reject(call, (own.edges ? "bins take real numbers or integers, not "
                              : "labels are int32 or int64, not ") +
                       std::string(type.name));
    }
    check_beside(call, own.edges ? "binned array" : "array of labels", own.array, invocation.input);
    check_output_memory(call, std::array<Argument, 1>{own.array},
                        std::array<Argument, 1>{invocation.output});
    if (own.edges && !own.is_even) {
      check_edges(call, *own.edges);
      if (std::ssize(*own.edges) != groups[axis] + 1) {
        reject(call, "the output has room for " + std::to_string(groups[axis]) + " bins, but " +
                         std::to_string(own.edges->size()) + " edges make " +
                         std::to_string(own.edges->size() - 1));
      }
    }
  }
}

/// Floats are taken as doubles if their weights, their factors or the output hold those.
Header widened(const Invocation& invocation) {
  Header header = invocation;
  const auto is_wide = [](const std::optional<Array>& array) {
    return array && (array->type == TRUEFOLD_DOUBLE || array->type == TRUEFOLD_COMPLEX_DOUBLE);
  };
  if (facts_of(header.call, header.type).scalar == TRUEFOLD_FLOAT &&
      (is_wide(invocation.weights) || is_wide(invocation.factors) || is_wide(invocation.output))) {
    header.type = is_complex(header.type) ? TRUEFOLD_COMPLEX_DOUBLE : TRUEFOLD_DOUBLE;
  }
  return header;
}

void check_output(const Invocation& invocation) {
  const char* const call = invocation.call;
  const Array& output = invocation.output;
  if (const truefold_type expected = result_type(widened(invocation)); output.type != expected) {
    reject(call, std::string("the output holds ") + facts_of(call, output.type).name + ", but " +
                     table::facts_of(invocation.op).name + " of " +
                     facts_of(call, invocation.type).name + " gives " +
                     facts_of(call, expected).name +
                     (widened(invocation).type != invocation.type ? " beside doubles" : ""));
  }
  if (output.on_device && !invocation.input.on_device) {
    reject(call, "the output is on the device, but the input is on the host");
  }
  if (invocation.is_whole) {
    check_scalar(call, "result", output);
  }
  check_memory(call, "output", output);
  // The later checks may see a stand-in for the output, or only a part of each of its elements.
  const bool is_in_part = output.type == TRUEFOLD_BOOL && output.element_bytes > 1;
  check_output_memory(call, {}, std::array<Argument, 1>{output});
  if (is_in_part || invocation.input.on_device) {
    for (const auto& input : {std::optional(invocation.input), invocation.factors,
                              invocation.weights, invocation.mask}) {
      if (input) {
        check_output_memory(call, std::array<Argument, 1>{*input}, std::array<Argument, 1>{output});
      }
    }
  }
}

} // namespace

bool is_positional(truefold_operator op) {
  return table::facts_of(op).gives == table::Gives::position;
}

int bytes_of(const char* call, truefold_type type) { return facts_of(call, type).bytes; }

const char* name_of(const char* call, truefold_type type) { return facts_of(call, type).name; }

truefold_type result_type(const Header& header) {
  const TypeFacts& type = facts_of(header.call, header.type);
  const table::OperatorFacts op = table::facts_of(header.op);
  if (op.name == nullptr) {
    reject(header.call, std::to_string(header.op) + " is not an operator");
  }
  if (op.takes.find(type.letter) == std::string_view::npos) {
    reject(header.call, std::string(op.name) + " does not take " + type.name + " elements");
  }
  return std::array{type.total,     type.average,   type.scalar,  header.type,
                    TRUEFOLD_INT64, TRUEFOLD_INT64, TRUEFOLD_BOOL}
      .at(static_cast<std::size_t>(op.gives));
}

Invocation lowered(Invocation invocation) {
  check_memory(invocation.call, "input", invocation.input);
  check_options(invocation);
  if (invocation.has_output) {
    check_output(invocation);
  }
  check_labels(invocation);
  invocation.type = widened(invocation).type;
  // A sum forms its products with the weights in full precision.
  if (!invocation.weights &&
      (invocation.op == TRUEFOLD_SUM || invocation.op == TRUEFOLD_EXACT_SUM)) {
    std::swap(invocation.weights, invocation.factors);
  }
  if (invocation.is_whole) {
    invocation.reduce_all_axes();
  }
  if (is_complex(invocation.type)) {
    split_into_parts(invocation);
  }
  static_cast<Header&>(invocation) = lowered(static_cast<const Header&>(invocation));
  return invocation;
}

} // namespace truefold::detail::c
