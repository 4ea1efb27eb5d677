// How a kernel of an exact sum's second pass is launched. Plain host code: it needs no GPU.
#pragma once

#include <truefold/backends/cuda/plan/plan.hpp>

namespace truefold::detail::cuda {

// `words` is a TermFormat's.
TRUEFOLD_FUNCTION constexpr int digit_rows(int words) { return words + 4; }
TRUEFOLD_FUNCTION constexpr int superaccumulator_bytes(int words) { return 8 * (words + 5); }

/// The elements that a thread loads at a time, where they are not adjacent.
inline constexpr int exact_loads = 8;

struct ExactWalk {
  std::int64_t outputs;
  std::int64_t length;
  /// The outputs that a block takes together.
  int width = 1;
  /// Whether the rows come in wide loads.
  bool in_packs = false;
};

struct ExactPlan {
  const char* name;
  ExactWalk walk;
  /// In each split. A block takes as many turns as the outputs need.
  int blocks;
  int splits;
  int threads;
  int shared_bytes;
  std::size_t record_bytes = 0;

  /// `most_threads` is what the kernel's registers allow on a multiprocessor.
  std::int64_t resident(int most_threads, const DeviceLimits& device) const {
    return device.resident_blocks(most_threads, threads, shared_bytes);
  }
};

/// What a kernel's rule looks at.
struct ExactPlanning {
  const Shape& shape;
  KernelTraits traits;
  const DeviceLimits& device;
  int words;
  /// Otherwise every output is wanted, and may be a Superaccumulator, which only a block makes.
  bool follows_first_pass;
  bool plain_floats;

  ExactWalk walk() const {
    // Shorter rows are mostly loose ends, and gain nothing from wide loads.
    constexpr std::int64_t min_packed_length = 24;
    const Shape& primary = traits.is_expression() ? traits.arrays[0].shape : shape;
    return {shape.outputs(), shape.length(), 1,
            traits.stored && primary.contiguous_rows() && !shape.across_outputs() &&
                shape.length() >= min_packed_length};
  }
};

inline int at_most(std::int64_t value, std::int64_t most) {
  return static_cast<int>(std::max<std::int64_t>(std::min(value, most), 1));
}

/// Whether a sum of plain floats or doubles should skip the first pass, so that no data slow it.
/// From this size on, the second pass's set-up and its final rounding hardly show.
inline bool suits_one_pass(const Shape& shape, const KernelTraits& traits,
                           const DeviceLimits& device) {
  return shape.outputs() == 1 && shape.contiguous_rows() &&
         shape.length() * traits.element_bytes >= std::int64_t{device.rough_size()} << 22;
}

inline std::string to_string(const ExactPlan& plan, const Shape& shape) {
  Plan shown{1, plan.threads, 1, plan.splits, plan.blocks, plan.shared_bytes, plan.record_bytes};
  shown.name = plan.name;
  return to_string(shown, shape);
}

} // namespace truefold::detail::cuda
