// The only file that calls MPI. It is a header, so that the library itself links none.
#pragma once

#include <truefold/detail/arch/traps.hpp>
#include <truefold/detail/mpi/exchange.hpp>

#include <mpi.h>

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

class Communicator final : public Collectives {
public:
  Communicator(const char* own_call, MPI_Comm comm, bool blocking = true)
      : Collectives(own_call, blocking), comm_(comm) {
    check_mpi_is_running(call);
    if (comm == MPI_COMM_NULL) {
      reject(call, "the communicator is MPI_COMM_NULL");
    }
    int joins_groups = 0;
    check(MPI_Comm_test_inter(comm, &joins_groups), "MPI_Comm_test_inter");
    if (joins_groups != 0) {
      reject(call, "the communicator is an intercommunicator");
    }
    check(MPI_Comm_rank(comm, &rank), "MPI_Comm_rank");
    check(MPI_Comm_size(comm, &size), "MPI_Comm_size");
  }
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() override {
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

  void sum_words(void* words, std::int64_t count) override {
    all_reduce(words, count, MPI_INT64_T, MPI_SUM);
  }

  std::int64_t sum_of_lower_ranks(std::int64_t own) override {
    std::int64_t total = 0;
    check(MPI_Exscan(&own, &total, 1, MPI_INT64_T, MPI_SUM, comm_), "MPI_Exscan");
    return rank > 0 ? total : 0;
  }

  void combine(void* states, std::int64_t count, int bytes, const Join& join) override {
    if (type_ == MPI_DATATYPE_NULL) {
      join_ = join;
      bytes_ = bytes;
      check(MPI_Type_contiguous(bytes, MPI_BYTE, &type_), "MPI_Type_contiguous");
      check(MPI_Type_commit(&type_), "MPI_Type_commit");
      check(MPI_Type_set_attr(type_, key(), this), "MPI_Type_set_attr");
      check(MPI_Op_create(apply, 0, &op_), "MPI_Op_create");
    }
    all_reduce(states, count, type_, op_);
  }

  bool test() override {
    int done = 0;
    check(MPI_Testall(started_, requests_, &done, MPI_STATUSES_IGNORE), "MPI_Testall");
    return done != 0;
  }
  void wait() override {
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker)
    check(MPI_Waitall(started_, requests_, MPI_STATUSES_IGNORE), "MPI_Waitall");
  }

private:
  /// MPI returns an error only if the communicator's handler lets it.
  void check(int status, const char* function) const {
    if (status != MPI_SUCCESS) {
      char text[MPI_MAX_ERROR_STRING] = {};
      int length = 0;
      MPI_Error_string(status, text, &length);
      throw std::runtime_error(std::string(call) + ": " + function + " failed: " + text);
    }
  }

  void all_reduce(void* data, std::int64_t count, MPI_Datatype type, MPI_Op op) {
    const auto length = static_cast<int>(count);
    if (is_blocking) {
      check(MPI_Allreduce(MPI_IN_PLACE, data, length, type, op, comm_), "MPI_Allreduce");
    } else {
      check(MPI_Iallreduce(MPI_IN_PLACE, data, length, type, op, comm_, &requests_[started_++]),
            "MPI_Iallreduce");
    }
  }

  /// An MPI_Op has no context but the datatype, so that carries this object under this key.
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
    const Communicator* own = nullptr;
    int found = 0;
    MPI_Type_get_attr(*type, key(), static_cast<void*>(&own), &found);
    without_traps([&] {
      for (std::int64_t at = 0; at < *length * own->bytes_; at += own->bytes_) {
        own->join_(static_cast<const std::byte*>(lower) + at, static_cast<std::byte*>(higher) + at);
      }
    });
  }

  MPI_Comm comm_;
  Join join_;
  std::int64_t bytes_ = 0;
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  MPI_Op op_ = MPI_OP_NULL;
  /// One for exact sums, and one for other states.
  MPI_Request requests_[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  int started_ = 0;
};

} // namespace truefold::detail::ranks
