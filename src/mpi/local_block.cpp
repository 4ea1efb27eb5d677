#include <truefold/detail/mpi/fingerprint.hpp>
#include <truefold/detail/mpi/local_block.hpp>
#include <truefold/detail/numeric/numbers.hpp>

#include "../core/text.hpp"

#include <algorithm>

namespace truefold::detail::ranks {
namespace {

void check_block(const char* call, const Argument& input, const mpi::Block& block) {
  const auto refuse = [&](const std::string& reason) {
    reject(call, "the block with the offsets " + to_text(block.offsets) +
                     " and the global extents " + to_text(block.global_extents) + reason +
                     describe("input", input));
  };
  const int rank = input.layout.rank() - input.group_rank;
  if (block.offsets.size() != rank || block.global_extents.size() != rank) {
    refuse(" needs one of each for each axis of ");
  }
  row_major_layout(block.global_extents);
  for (int axis = 0; axis < rank && input.layout.size() > 0; ++axis) {
    if (block.offsets[axis] < 0 ||
        block.offsets[axis] > block.global_extents[axis] - input.layout.extents[axis]) {
      refuse(" has no room along axis " + std::to_string(axis) + " for ");
    }
  }
}

AxisValues zeros(int count) {
  AxisValues values;
  while (values.size() < count) {
    values.push_back(0);
  }
  return values;
}

} // namespace

Argument Chunk::window(Argument array) const {
  for (int axis = 0; axis < extents.size(); ++axis) {
    array.start += corner[axis] * array.layout.strides[axis];
  }
  array.layout.extents = extents;
  return array;
}

LocalBlock::LocalBlock(const char* call, const Argument& input, AxisSet axes,
                       const mpi::Block* block, std::span<const Edges> edges)
    : axes_(axes), has_block_(block != nullptr), group_rank_(input.group_rank), edges_(edges),
      offsets_(zeros(input.layout.rank())), extents_(input.layout.extents), whole_(extents_) {
  if (has_block_) {
    check_block(call, input, *block);
    for (int axis = 0; axis < block->offsets.size(); ++axis) {
      whole_[axis] = block->global_extents[axis];
      // An empty rank may give any offsets.
      offsets_[axis] = input.layout.size() > 0 ? block->offsets[axis] : 0;
    }
  }
  numbering_ = row_major_numbering(whole_, axes);
  for (int axis = 0; axis < whole_.size(); ++axis) {
    numbering_.start += offsets_[axis] * numbering_.strides[axis];
  }
}

std::int64_t LocalBlock::length() const {
  std::int64_t product = 1;
  for (int axis = 0; axis < extents_.size(); ++axis) {
    product *= axes_.contains(axis) ? extents_[axis] : 1;
  }
  return product;
}

Interval LocalBlock::interval() const {
  if (!has_block_ || Layout{extents_}.size() == 0) {
    return {};
  }
  Interval interval{numbering_.start, numbering_.start + 1};
  for (int axis = 0; axis < extents_.size(); ++axis) {
    interval.end += (extents_[axis] - 1) * numbering_.strides[axis];
  }
  return interval;
}

std::int64_t LocalBlock::fingerprint() const {
  // Where every axis is reduced, the ranks' inputs need not have as many.
  const unsigned kept = AxisSet::all(whole_.size()).bits & ~axes_.bits;
  Fingerprint form;
  form.add(kept).add(kept != 0 ? whole_.size() : 0);
  form.add(std::span(whole_.end() - group_rank_, whole_.end()));
  for (const Edges& edges : edges_) {
    for (const double edge : *edges) {
      form.add(is_zero(edge) ? 0 : from_bits<std::int64_t>(edge));
    }
  }
  return (has_block_ ? form.add(whole_.size()).add(std::span(whole_.begin(), whole_.end())) : form)
      .value();
}

void LocalBlock::check_fingerprints(const char* call, std::int64_t total, int ranks) const {
  if (total != ranks * fingerprint()) {
    disagree(
        call,
        group_rank_ > 0
            ? "the axes, the groups, their edges or the global extents, or only some pass a Block"
            : "the axes or the global extents, or only some pass a Block");
  }
}

Claim LocalBlock::claim() const {
  // Such as a View that was never allocated.
  if (!has_block_ && std::all_of(whole_.begin(), whole_.end() - group_rank_,
                                 [](std::int64_t extent) { return extent == 0; })) {
    return {};
  }
  Claim own{.claims = 1};
  for (int axis = 0; axis < whole_.size(); ++axis) {
    own.extents[axis] = axes_.contains(axis) ? 0 : whole_[axis];
  }
  own.fingerprint = Fingerprint().add(own.extents).value();
  return own;
}

void LocalBlock::settle(const char* call, const Claim& total) {
  if (total.claims == 0) {
    return;
  }
  std::int64_t means[max_rank];
  std::ranges::transform(total.extents, means,
                         [&](std::int64_t sum) { return sum / total.claims; });
  if (total.fingerprint != total.claims * Fingerprint().add(means).value()) {
    disagree(call, "the extents of the kept axes, which only an mpi::Block can spread");
  }
  for (int axis = 0; axis < whole_.size(); ++axis) {
    whole_[axis] = axes_.contains(axis) ? whole_[axis] : means[axis];
  }
}

void LocalBlock::disagree(const char* call, const char* subject) const {
  AxisValues axes;
  for (int axis = 0; axis < whole_.size(); ++axis) {
    if (axes_.contains(axis)) {
      axes.push_back(axis);
    }
  }
  const AxisValues own = std::span(whole_.begin(), whole_.end() - group_rank_);
  const AxisValues groups = std::span(whole_.end() - group_rank_, whole_.end());
  reject(call, std::string("the ranks disagree on ") + subject + ": this one reduces the axes " +
                   to_text(axes) + " of the " + (has_block_ ? "global " : "") + "shape " +
                   to_text(own) + (group_rank_ > 0 ? " into " + to_text(groups) + " groups" : ""));
}

Chunk LocalBlock::chunk(std::int64_t first, std::int64_t most_outputs) const {
  const Layout all = outputs();
  Chunk chunk{first, std::min<std::int64_t>(all.size(), 1), zeros(all.rank()), extents_, -first};
  // The chunk is a box: whole along the last axes, then a range, and a single index before that.
  for (int axis = all.rank() - 1; axis >= 0 && all.size() > 0; --axis) {
    if (axes_.contains(axis)) {
      continue;
    }
    const std::int64_t begin = first / all.strides[axis] % all.extents[axis];
    const std::int64_t taken =
        std::clamp<std::int64_t>(most_outputs / all.strides[axis], 1, all.extents[axis] - begin);
    chunk.count *= taken;
    const std::int64_t from = std::max(begin, offsets_[axis]);
    chunk.corner[axis] = from - offsets_[axis];
    chunk.extents[axis] =
        std::max<std::int64_t>(std::min(begin + taken, offsets_[axis] + extents_[axis]) - from, 0);
    chunk.start += from * all.strides[axis];
  }

  return chunk;
}

} // namespace truefold::detail::ranks
