// A job without its types, and what each of its threads works with.
#pragma once

#include <truefold/backends/kokkos/host/loops/loops.hpp>
#include <truefold/backends/kokkos/host/steps/gather.hpp>

#include <truefold/detail/utility/function_ref.hpp>

#include <optional>
#include <string>

namespace truefold::detail::kokkos {

/// A job's Results.
struct RawResults {
  const void* typed;
  /// Moves a table of `columns` rows, whose transpose is the `count` outputs from `first` on.
  void (*scatter)(const void* typed, std::int64_t first, int count, int columns, void* results);
  /// The outputs themselves, if they are adjacent and of the results' type.
  void* adjacent;
};

struct HostJob {
  /// That of the array which decides how memory is walked.
  const Shape& shape;
  std::span<const Supply> supplies;
  RawResults results;
  /// Unless it is null, this gets each output's state, and `results` gets nothing.
  void* states = nullptr;
  /// Unless it is null, this gets the plan, and nothing runs.
  std::string* plan = nullptr;

  /// Whether the only operand is a stored array.
  bool is_plain() const { return supplies.size() == 1 && supplies[0].evaluate == nullptr; }
};

/// One operand of the loops, ready to be walked.
struct Reader {
  const Supply& supply;
  /// Among the supply's.
  int operand;
  int bytes;
  /// The rest is only for an operand that is stored.
  IndexMap kept;
  IndexMap reduced;
  Gather* gather = nullptr;
  /// For the copies that need no Gather.
  std::byte* copies = nullptr;

  Reader(const Supply& own, int number);

  bool is_stored() const { return supply.evaluate == nullptr; }
  const Shape& shape() const { return supply.arrays[0].shape; }
  const std::byte* at(std::int64_t offset) const {
    const RawInput& array = supply.arrays[0];
    return static_cast<const std::byte*>(array.data) + (array.origin + offset) * bytes;
  }
};

/// Elements that are read at once.
struct Patch {
  Range outputs;
  Range indices;
};

/// The most elements that are gathered at a time. All operands' together stay in the first-level
/// cache.
constexpr int gather_capacity(const KernelTraits& traits) {
  return traits.element_bytes + traits.secondary_bytes <= 12 ? 2048 : 1024;
}

/// One thread's part in a job.
class Worker : public Scratch {
public:
  Worker(const HostJob& own_job, const Loops& own_loops);

  const HostJob& job;
  const Loops& loops;
  std::span<Reader> readers;

  /// Of that operand's supply.
  Gather& gather_of(Reader& reader);
  /// The patch's rows, one behind the other. They go `across` the outputs, or along the indices.
  Strided adjacent(Reader& reader, const Patch& patch, bool across);
  /// A table with `length` copies in each row, of elements that are `step` apart from `first` on.
  /// It holds no more than gather_capacity.
  const std::byte* repeated(Reader& reader, const void* first, std::int64_t step, int rows,
                            int length);
  /// A copy of a short row, with zeros up to `room` elements.
  const std::byte* padded(Reader& reader, const void* row, int length, int room);

  Untyped allocate_states(std::int64_t count) { return allocate(count, loops.traits.state_bytes); }
  void fill(void* states, int count) const { loops.fill(loops.reducer, states, count); }
  void combine(void* states, const void* later, int count) const {
    loops.combine(loops.reducer, states, later, count);
  }

  /// Ends the `count` outputs from `first` on.
  void store(std::int64_t first, int count, const void* states);
  /// Where to write their results, as a table of `columns` rows whose transpose is those outputs.
  /// `store_results` follows.
  void* results_for(std::int64_t first, int count, int columns = 1);
  void store_results(std::int64_t first, int count, int columns = 1) const;

  /// Where `store` puts the states instead, unless it is null.
  Untyped states_out;
  /// If there is one, it gets the results of `store_results` first, and its arguments.
  std::optional<FunctionRef<void*, std::int64_t, int, int>> review;

private:
  std::byte* copies_of(Reader& reader);

  Untyped results_;
};

} // namespace truefold::detail::kokkos
