#include "opening.hpp"

#include <truefold/detail/mpi/communicator.hpp>
#include <truefold/detail/mpi/fingerprint.hpp>

namespace truefold::detail::c {

void open_exchange(const Request& request, const ranks::Attempt& attempt) {
  std::int64_t operation = 0;
  if (!attempt.has_failed()) {
    if (request.is_whole && is_exact(request.op) &&
        (request.type == TRUEFOLD_FLOAT || request.type == TRUEFOLD_DOUBLE)) {
      return;
    }
    operation = ranks::Fingerprint().add(request.op).add(request.type).add(request.ddof).value();
  }
  ranks::Communicator comm(request.call, *static_cast<const MPI_Comm*>(request.comm));
  struct {
    std::int64_t words[opening_words];
    ranks::Status status;
  } message{{}, attempt.status(comm.rank(), {request.is_whole ? 1 : 0, operation})};
  comm.sum(&message);
  attempt.conclude(request.call, message.status);
  ranks::check_operation(request.call, operation, message.status, comm.size());
  if (message.status.fingerprints.shape % comm.size() != 0) {
    reject(request.call, "the ranks disagree on the axes: only some reduce the whole array");
  }
}

} // namespace truefold::detail::c
