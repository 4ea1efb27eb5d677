#include "request.hpp"

#include <algorithm>
#include <array>

namespace truefold::detail::c {
namespace {

struct TypeFacts {
  const char* name;
  int bytes;
  /// The results of a sum, a mean and a norm.
  truefold_type total;
  truefold_type average;
  truefold_type scalar;
};

constexpr std::array<TypeFacts, TRUEFOLD_COMPLEX_DOUBLE> type_facts{{
    {"float", 4, TRUEFOLD_FLOAT, TRUEFOLD_FLOAT, TRUEFOLD_FLOAT},
    {"double", 8, TRUEFOLD_DOUBLE, TRUEFOLD_DOUBLE, TRUEFOLD_DOUBLE},
    {"int32", 4, TRUEFOLD_INT64, TRUEFOLD_DOUBLE, TRUEFOLD_DOUBLE},
    {"int64", 8, TRUEFOLD_INT64, TRUEFOLD_DOUBLE, TRUEFOLD_DOUBLE},
    {"bool", 1, TRUEFOLD_INT64, TRUEFOLD_DOUBLE, TRUEFOLD_DOUBLE},
    {"complex float", 8, TRUEFOLD_COMPLEX_FLOAT, TRUEFOLD_COMPLEX_FLOAT, TRUEFOLD_FLOAT},
    {"complex double", 16, TRUEFOLD_COMPLEX_DOUBLE, TRUEFOLD_COMPLEX_DOUBLE, TRUEFOLD_DOUBLE},
}};

const TypeFacts& facts_of(const char* call, truefold_type type) {
  if (type < TRUEFOLD_FLOAT || type > TRUEFOLD_COMPLEX_DOUBLE) {
    reject(call, std::to_string(type) + " is not an element type");
  }
  return type_facts.at(type - 1);
}

/// Sets of types.
constexpr unsigned reals = 1U << TRUEFOLD_FLOAT | 1U << TRUEFOLD_DOUBLE;
constexpr unsigned integers = 1U << TRUEFOLD_INT32 | 1U << TRUEFOLD_INT64;
constexpr unsigned complexes = 1U << TRUEFOLD_COMPLEX_FLOAT | 1U << TRUEFOLD_COMPLEX_DOUBLE;
constexpr unsigned comparable = reals | integers;
constexpr unsigned countable = comparable | 1U << TRUEFOLD_BOOL;

enum class Gives : std::uint8_t { total, average, scalar, element, integer, truth };

struct OperatorFacts {
  const char* name;
  unsigned takes;
  Gives gives;
};

constexpr std::array<OperatorFacts, TRUEFOLD_BIT_XOR> operator_facts{{
    {"Sum", comparable | complexes, Gives::total},
    {"Prod", comparable, Gives::total},
    {"Mean", comparable | complexes, Gives::average},
    {"ExactSum", comparable | complexes, Gives::total},
    {"ExactMean", reals | complexes, Gives::average},
    {"Variance", comparable, Gives::scalar},
    {"StdDev", comparable, Gives::scalar},
    {"Min", comparable, Gives::element},
    {"Max", comparable, Gives::element},
    {"ArgMin", comparable, Gives::integer},
    {"ArgMax", comparable, Gives::integer},
    {"Norm1", comparable, Gives::scalar},
    {"Norm2", comparable | complexes, Gives::scalar},
    {"NormInf", comparable, Gives::scalar},
    {"LogSumExp", comparable, Gives::average},
    {"Count", countable, Gives::integer},
    {"CountNonzero", countable, Gives::integer},
    {"Any", countable, Gives::truth},
    {"All", countable, Gives::truth},
    {"BitAnd", integers, Gives::element},
    {"BitOr", integers, Gives::element},
    {"BitXor", integers, Gives::element},
}};

bool is_among(unsigned types, truefold_type type) { return (types >> type & 1U) != 0; }

/// The parts of complex numbers lie along one more axis, so even a whole reduction has axes.
Header lowered(Header header) {
  if (is_among(complexes, header.type)) {
    header.type = facts_of(header.call, header.type).scalar;
    header.is_whole = false;
  }
  if (header.op == TRUEFOLD_EXACT_SUM && is_among(integers, header.type)) {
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

void split_into_parts(Request& request) {
  const int rank = request.input.layout.rank();
  if (rank == max_rank) {
    reject(request.call, "a complex input has rank 7 at most");
  }
  const AxisSet axes = check_axes(request.call, request.input, request.axes);
  request.axes = {};
  for (int axis = 0; axis < rank; ++axis) {
    if (axes.contains(axis)) {
      request.axes.push_back(axis);
    }
  }
  if (request.op != TRUEFOLD_NORM2) {
    append_axis(request.output, 2);
  } else {
    request.axes.push_back(rank);
    if (request.output.layout.rank() == rank) {
      append_axis(request.output, 1);
    }
  }
  // A rank whose extents are all 0 has no say in the output's shape.
  const bool has_no_say = request.comm != nullptr && !request.block && !request.is_whole &&
                          rank > 0 && std::ranges::count(request.input.layout.extents, 0) == rank;
  append_axis(request.input, 2);
  request.input.layout.extents[rank] = has_no_say ? 0 : 2;
  if (request.mask) {
    append_axis(*request.mask, 1);
  }
  if (request.block) {
    request.block->offsets.push_back(0);
    request.block->global_extents.push_back(2);
  }
}

void check_memory(const char* call, const char* role, const Array& array) {
  const int alignment = array.element_bytes / (is_among(complexes, array.type) ? 2 : 1);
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

void check_output(const Request& request) {
  const char* const call = request.call;
  const Array& output = request.output;
  if (const truefold_type expected = result_type(request); output.type != expected) {
    reject(call, std::string("the output holds ") + facts_of(call, output.type).name + ", but " +
                     operator_facts.at(request.op - 1).name + " of " +
                     facts_of(call, request.type).name + " gives " + facts_of(call, expected).name);
  }
  if (output.on_device && !request.input.on_device) {
    reject(call, "the output is on the device, but the input is on the host");
  }
  if (request.is_whole) {
    check_scalar(call, "result", output);
  }
  check_memory(call, "output", output);
  // The later checks would see the output's stand-in on the device.
  check_output_memory(call, {}, std::array<Argument, 1>{output});
}

} // namespace

int bytes_of(const char* call, truefold_type type) { return facts_of(call, type).bytes; }

truefold_type result_type(const Header& header) {
  const TypeFacts& type = facts_of(header.call, header.type);
  if (header.op < TRUEFOLD_SUM || header.op > TRUEFOLD_BIT_XOR) {
    reject(header.call, std::to_string(header.op) + " is not an operator");
  }
  const OperatorFacts& op = operator_facts.at(header.op - 1);
  if (!is_among(op.takes, header.type)) {
    reject(header.call, std::string(op.name) + " does not take " + type.name + " elements");
  }
  return std::array{type.total,  type.average,   type.scalar,
                    header.type, TRUEFOLD_INT64, TRUEFOLD_BOOL}
      .at(static_cast<std::size_t>(op.gives));
}

Request lowered(Request request) {
  check_memory(request.call, "input", request.input);
  if (request.mask) {
    check_mask(request.call, *request.mask, request.input);
  }
  check_output(request);
  if (request.ddof != 0 && request.op != TRUEFOLD_VARIANCE && request.op != TRUEFOLD_STDDEV) {
    reject(request.call, std::string(operator_facts.at(request.op - 1).name) + " takes no ddof");
  }
  if (request.stream.get() != nullptr && !request.input.on_device) {
    reject(request.call, "there is a stream, but the input is on the host");
  }
  for (int axis = 0; request.is_whole && axis < request.input.layout.rank(); ++axis) {
    request.axes.push_back(axis);
  }
  if (is_among(complexes, request.type)) {
    split_into_parts(request);
  }
  static_cast<Header&>(request) = lowered(static_cast<const Header&>(request));
  return request;
}

} // namespace truefold::detail::c
