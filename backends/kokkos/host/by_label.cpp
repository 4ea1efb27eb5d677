// Shares a reduction by label out among the threads.
#include <truefold/backends/kokkos/host/by_label.hpp>
#include <truefold/backends/kokkos/host/kernels/kernel.hpp>
#include <truefold/backends/kokkos/host/steps/label_reader.hpp>
#include <truefold/detail/arch/traps.hpp>

#include <atomic>

namespace truefold::detail::kokkos {
namespace {

/// The outputs are cut into GroupBlocks, `abreast` of which are under way at a time. Each of those
/// has `pieces` threads, which share its elements.
struct LabelPlan {
  bool across;
  int width = 1;
  /// Of the outputs of one group: the blocks between two multiples of Groups::inner, and all.
  std::int64_t inner_blocks;
  std::int64_t blocks;
  /// The groups are cut into windows, each of which reads all the labels.
  std::int64_t window;
  std::int64_t windows;
  std::int64_t pieces = 1;
  std::int64_t abreast;

  LabelPlan(const LabelJob& job, const KernelTraits& traits, std::int64_t most_threads) {
    const std::int64_t groups = job.groups.count;
    const std::int64_t inner = job.groups.inner;
    const std::int64_t length = job.shape.length();
    const std::int64_t kept = job.shape.outputs() / groups;
    const std::int64_t bytes = kept * (length * traits.element_bytes + groups * traits.state_bytes);
    const std::int64_t threads = std::clamp<std::int64_t>(bytes / min_task_bytes, 1, most_threads);

    // A block's states should fit the second-level cache. Outputs that do not interleave are taken
    // together only if that spares many small steps.
    constexpr std::int64_t cache_bytes = 256 << 10;
    const bool interleave = inner > 1 && job.shape.across_outputs();
    across = interleave && job.shape.abreast() >= min_slots;
    const std::int64_t fitting = cache_bytes / (groups * traits.state_bytes);
    if (interleave) {
      const std::int64_t most = across ? max_slots(traits) : min_slots;
      width = static_cast<int>(std::min({inner, most, std::max<std::int64_t>(fitting, min_slots)}));
    } else if (length < 16 * groups || length < 256) {
      width = static_cast<int>(std::clamp<std::int64_t>(std::min(inner, fitting), 1, min_slots));
    }
    width = std::min(width, max_slots(traits));
    inner_blocks = divide_up(inner, width);
    width = static_cast<int>(divide_up(inner, inner_blocks));
    blocks = kept / inner * inner_blocks;

    // A piece must be long enough to outweigh its own states.
    const std::int64_t room = std::max<std::int64_t>(threads, 8) * (std::int64_t{64} << 20);
    const std::int64_t group_bytes = std::int64_t{width} * traits.state_bytes;
    if (blocks < 4 * threads && blocks % threads != 0) {
      pieces = std::clamp<std::int64_t>(
          std::min({length / (2 * groups), length * width * traits.element_bytes / min_task_bytes,
                    room / (groups * group_bytes)}),
          1, threads);
    }
    abreast = threads / pieces;
    window =
        std::clamp<std::int64_t>(room / threads / group_bytes, 1,
                                 divide_up(groups, std::max<std::int64_t>(abreast / blocks, 1)));
    windows = divide_up(groups, window);
    window = divide_up(groups, windows);
    abreast = std::min(abreast, blocks * windows);
  }
};

class LabelRunner {
public:
  /// `is_estimate` says that the loops may leave results in doubt.
  LabelRunner(const HostThreads& threads, const LabelJob& job, const LabelLoops& loops,
              bool is_estimate)
      : threads_(threads), job_(job), loops_(loops), is_estimate_(is_estimate),
        plan_(job, loops.traits, threads.count),
        piece_length_(divide_up(job.shape.length(), plan_.pieces)),
        room_(loops, plan_.width * plan_.window, plan_.width * piece_length_, plan_.across) {}

  std::int64_t lowest_bytes() const { return plan_.abreast * plan_.pieces * room_.table_bytes; }
  std::int64_t higher_bytes() const { return plan_.abreast * plan_.pieces * room_.higher_bytes(); }

