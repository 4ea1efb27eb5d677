// A reduction of all ranks' elements to one result.
#pragma once

#include <truefold/detail/mpi/attempt.hpp>
#include <truefold/detail/mpi/communicator.hpp>
#include <truefold/detail/mpi/states.hpp>

#include <vector>

namespace truefold::detail::ranks {

/// An exchange that has begun.
template <class Value> struct Exchange {
  virtual ~Exchange() = default;
  virtual bool test() = 0;
  virtual Value finish() = 0;
};

template <class Source, class Op>
using PublishedResult =
    decltype(published(std::declval<typename Merger<Source, void, Op>::Result>()));

template <class Source, class Op>
class FlatExchange final : public Exchange<PublishedResult<Source, Op>> {
  using Others = Merger<Source, void, Op>;
  using Result = typename Others::Result;

public:
  /// Reduces this rank's input, and starts the collectives. Exact sums that are sent alone are
  /// padded to `least_words`.
  template <class Exec>
  FlatExchange(const char* call, MPI_Comm comm, bool blocking, const Exec& exec,
               const Source& source, const Op& op, const mpi::Block* block,
               std::size_t least_words = 0)
      : call_(call), op_(op), operation_(operation_fingerprint<ElementOf<Source>>(op)), others_(op),
        comm_(call, comm, blocking) {
    Operands<Source> operands{};
    attempt_.run([&] {
      operands = checked_input(call, exec, source);
      portion_ = Portion(call, operands[0], AxisSet::all(operands[0].layout.rank()), block);
    });
    // Even with a block, so that a rank which has left its own out is told and does not hang.
    if (others_.needs_positions() && blocking) {
      portion_.follow(comm_.sum_of_lower_ranks(portion_.length()));
    }
    const auto reduce_own = [&](const auto& local_op) {
      return single_result<strategy::Automatic>(
          call, exec, local_op, local_maker<Exec>(source, operands, portion_, local_op));
    };

    if constexpr (Others::is_needed) {
      attempt_.run([&] {
        letter_.state = Others::placed(reduce_own(others_.local_op()), portion_.interval());
      });
    }
    Result unused{};
    for_each_leaf<Source>(op, &unused, [&]<class Leaf>(const Leaf& leaf) {
      typename Leaf::Sums sums{};
      attempt_.run([&] { sums = reduce_own(leaf.local_op()).summable(); });
      append(sums);
    });

    letter_.status = attempt_.status(comm_.rank(), {portion_.fingerprint(), operation_});
    if constexpr (Others::is_needed) {
      comm_.combine(&letter_, 1, [this](const Letter& a, const Letter& b) {
        return Letter{a.status + b.status, others_(a.state, b.state)};
      });
    } else {
      words_.resize(std::max(words_.size(), least_words));
      append(letter_.status);
    }
    if (!words_.empty()) {
      comm_.sum(words_.data(), std::ssize(words_));
    }
  }

  bool test() override { return comm_.test(); }

  PublishedResult<Source, Op> finish() override {
    comm_.wait();
    const Status total =
        Others::is_needed ? letter_.status : read<Status>(words_.size() - words_in<Status>);
    attempt_.conclude(call_, total);
    check_operation(call_, operation_, total, comm_.size());
    portion_.check_fingerprints(call_, total.fingerprints.shape, comm_.size());

    Result result{};
    without_traps([&] { result = others_.finalize(call_, letter_.state); });
    std::size_t next = 0;
    for_each_leaf<Source>(op_, &result, [&]<class Leaf>(const Leaf& leaf) {
      auto sums = read<typename Leaf::Sums>(next);
      next += words_in<typename Leaf::Sums>;
      leaf.template round<Result>(sums, 0);
    });
    deliver(op_, result);
    return published(result);
  }

private:
  struct Letter {
    Status status;
    typename Others::State state;
  };

  template <class Words>
  static constexpr std::size_t words_in = sizeof(Words) / sizeof(std::int64_t);
  template <class Words> void append(const Words& more) {
    const auto* const first = reinterpret_cast<const std::int64_t*>(&more);
    words_.insert(words_.end(), first, first + words_in<Words>);
  }
  template <class Words> Words read(std::size_t first) const {
    Words copy;
    std::memcpy(static_cast<void*>(&copy), &words_[first], sizeof(Words));
    return copy;
  }

  const char* call_;
  Op op_;
  std::int64_t operation_;
  Others others_;
  Attempt attempt_;
  Portion portion_;
  Letter letter_{{}, others_.identity()};
  /// The exact sums, and behind them the Status if no Letter is sent.
  std::vector<std::int64_t> words_;
  /// It comes last, so that it ends its collectives while their data live.
  Communicator comm_;
};

} // namespace truefold::detail::ranks
