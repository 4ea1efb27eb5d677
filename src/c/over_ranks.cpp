#include "over_ranks.hpp"

#include "over_time.hpp"

#include <truefold/detail/mpi/communicator.hpp>
#include <truefold/detail/mpi/fingerprint.hpp>

namespace truefold::detail::c {

namespace {

constexpr std::size_t opening_words = Superaccumulator<TermFormat<double, 1>>::size;

std::int64_t fingerprint_of(const Invocation& invocation) {
  return ranks::Fingerprint()
      .add(invocation.op)
      .add(invocation.type)
      .add(invocation.ddof)
      .add(invocation.output.type)
      .add(invocation.weights.has_value())
      .add(invocation.factors.has_value())
      .value();
}

} // namespace

void reduce_over_ranks(const Invocation& invocation, const table::Call& call) {
  table::Ranks all{std::make_unique<ranks::Communicator>(
                       invocation.call, *static_cast<const MPI_Comm*>(invocation.comm)),
                   invocation.block ? &*invocation.block : nullptr, fingerprint_of(invocation)};
  invocation.is_whole ? table::reduce_flat(call, std::move(all), opening_words)
                      : table::reduce_along_axes(call, all);
}

void merge_over_ranks(const char* call, const void* comm, truefold_accumulator* accumulators,
                      std::int64_t count) {
  ranks::Communicator collectives(call, *static_cast<const MPI_Comm*>(comm));
  std::vector<ranks::TotalPart*> sums(std::max<std::int64_t>(count, 0));
  ranks::Attempt attempt;
  attempt.run([&] {
    if (count < 0 || (count > 0 && accumulators == nullptr)) {
      reject(call,
             "the count is " + std::to_string(count) + (count > 0 ? ", but the list is null" : ""));
    }
    for (std::int64_t i = 0; i < count; ++i) {
      sums[i] = total_of(accumulators[i]).parts;
    }
  });
  ranks::merge_totals(collectives, sums, attempt);
}

void open_exchange(const Invocation& invocation, const ranks::Attempt& attempt) {
  std::int64_t operation = 0;
  if (!attempt.has_failed()) {
    if (invocation.is_whole && table::facts_of(invocation.op).is_exact && !invocation.weights &&
        !invocation.factors &&
        (invocation.type == TRUEFOLD_FLOAT || invocation.type == TRUEFOLD_DOUBLE)) {
      return;
    }
    operation = fingerprint_of(invocation);
  }
  ranks::Communicator comm(invocation.call, *static_cast<const MPI_Comm*>(invocation.comm));
  struct {
    std::int64_t words[opening_words];
    ranks::Status status;
  } message{{}, attempt.status(comm.rank, {invocation.is_whole ? 1 : 0, operation})};
  comm.sum(message);
  attempt.conclude(invocation.call, message.status);
  ranks::check_operation(invocation.call, operation, message.status, comm.size);
  if (message.status.fingerprints.shape % comm.size != 0) {
    reject(invocation.call, "the ranks disagree on the axes: only some reduce the whole array");
  }
}

} // namespace truefold::detail::c
