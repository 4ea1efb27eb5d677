#include <truefold/detail/mpi/attempt.hpp>
#include <truefold/detail/shape/argument.hpp>
#include <truefold/detail/utility/host_memory.hpp>

#include <stdexcept>

namespace truefold::detail::ranks {
namespace {

constexpr std::int64_t rejected = 1;
constexpr std::int64_t failed = std::int64_t{1} << 32;

} // namespace

Status Attempt::status(int rank, const Fingerprints& fingerprints) const {
  try {
    if (error_) {
      std::rethrow_exception(error_);
    }
    return {.fingerprints = fingerprints};
  } catch (const std::invalid_argument&) {
    return {.failures = rejected, .culprits = rank};
  } catch (...) {
    return {.failures = failed, .culprits = rank};
  }
}

void Attempt::conclude(const char* call, const Status& total) const {
  if (error_) {
    naming_bad_alloc(call, [&] { std::rethrow_exception(error_); });
  }
  const std::int64_t count = total.failures / failed + total.failures % failed;
  if (count == 0) {
    return;
  }
  const std::string who = count == 1 ? "rank " + std::to_string(total.culprits)
                                     : std::to_string(count) + " other ranks";
  if (total.failures < failed) {
    reject(call, "an argument is wrong on " + who + ", whose own error gives the cause");
  }
  throw std::runtime_error(std::string(call) + ": the call failed on " + who +
                           ", whose own error gives the cause");
}

void check_operation(const char* call, std::int64_t own, const Status& total, int ranks) {
  if (total.fingerprints.operation != ranks * own) {
    reject(call, "the ranks disagree on the operator, on its ddof or on the element type");
  }
}

} // namespace truefold::detail::ranks
