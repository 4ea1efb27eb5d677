// The collectives of a reduction over ranks. They are compiled once, and know no types.
#pragma once

#include <truefold/detail/exact/total.hpp>
#include <truefold/detail/job/job.hpp>
#include <truefold/detail/mpi/attempt.hpp>
#include <truefold/detail/mpi/part.hpp>
#include <truefold/detail/utility/function_ref.hpp>

#include <functional>
#include <span>
#include <vector>

namespace truefold::detail::ranks {

/// One call's collectives. Each leaves its result on all ranks, in place of its input. Unless it
/// `is_blocking`, a collective is only started, and its data must outlive this.
class Collectives {
public:
  using Join = std::function<void(const std::byte* lower, std::byte* higher)>;

  Collectives(const char* own_call, bool blocks) : call(own_call), is_blocking(blocks) {}
  Collectives(const Collectives&) = delete;
  Collectives& operator=(const Collectives&) = delete;
  virtual ~Collectives() = default;

  virtual void sum_words(void* words, std::int64_t count) = 0;
  /// `Words` is made of std::int64_t alone.
  template <class Words> void sum(Words& words) { sum_words(&words, sizeof(Words) / 8); }

  /// Always blocks.
  virtual std::int64_t sum_of_lower_ranks(std::int64_t own) = 0;

  /// Joins the ranks' states in their order, so that all get the same bits. Every call on this
  /// object must pass the same `bytes` and `join`.
  virtual void combine(void* states, std::int64_t count, int bytes, const Join& join) = 0;

  virtual bool test() = 0;
  virtual void wait() = 0;

  const char* call;
  bool is_blocking;
  int rank = 0;
  int size = 0;
};

struct Operation {
  std::int64_t fingerprint;
  /// Only the first may be inexact.
  std::vector<std::unique_ptr<Part>> parts;
};

struct CheckedInput {
  std::span<const Argument> operands;
  AxisSet axes;
  std::span<const Edges> edges = {};
};

/// What a rank does by itself. Each may throw, and the other ranks then learn of that.
struct LocalWork {
  const mpi::Block* block;
  FunctionRef<CheckedInput&> check;
  /// Brings the states of the part with this number to the host, in the traversal's order.
  FunctionRef<int, std::span<const Argument>, const Traversal&, void*> reduce;
};

/// A reduction of all ranks' elements to one result.
class FlatExchange {
public:
  /// Reduces this rank's input, and starts the collectives. Exact sums that are sent alone are
  /// padded to `least_words`.
  FlatExchange(std::unique_ptr<Collectives> collectives, Operation operation, const LocalWork& work,
               std::size_t least_words = 0);
  FlatExchange(const FlatExchange&) = delete;
  FlatExchange& operator=(const FlatExchange&) = delete;
  ~FlatExchange() = default;

  bool test() { return collectives_->test(); }
  void finish(void* result);

private:
  Operation operation_;
  Attempt attempt_;
  LocalBlock local_;
  /// A Status, and behind it the inexact state.
  std::vector<std::byte> message_;
  /// The exact sums, and behind them the Status if no such message is sent.
  std::vector<std::int64_t> words_;
  /// It comes last, so that it ends its collectives while their data live.
  std::unique_ptr<Collectives> collectives_;
};

using TotalPart = ExactTotal<1>::Part;

/// Replaces each by the sum of all ranks', in one collective. If a rank has failed in its
/// `attempt`, all throw, and nothing changes.
void merge_totals(Collectives& collectives, std::span<TotalPart* const> sums,
                  const Attempt& attempt);

/// The states of one chunk of the outputs, or their results.
inline constexpr std::int64_t max_chunk_bytes = std::int64_t{4} << 20;

struct AxisOutput {
  int result_bytes;
  /// Checks the output against an input with the whole array's shape, and gives room on the host
  /// for this many results.
  FunctionRef<const Argument&, AxisSet, std::int64_t, void*&> prepare;
  /// Writes `count` of those from `first` on to the output, which the traversal numbers.
  FunctionRef<const Traversal&, std::int64_t, std::int64_t> store;
};

/// The outputs' states are exchanged in chunks, and the output is written once all have arrived.
void exchange_along_axes(Collectives& collectives, const Operation& operation,
                         const LocalWork& work, const AxisOutput& output);

} // namespace truefold::detail::ranks
