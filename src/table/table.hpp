// From an operator, an element type and a form to compiled code, for callers that know these only
// at run time. A page holds one type and one form, for the host or for the GPU. A program links the
// pages that it names.
#pragma once

#include "supplies.hpp"

#include <truefold/detail/call/checks.hpp>
#include <truefold/detail/mpi/exchange.hpp>
#include <truefold/detail/store/running_states.hpp>

namespace truefold::detail::table {

/// One job, which has passed its checks.
struct Work {
  /// An entry on the device reads the first, and one on the host the second.
  std::span<const Argument> operands;
  const Supplies* supplies;
  const Traversal& traversal;
  int ddof;
  /// The output, and where each result lies in it.
  void* results = nullptr;
  Dims places = {};
  /// Unless it is null, this gets the states, on the host.
  void* states = nullptr;
};

/// An entry's code for a running reduction. A Work has no reduced axes there.
struct RunningEntry {
  void (*add)(void* backend, const RunningMemory& memory, const Work& work);
  /// These two are null for a masked form, which shares the states of the unmasked one.
  RunningStates::Kind (*kind)(int ddof) = nullptr;
  void (*finish)(void* backend, const RunningKind& kind, const RunningMemory& memory,
                 const Work& work) = nullptr;
};

struct Entry {
  bool on_device;
  int result_bytes;
  /// `backend` is a HostBackend, or on the device a GpuBackend.
  void (*run)(void* backend, const Work& work);
  /// `place` is the HostThreads, or the GpuExec.
  std::string (*plan)(const char* call, const void* place, const Work& work);
  /// Null unless C can make this call over ranks.
  std::unique_ptr<ranks::Part> (*part)(int ddof);
  /// The same operator by label, unless C cannot call that. It has no plan.
  const Entry* by_label;
  /// Null unless C can call it.
  const RunningEntry* running;
};

/// Null for an operator that the page lacks.
template <Type Element, Form Arrays, bool OnDevice> const Entry* look_up(truefold_operator op);

template <Form Arrays, bool OnDevice, Type... Elements>
const Entry* find(Type type, truefold_operator op) {
  const Entry* entry = nullptr;
  ((entry = type == Elements ? look_up<Elements, Arrays, OnDevice>(op) : entry), ...);
  return entry;
}

/// Its arrays are checked and broadcast as those of a C++ call are.
struct Call {
  const char* name;
  const Entry& entry;
  std::span<Argument> inputs;
  AxisValues axes;
  Argument output;
  int ddof = 0;
  /// As in truefold_options.
  void* stream = nullptr;
  /// For an entry on the device: the output is one element on the host, and the call waits for it.
  bool to_host = false;
  Threads threads = Threads::kokkos;
  /// For an entry on the host. The inputs of one on the device are its operands.
  Roles roles = {};
  /// For an entry by label. It takes the place of `axes`, and the last input is spare.
  const Grouping* grouping = nullptr;
};

void reduce(const Call& call);

/// Brings the state of the whole input to the host. It does not look at the output.
void reduce_to_state(const Call& call, void* state);

/// Where a call runs.
struct Place {
  const char* call;
  bool on_device;
  /// As in Call.
  void* stream;
  Threads threads;
};

void with_running_place(const Place& place, FunctionRef<const RunningPlace&> use);
/// It adds the call's input, which is of that kind, and does not look at its output.
void add_step(const Call& call, RunningStates& states, const RunningStates::Kind& kind);
/// It writes the call's output, and does not look at its input.
void write_results(const Call& call, const RunningStates& states);

/// It does not look at the output.
std::string plan(const Call& call);

struct Ranks {
  std::unique_ptr<ranks::Collectives> collectives;
  const mpi::Block* block;
  /// Equal on all ranks that make the same call.
  std::int64_t fingerprint;
};

/// The output is one element on the host. Exact sums are padded to `least_words`.
void reduce_flat(const Call& call, Ranks all, std::size_t least_words);
void reduce_along_axes(const Call& call, const Ranks& all);

} // namespace truefold::detail::table
