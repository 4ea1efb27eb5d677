// A rank that fails must still take part in the exchange, or the others would wait for ever. So it
// keeps its exception, and reports it in the next message.
#pragma once

#include <cstdint>
#include <exception>

namespace truefold::detail::ranks {

/// The ranks add these up, word by word.
struct Status {
  /// The ranks with a bad argument, and those with any other error.
  std::int64_t rejected = 0;
  std::int64_t failed = 0;
  /// The sum of their numbers.
  std::int64_t culprits = 0;
  /// Of what all ranks must pass alike.
  std::int64_t fingerprint = 0;

  Status operator+(const Status& other) const {
    return {rejected + other.rejected, failed + other.failed, culprits + other.culprits,
            fingerprint + other.fingerprint};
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

  Status status(int rank, std::int64_t fingerprint = 0) const;
  /// Throws this rank's exception, or one that tells of another rank's.
  void conclude(const char* call, const Status& total) const;

private:
  std::exception_ptr error_;
};

} // namespace truefold::detail::ranks
