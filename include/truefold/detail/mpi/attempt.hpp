// A rank that fails must still take part in the exchange, or the others would wait for ever. So it
// keeps its exception, and reports it in the next message.
#pragma once

#include <cstdint>
#include <exception>

namespace truefold::detail::ranks {

/// Of what all ranks must pass alike. Each has 40 bits, so that those of 2^23 ranks add up.
struct Fingerprints {
  std::int64_t shape = 0;
  /// The operator, with its parameters and the element type.
  std::int64_t operation = 0;
};

/// The ranks add these up, word by word.
struct Status {
  /// The low half counts the ranks with a bad argument, and the high half those with another error.
  std::int64_t failures = 0;
  /// The sum of their numbers.
  std::int64_t culprits = 0;
  Fingerprints fingerprints;

  Status operator+(const Status& other) const {
    return {failures + other.failures,
            culprits + other.culprits,
            {fingerprints.shape + other.fingerprints.shape,
             fingerprints.operation + other.fingerprints.operation}};
  }
};

class Attempt {
public:
  /// Does nothing after a failure.
  template <class Work> void run(const Work& work) noexcept {
    try {
      if (!error_) {
        work();
      }
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  bool has_failed() const { return error_ != nullptr; }
  Status status(int rank, const Fingerprints& fingerprints = {}) const;
  /// Throws this rank's exception, or one that tells of another rank's.
  void conclude(const char* call, const Status& total) const;

private:
  std::exception_ptr error_;
};

/// Throws std::invalid_argument on all ranks unless each had this fingerprint of the operation.
void check_operation(const char* call, std::int64_t own, const Status& total, int ranks);

} // namespace truefold::detail::ranks
