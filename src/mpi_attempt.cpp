#include <truefold/detail/checks.hpp>
#include <truefold/detail/mpi/attempt.hpp>

#include <stdexcept>

namespace truefold::detail::ranks {

Status Attempt::status(int rank, std::int64_t fingerprint) const {
  try {
    if (error_) {
      std::rethrow_exception(error_);
    }
    return {.fingerprint = fingerprint};
  } catch (const std::invalid_argument&) {
    return {.rejected = 1, .culprits = rank};
  } catch (...) {
    return {.failed = 1, .culprits = rank};
  }
}

void Attempt::conclude(const char* call, const Status& total) const {
  if (error_) {
    std::rethrow_exception(error_);
  }
  const std::int64_t count = total.rejected + total.failed;
  if (count == 0) {
    return;
  }
  const std::string who = count == 1 ? "rank " + std::to_string(total.culprits)
                                     : std::to_string(count) + " other ranks";
  if (total.failed == 0) {
    reject(call, "an argument is wrong on " + who + ", whose own error gives the cause");
  }
  throw std::runtime_error(std::string(call) + ": the call failed on " + who +
                           ", whose own error gives the cause");
}

} // namespace truefold::detail::ranks
