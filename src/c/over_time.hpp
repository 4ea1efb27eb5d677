// Accumulators and running reductions, for C and Fortran. `complete` reads a call's arrays and
// options.
#pragma once

#include "run.hpp"

#include <truefold/detail/exact/total.hpp>

#include <cstdlib>
#include <cstring>

namespace truefold::detail::c {

struct RunningForm {
  truefold_type type;
  bool has_weights;
};

} // namespace truefold::detail::c

struct truefold_running {
  /// As it was given. Its memory is not read again.
  truefold::detail::c::Invocation field;
  /// The ways to add to it, and the kind of each. The first is the field's own.
  std::vector<truefold::detail::c::RunningForm> forms;
  std::vector<truefold::detail::RunningStates::Kind> kinds;
  std::unique_ptr<truefold::detail::RunningStates> states;
};

namespace truefold::detail::c {

static_assert(sizeof(ExactTotal<1>) <= sizeof(truefold_accumulator) &&
              alignof(ExactTotal<1>) == alignof(truefold_accumulator));

/// Both are arrays of the same integers.
inline ExactTotal<1>& total_of(truefold_accumulator& own) {
  return *reinterpret_cast<ExactTotal<1>*>(own.opaque);
}
inline const ExactTotal<1>& total_of(const truefold_accumulator& own) {
  return *reinterpret_cast<const ExactTotal<1>*>(own.opaque);
}

/// Throws std::invalid_argument for a null pointer.
template <class T> T& given(const char* call, const char* role, T* pointer) {
  if (pointer == nullptr) {
    reject(call, std::string(role) + " is null");
  }
  return *pointer;
}

inline std::span<const std::byte> saved_bytes(const char* call, const void* bytes,
                                              std::size_t size) {
  if (bytes == nullptr && size > 0) {
    reject(call, "the pointer to the bytes is null");
  }
  return {static_cast<const std::byte*>(bytes), size};
}

/// Gives the caller a copy, which it must free.
inline void hand_over(const char* call, std::span<const std::byte> saved, void** bytes,
                      std::size_t* size) {
  void*& pointer = given(call, "the place for the pointer", bytes);
  std::size_t& length = given(call, "the place for the size", size);
  void* const copy = std::malloc(saved.size());
  if (copy == nullptr) {
    throw std::bad_alloc();
  }
  pointer = std::memcpy(copy, saved.data(), saved.size());
  length = saved.size();
}

void add_to_accumulator(const char* call, truefold_accumulator* accumulator,
                        const Complete& complete);
/// `comm` points to an MPI_Comm.
void merge_over_ranks(const char* call, const void* comm, truefold_accumulator* accumulators,
                      std::int64_t count);

truefold_running* create_running(const char* call, truefold_operator op, const Complete& complete);
void add_to_running(const char* call, truefold_running* running, const Complete& complete);
void load_running(const char* call, truefold_running* running, const void* bytes, std::size_t size,
                  const Placement& placement);
/// `complete` gives the output.
void write_running_results(const char* call, const truefold_running* running,
                           const Complete& complete);

} // namespace truefold::detail::c
