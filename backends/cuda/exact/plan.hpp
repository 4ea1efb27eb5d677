// How the ledger kernels are launched. Plain host code: it needs no GPU.
#pragma once

#include <truefold/backends/cuda/plan.hpp>

namespace truefold::detail::cuda {

inline constexpr int float_bin_count = 16;

// `words` is a TermFormat's.
TRUEFOLD_FUNCTION constexpr int ledger_rows(int words) { return words + 4; }
TRUEFOLD_FUNCTION constexpr int wide_sum_bytes(int words) { return 8 * (words + 5); }

enum class LedgerKernel : std::uint8_t { own_columns, shared_ledger, float_bins };

struct LedgerWalk {
  std::int64_t outputs;
  std::int64_t length;
  /// The outputs that a block takes together.
  int width = 1;
  /// Whether the rows come in wide loads.
  bool in_packs = false;
};

struct LedgerPlan {
  LedgerKernel kernel;
  LedgerWalk walk;
  /// In each split. A block takes as many turns as the outputs need.
  int blocks;
  int splits;
  int threads;
  int shared_bytes;
  std::size_t record_bytes = 0;
};

struct LedgerNeeds {
  int words;
  /// Otherwise every output is wanted, and may be a WideSum, which only a shared ledger makes.
  bool follows_first_pass;
  bool plain_floats;
};

LedgerPlan make_ledger_plan(const Shape& shape, const Footprint& footprint,
                            const LedgerNeeds& needs, const DeviceLimits& device);

const char* name_of(LedgerKernel kernel);
std::string to_string(const LedgerPlan& plan, const Shape& shape);

/// Whether a sum of plain floats or doubles should skip the first pass, so that no data slow it.
bool suits_one_pass(const Shape& shape, const Footprint& footprint, const DeviceLimits& device);

struct Span {
  std::int64_t output;
  std::int64_t begin;
  std::int64_t end;
};

/// The long segments and the giants. The lengths that part them from each other, and from the short
/// ones, are such that no vector has more of either than there is room for.
struct SpanLists {
  /// Of a short segment, and of a long one.
  std::int64_t longest[2];
  unsigned room[2];
  Span* spans[2] = {};
};

struct RaggedLedgerPlan {
  LedgerPlan short_spans;
  LedgerPlan listed_spans;
  SpanLists lists;
};

/// `shares` is how many threads could take short segments at once.
RaggedLedgerPlan make_ragged_ledger_plan(std::int64_t length, std::int64_t shares, int words,
                                         const DeviceLimits& device);

} // namespace truefold::detail::cuda
