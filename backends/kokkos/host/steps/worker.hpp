// A job without its types, and what each of its threads works with.
#pragma once

#include <truefold/backends/kokkos/host/loops/loops.hpp>

#include <memory>
#include <string>
#include <vector>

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
  std::span<const RawInput> inputs;
  RawResults results;
  /// Unless it is null, this gets each output's state, and `results` gets nothing.
  void* states = nullptr;
  /// Unless it is null, this gets the plan, and nothing runs.
  std::string* plan = nullptr;

  const Shape& shape() const { return inputs[0].shape; }
};

/// Enough for any state, since those of all but the exact operators are smaller.
inline constexpr std::size_t max_alignment = 1024;

/// An array of states, results or elements, without their type.
struct Untyped {
  std::byte* data = nullptr;
  std::int64_t each = 0;

  std::byte* operator[](std::int64_t number) const { return data + number * each; }
};

/// One array of a job, ready to be walked.
struct Reader {
  const RawInput& input;
  IndexMap kept;
  IndexMap reduced;
  /// Of an element, which for a Counter is that of its copy.
  int bytes;

  explicit Reader(const RawInput& raw);

  bool is_stored() const { return input.element_bytes > 0; }
  const std::byte* at(std::int64_t offset) const {
    return static_cast<const std::byte*>(input.data) + (input.origin + offset) * bytes;
  }

  /// Copies `count` elements, from `offset` on and `stride` apart.
  void copy(std::int64_t offset, std::int64_t stride, std::int64_t count, std::byte* to) const;

  /// Copies the elements of one output from number `index` on, or those of one index from `output`
  /// on, whatever their strides.
  void copy_along(std::int64_t output, std::int64_t index, std::int64_t count, std::byte* to) const;
  void copy_across(std::int64_t output, std::int64_t index, std::int64_t count,
                   std::byte* to) const;
};

/// One thread's part in a job. Its memory serves all of that thread's tasks.
class Worker {
public:
  Worker(const HostJob& own_job, const Loops& own_loops);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() = default;

  const HostJob& job;
  const Loops& loops;
  std::span<const Reader> readers;

  /// It has no values yet. All but the first few bytes lie on the heap, since a thread's stack may
  /// be small.
  Untyped allocate(std::int64_t count, std::int64_t each);
  template <class T> T* allocate(std::int64_t count) {
    return reinterpret_cast<T*>(allocate(count, sizeof(T)).data);
  }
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

private:
  std::byte own_[2048];
  void* free_ = own_;
  std::size_t room_ = sizeof(own_);
  std::vector<std::unique_ptr<std::byte[]>> heap_;
  Untyped results_;
};

} // namespace truefold::detail::kokkos