  /// Returns whether the results stand.
  bool run(std::byte* lowest, std::byte* higher_memory) {
    const Untyped tables{lowest, room_.table_bytes};
    const Untyped higher{higher_memory, room_.higher_bytes()};
    const std::int64_t count = plan_.blocks * plan_.windows;
    if (plan_.pieces == 1) {
      const std::int64_t each = divide_up(count, plan_.abreast);
      for_each(plan_.abreast, [&](Worker& worker, LabelReader& reader, std::int64_t share) {
        for (std::int64_t number = share * each;
             number < std::min((share + 1) * each, count) && !has_failed_; ++number) {
          const GroupBlock own = block(number);
          take(reader, own, 0, tables[share], higher[share]);
          store(worker, own, 0, own.groups, tables[share]);
        }
      });
      return !has_failed_;
    }
    for (std::int64_t first = 0; first < count && !has_failed_; first += plan_.abreast) {
      const std::int64_t tasks = std::min(plan_.abreast, count - first) * plan_.pieces;
      for_each(tasks, [&](Worker& /*worker*/, LabelReader& reader, std::int64_t task) {
        take(reader, block(first + task / plan_.pieces), task % plan_.pieces, tables[task],
             higher[task]);
      });
      for_each(tasks, [&](Worker& worker, LabelReader& /*reader*/, std::int64_t task) {
        const std::int64_t piece = task % plan_.pieces;
        join(worker, block(first + task / plan_.pieces), piece,
             {tables[task - piece], tables.each});
      });
    }
    return !has_failed_;
  }

private:
  template <class Task> void for_each(std::int64_t tasks, const Task& task) {
    threads_.run(tasks, [&](std::int64_t first, std::int64_t last) {
      Worker worker(job_, loops_);
      const auto review = [&](void* results, std::int64_t /*first*/, int count, int /*columns*/) {
        const auto has_doubts = [&](const auto* numbers) {
          return std::any_of(numbers, numbers + count, [](auto own) { return is_doubtful(own); });
        };
        if (loops_.traits.result_bytes == sizeof(float)
                ? has_doubts(static_cast<float*>(results))
                : has_doubts(static_cast<double*>(results))) {
          has_failed_ = true;
        }
      };
      if (is_estimate_) {
        worker.review.emplace(review);
      }
      LabelReader reader(worker, loops_, job_.labels, plan_.across);
      for (; first < last; ++first) {
        task(worker, reader, first);
      }
      // Doubles hold all that floats can add up to.
      if (is_estimate_ && (!has_default_arithmetic() ||
                           (loops_.traits.result_bytes == sizeof(double) && has_underflowed()))) {
        has_failed_ = true;
      }
    });
  }

  GroupBlock block(std::int64_t number) const {
    const Groups& groups = job_.groups;
    const std::int64_t group = number % plan_.windows * plan_.window;
    const std::int64_t outer = number / plan_.windows / plan_.inner_blocks;
    const std::int64_t inner = number / plan_.windows % plan_.inner_blocks * plan_.width;
    return {outer * groups.inner * groups.count + inner,
            static_cast<int>(std::min<std::int64_t>(plan_.width, groups.inner - inner)),
            groups.first + group, std::min(plan_.window, groups.count - group)};
  }

  void take(LabelReader& reader, const GroupBlock& block, std::int64_t piece, std::byte* table,
            std::byte* higher) const {
    GroupStates states(loops_, room_, table, higher, block.size());
    reader.take(states, block, piece * piece_length_,
                std::min((piece + 1) * piece_length_, job_.shape.length()));
    states.finish();
  }

  /// Each of a block's threads joins the pieces of some groups.
  void join(Worker& worker, const GroupBlock& block, std::int64_t share,
            const Untyped& tables) const {
    const std::int64_t each = divide_up(block.groups, plan_.pieces);
    const std::int64_t end = std::min((share + 1) * each, block.groups);
    const std::int64_t most = std::max(max_slots(loops_.traits) / block.width, 1);
    for (std::int64_t group = share * each; group < end; group += most) {
      const std::int64_t count = std::min(most, end - group);
      const std::int64_t offset = group * block.width * room_.state_bytes;
      for (std::int64_t piece = 1; piece < plan_.pieces; ++piece) {
        worker.combine(tables[0] + offset, tables[piece] + offset,
                       static_cast<int>(count * block.width));
      }
      store(worker, block, group, group + count, tables[0]);
    }
  }

  /// Ends the block's groups from number `group` up to `end`.
  void store(Worker& worker, const GroupBlock& block, std::int64_t group, std::int64_t end,
             std::byte* table) const {
    const Groups& groups = job_.groups;
    const std::int64_t most =
        block.width == groups.inner ? max_slots(loops_.traits) / block.width : 1;
    for (; group < end; group += most) {
      worker.store(block.output + (block.first_label - groups.first + group) * groups.inner,
                   static_cast<int>(std::min(most, end - group) * block.width),
                   table + group * block.width * room_.state_bytes);
    }
  }

  const HostThreads& threads_;
  const LabelJob& job_;
  const LabelLoops& loops_;
  bool is_estimate_;
  LabelPlan plan_;
  std::int64_t piece_length_;
  GroupRoom room_;
  std::atomic<bool> has_failed_ = false;
};

} // namespace

void run_by_label(const HostThreads& threads, const LabelJob& job, const LabelLoops& loops,
                  const std::optional<Estimable>& task) {
  const std::optional<LabelLoops> estimating =
      task && job.states == nullptr ? estimating_label_loops(*task) : std::nullopt;
  std::optional<LabelRunner> first;
  if (estimating) {
    first.emplace(threads, job, *estimating, true);
  }
  LabelRunner last(threads, job, loops, false);

  // Both get their memory before any output is written. The higher tables are seldom used, and
  // without them the rest is more often small enough for the heap to keep it between calls.
  const LabelRunner& other = first ? *first : last;
  const Aligned lowest(threads.call, std::max(other.lowest_bytes(), last.lowest_bytes()));
  const Aligned higher(threads.call, std::max(other.higher_bytes(), last.higher_bytes()));
  if (!first || !first->run(lowest.data, higher.data)) {
    last.run(lowest.data, higher.data);
  }
}

} // namespace truefold::detail::kokkos
