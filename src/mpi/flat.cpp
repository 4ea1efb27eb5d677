#include <truefold/detail/arch/traps.hpp>
#include <truefold/detail/mpi/exchange.hpp>
#include <truefold/detail/utility/host_memory.hpp>

namespace truefold::detail::ranks {

FlatExchange::FlatExchange(std::unique_ptr<Collectives> collectives, Operation operation,
                           const LocalWork& work, std::size_t least_words)
    : operation_(std::move(operation)), collectives_(std::move(collectives)) {
  const char* const call = collectives_->call;
  const Part& front = *operation_.parts.front();
  CheckedInput input{};
  attempt_.run([&] {
    work.check(input);
    local_ = LocalBlock(call, input.operands[0], input.axes, work.block);
  });
  // Even with a block, so that a rank which has left its own out is told and does not hang.
  if (front.facts.uses_positions && collectives_->is_blocking) {
    local_.follow(collectives_->sum_of_lower_ranks(local_.length()));
  }
  for (int number = 0; number < std::ssize(operation_.parts); ++number) {
    const Part& part = *operation_.parts[number];
    const std::size_t words = divide_up(part.facts.bytes, 8);
    part.facts.is_exact ? words_.resize(words_.size() + words)
                        : message_.resize(sizeof(Status) + 8 * words);
    void* const state = part.facts.is_exact ? static_cast<void*>(&words_[words_.size() - words])
                                            : &message_[sizeof(Status)];
    part.clear(state);
    attempt_.run([&] {
      const auto own = allocate_on_host(call, part.facts.own_bytes);
      work.reduce(number, input.operands,
                  local_.traversal(leading_layout(input.operands), part.facts.is_ordered),
                  own.get());
      part.lift(own.get(), local_.length(), local_.interval(), state);
    });
  }
  const Status status =
      attempt_.status(collectives_->rank, {local_.fingerprint(), operation_.fingerprint});
  if (message_.empty()) {
    words_.resize(std::max(words_.size(), least_words) + sizeof(Status) / 8);
    save(&words_[words_.size() - sizeof(Status) / 8], status);
  } else {
    save(message_.data(), status);
    collectives_->combine(message_.data(), 1, static_cast<int>(message_.size()),
                          [&front](const std::byte* lower, std::byte* higher) {
                            save(higher, load<Status>(lower) + load<Status>(higher));
                            front.join(lower + sizeof(Status), higher + sizeof(Status));
                          });
  }
  if (!words_.empty()) {
    collectives_->sum_words(words_.data(), std::ssize(words_));
  }
}

void FlatExchange::finish(void* result) {
  const char* const call = collectives_->call;
  collectives_->wait();
  const auto total = message_.empty() ? load<Status>(&words_[words_.size() - sizeof(Status) / 8])
                                      : load<Status>(message_.data());
  attempt_.conclude(call, total);
  check_operation(call, operation_.fingerprint, total, collectives_->size);
  local_.check_fingerprints(call, total.fingerprints.shape, collectives_->size);
  without_traps([&] {
    const std::int64_t* sums = words_.data();
    for (const auto& part : operation_.parts) {
      part->finalize(
          call, part->facts.is_exact ? static_cast<const void*>(sums) : &message_[sizeof(Status)],
          result);
      sums += part->facts.is_exact ? part->facts.bytes / 8 : 0;
    }
  });
}

void merge_totals(Collectives& collectives, std::span<TotalPart* const> sums,
                  const Attempt& attempt) {
  // The Status comes last, in the room of one more sum.
  std::vector<ExactTotal<1>> message(sums.size() + 1);
  for (std::size_t i = 0; i < sums.size() && !attempt.has_failed(); ++i) {
    message[i].parts[0] =
        Superaccumulators<ExactTotal<1>::Format, 1>{{*sums[i]}}.summable().parts[0];
  }
  save(&message.back(), attempt.status(collectives.rank));
  collectives.sum_words(message.data(),
                        std::ssize(sums) * TotalPart::size + std::int64_t{sizeof(Status) / 8});
  attempt.conclude(collectives.call, load<Status>(&message.back()));
  for (std::size_t i = 0; i < sums.size(); ++i) {
    *sums[i] = message[i].parts[0];
    sums[i]->carry();
  }
}

} // namespace truefold::detail::ranks
