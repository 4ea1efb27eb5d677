// A call from C or Fortran, whose operator and element type are known only at run time.
#pragma once

#include "../table/operators.hpp"

#include <truefold/detail/call/checks.hpp>
#include <truefold/mpi/block.hpp>
#include <truefold/truefold.h>

#include <functional>
#include <optional>
#include <vector>

namespace truefold::detail::table {
struct Call;
}

namespace truefold::detail::c {

struct Array : Argument {
  truefold_type type;
  bool on_device;
};

/// Labels, or the values that fall into bins along one axis of the groups.
struct LabelArray {
  Array array;
  /// Null for labels.
  Edges edges = nullptr;
  bool is_even = false;

  template <class... Arguments> void set_edges(const Arguments&... arguments) {
    edges = std::make_shared<const std::vector<double>>(arguments...);
  }
};

/// What all ranks pass alike, and what decides the collectives that they enter.
struct Header {
  const char* call;
  truefold_operator op;
  truefold_type type;
  /// Whether all axes are reduced, with no list of them.
  bool is_whole;
  /// Points to an MPI_Comm, or is null.
  const void* comm = nullptr;
};

struct Invocation : Header {
  Array input{};
  std::optional<Array> factors;
  std::optional<Array> weights;
  std::optional<Array> mask;
  /// One for each of the output's last axes that number groups.
  std::vector<LabelArray> labels;
  std::int64_t first_label = 0;
  Array output{};
  AxisValues axes;
  std::optional<mpi::Block> block;
  int ddof = 0;
  bool skips_nan = false;
  /// Points to an element of the input's type, or is null.
  const void* fill_value = nullptr;
  void* stream = nullptr;
  /// Whether positions count from 1, with 0 for none.
  bool counts_from_one = false;
  /// A call that wants Kokkos's starts it, or gets OpenMP's where it cannot.
  table::Threads threads = table::Threads::kokkos;
  bool has_output = true;
  /// If it is set, it takes the place of the reduction.
  std::function<void(const table::Call&)> instead;

  void reduce_all_axes() {
    for (int axis = 0; axis < input.layout.rank(); ++axis) {
      axes.push_back(axis);
    }
  }
  AxisValues groups() const {
    return std::span(output.layout.extents.end() - labels.size(), labels.size());
  }
};

bool is_positional(truefold_operator op);

/// These throw std::invalid_argument: for an unknown type or operator, and for a pair that does not
/// go together.
int bytes_of(const char* call, truefold_type type);
const char* name_of(const char* call, truefold_type type);
truefold_type result_type(const Header& header);

/// Checks what the C++ calls' types would, and turns complex numbers into pairs of real ones.
/// `type` becomes the one in which the work is done.
Invocation lowered(Invocation invocation);

} // namespace truefold::detail::c
