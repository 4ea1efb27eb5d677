#include "invocation.hpp"

#include "../table/operators.hpp"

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
  if (invocation.op != TRUEFOLD_NORM2) {
    append_axis(invocation.output, 2);
  } else {
    invocation.axes.push_back(rank);
    if (invocation.output.layout.rank() == rank) {
      append_axis(invocation.output, 1);
    }
  }
  // A rank whose extents are all 0 has no say in the output's shape.
  const bool has_no_say = invocation.comm != nullptr && !invocation.block && !invocation.is_whole &&
                          rank > 0 &&
                          std::ranges::count(invocation.input.layout.extents, 0) == rank;
  append_axis(invocation.input, 2);
  invocation.input.layout.extents[rank] = has_no_say ? 0 : 2;
  if (invocation.mask) {
    append_axis(*invocation.mask, 1);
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

void check_mask(const char* call, const Array& mask, const Array& input) {
  if (mask.type != TRUEFOLD_BOOL) {
    reject(call, std::string("the mask holds ") + facts_of(call, mask.type).name + ", not bool");
  }
  if (mask.on_device != input.on_device) {
    reject(call, "the mask and the input must both be on the host, or both on the device");
  }
  // C++ would also stretch the input to the mask.
  const int lead = input.layout.rank() - mask.layout.rank();
  bool fits = lead >= 0;
  for (int axis = 0; fits && axis < mask.layout.rank(); ++axis) {
    const std::int64_t extent = mask.layout.extents[axis];
    fits = extent == 1 || extent == input.layout.extents[lead + axis];
  }
  if (!fits) {
    reject(call, describe("mask", mask) + " does not broadcast to " + describe("input", input));
  }
  check_memory(call, "mask", mask);
}

void check_output(const Invocation& invocation) {
  const char* const call = invocation.call;
  const Array& output = invocation.output;
  if (const truefold_type expected = result_type(invocation); output.type != expected) {
    reject(call, std::string("the output holds ") + facts_of(call, output.type).name + ", but " +
                     table::facts_of(invocation.op).name + " of " +
                     facts_of(call, invocation.type).name + " gives " +
                     facts_of(call, expected).name);
  }
  if (output.on_device && !invocation.input.on_device) {
    reject(call, "the output is on the device, but the input is on the host");
  }
  if (invocation.is_whole) {
    check_scalar(call, "result", output);
  }
  check_memory(call, "output", output);
  // The later checks may see a stand-in for the output, or only a part of each of its elements.
  const std::array<Argument, 2> inputs{invocation.input,
                                       invocation.mask.value_or(invocation.input)};
  const bool is_in_part = output.type == TRUEFOLD_BOOL && output.element_bytes > 1;
  check_output_memory(call, std::span(inputs).first(is_in_part ? 2 : 0),
                      std::array<Argument, 1>{output});
}

} // namespace

bool is_positional(truefold_operator op) {
  return table::facts_of(op).gives == table::Gives::position;
}

int bytes_of(const char* call, truefold_type type) { return facts_of(call, type).bytes; }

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
  if (invocation.mask) {
    check_mask(invocation.call, *invocation.mask, invocation.input);
  }
  check_output(invocation);
  if (invocation.ddof != 0 && !table::facts_of(invocation.op).has_ddof) {
    reject(invocation.call, std::string(table::facts_of(invocation.op).name) + " takes no ddof");
  }
  if (invocation.stream.get() != nullptr && !invocation.input.on_device) {
    reject(invocation.call, "there is a stream, but the input is on the host");
  }
  for (int axis = 0; invocation.is_whole && axis < invocation.input.layout.rank(); ++axis) {
    invocation.axes.push_back(axis);
  }
  if (is_complex(invocation.type)) {
    split_into_parts(invocation);
  }
  static_cast<Header&>(invocation) = lowered(static_cast<const Header&>(invocation));
  return invocation;
}

} // namespace truefold::detail::c
