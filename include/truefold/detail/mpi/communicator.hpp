// The only file that calls MPI. It is a header, so that the library itself links none.
#pragma once

#include <truefold/detail/checks.hpp>
#include <truefold/detail/traps.hpp>

#include <mpi.h>

#include <cstring>
#include <functional>
#include <stdexcept>

namespace truefold::detail::ranks {

inline bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  return MPI_Initialized(&started) == MPI_SUCCESS && MPI_Finalized(&ended) == MPI_SUCCESS &&
         started != 0 && ended == 0;
}

inline void check_mpi_is_running(const char* call) {
  if (!mpi_is_running()) {
    throw std::logic_error(std::string(call) + ": called before MPI_Init or after MPI_Finalize");
  }
}

/// One call's collectives. Each leaves its result on all ranks, in place of its input.
class Communicator {
public:
  /// Unless it is `blocking`, a collective is only started, and its data must outlive this.
  Communicator(const char* call, MPI_Comm comm, bool blocking = true)
      : call_(call), comm_(comm), blocking_(blocking) {
    check_mpi_is_running(call);
    if (comm == MPI_COMM_NULL) {
      reject(call, "the communicator is MPI_COMM_NULL");
    }
    int joins_groups = 0;
    check(MPI_Comm_test_inter(comm, &joins_groups), "MPI_Comm_test_inter");
    if (joins_groups != 0) {
      reject(call, "the communicator is an intercommunicator");
    }
    check(MPI_Comm_rank(comm, &rank_), "MPI_Comm_rank");
    check(MPI_Comm_size(comm, &size_), "MPI_Comm_size");
  }
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() {
    if ((started_ == 0 && type_ == MPI_DATATYPE_NULL) || !mpi_is_running()) {
      return;
    }
    // A collective cannot be cancelled.
    MPI_Waitall(started_, requests_,
                MPI_STATUSES_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    if (op_ != MPI_OP_NULL) {
      MPI_Op_free(&op_);
    }
    if (type_ != MPI_DATATYPE_NULL) {
      MPI_Type_free(&type_);
    }
  }

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// `Words` is made of std::int64_t alone.
  template <class Words> void sum(Words* words, std::int64_t count = 1) {
    constexpr std::int64_t each =
        sizeof(Words) / sizeof(std::int64_t); // NOLINT(bugprone-sizeof-expression)
    all_reduce(words, count * each, MPI_INT64_T, MPI_SUM);
  }

  /// Always blocks.
  std::int64_t sum_of_lower_ranks(std::int64_t own) const {
    std::int64_t total = 0;
    check(MPI_Exscan(&own, &total, 1, MPI_INT64_T, MPI_SUM, comm_), "MPI_Exscan");
    return rank_ > 0 ? total : 0;
  }

  /// Joins the ranks' states in their order, so that all get the same bits. Every call on this
  /// object must pass the same `join(lower, higher)`.
  template <class State, class Join>
  void combine(State* states, std::int64_t count, const Join& join) {
    if (type_ == MPI_DATATYPE_NULL) {
      define(sizeof(State), [join](const char* lower, char* higher, int length) {
        // MPI promises no alignment.
        for (std::size_t at = 0; at < length * sizeof(State); at += sizeof(State)) {
          State a;
          State b;
          std::memcpy(static_cast<void*>(&a), lower + at, sizeof(State));
          std::memcpy(static_cast<void*>(&b), higher + at, sizeof(State));
          const State both = join(a, b);
          std::memcpy(higher + at, static_cast<const void*>(&both), sizeof(State));
        }
      });
    }
    all_reduce(states, count, type_, op_);
  }

  bool test() {
    int done = 0;
    check(MPI_Testall(started_, requests_, &done, MPI_STATUSES_IGNORE), "MPI_Testall");
    return done != 0;
  }
  void wait() {
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker)
    check(MPI_Waitall(started_, requests_, MPI_STATUSES_IGNORE), "MPI_Waitall");
  }

private:
  using JoinAll = std::function<void(const char*, char*, int)>;

  /// MPI returns an error only if the communicator's handler lets it.
  void check(int status, const char* function) const {
    if (status != MPI_SUCCESS) {
      char text[MPI_MAX_ERROR_STRING] = {};
      int length = 0;
      MPI_Error_string(status, text, &length);
      throw std::runtime_error(std::string(call_) + ": " + function + " failed: " + text);
    }
  }

  void all_reduce(void* data, std::int64_t count, MPI_Datatype type, MPI_Op op) {
    const auto length = static_cast<int>(count);
    if (blocking_) {
      check(MPI_Allreduce(MPI_IN_PLACE, data, length, type, op, comm_), "MPI_Allreduce");
    } else {
      check(MPI_Iallreduce(MPI_IN_PLACE, data, length, type, op, comm_, &requests_[started_++]),
            "MPI_Iallreduce");
    }
  }

  /// An MPI_Op has no context but the datatype, so that carries the function under this key.
  static int key() {
    static const int made = [] {
      int number = MPI_KEYVAL_INVALID;
      MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &number, nullptr);
      return number;
    }();
    return made;
  }

  // NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's.
  static void apply(void* lower, void* higher, int* length, MPI_Datatype* type) noexcept {
    void* join = nullptr;
    int found = 0;
    MPI_Type_get_attr(*type, key(), static_cast<void*>(&join), &found);
    without_traps([&] {
      (*static_cast<const JoinAll*>(join))(static_cast<const char*>(lower),
                                           static_cast<char*>(higher), *length);
    });
  }

  void define(int bytes, JoinAll join) {
    join_ = std::move(join);
    check(MPI_Type_contiguous(bytes, MPI_BYTE, &type_), "MPI_Type_contiguous");
    check(MPI_Type_commit(&type_), "MPI_Type_commit");
    check(MPI_Type_set_attr(type_, key(), &join_), "MPI_Type_set_attr");
    check(MPI_Op_create(apply, 0, &op_), "MPI_Op_create");
  }

  const char* call_;
  MPI_Comm comm_;
  bool blocking_;
  int rank_ = 0;
  int size_ = 0;
  JoinAll join_;
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  MPI_Op op_ = MPI_OP_NULL;
  /// One for exact sums, and one for other states.
  MPI_Request requests_[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  int started_ = 0;
};

} // namespace truefold::detail::ranks
