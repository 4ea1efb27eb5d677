// Many evenly spaced outputs side by side, as a tree of sweeps down their elements.
#pragma once

#include <truefold/backends/kokkos/host/kernels/kernel.hpp>
#include <truefold/backends/kokkos/host/steps/column_reader.hpp>
#include <truefold/backends/kokkos/host/steps/row_reader.hpp>

#include <numeric>

namespace truefold::detail::kokkos {

class ColumnsKernel {
public:
  static constexpr const char* name = "columns";

  static std::optional<Sweeps> plan(const HostJob& job, const Loops& loops) {
    // Shorter rows than this leave a vector unit idle.
    constexpr std::int64_t min_row = 16;
    const Shape& shape = job.shape;
    std::int64_t run = shape.kept.fastest().extent;
    if (!job.is_plain() && loops.columns[0] != nullptr && run < min_slots &&
        shape.length() < 4 * min_row) {
      // Those are gathered from several runs.
      run = shape.outputs();
    }
    if (!shape.across_outputs() && loops.exact != nullptr) {
      // An estimate has no loop along rows. A few at a time are transposed.
      const std::int64_t fitting =
          gather_capacity(loops.traits) / shape.length() / min_slots * min_slots;
      return Sweeps{std::min(shape.outputs(), std::clamp<std::int64_t>(
                                                  fitting, min_slots, std::int64_t{4} * min_slots)),
                    shape.kept.fastest().stride == 1 ? run : shape.outputs()};
    }
    const std::int64_t between = interleaved_run(shape, loops);
    // A row loop gains only on short runs that many outputs have back to back.
    const Dim next = shape.kept.fastest();
    const bool is_packed = next.stride == between && next.extent >= vector_slots;
    const std::int64_t min_run =
        job.is_plain() ? min_row / 2 : (is_packed ? min_row_length(loops) : min_row);
    const bool has_tiny_runs = loops.columns[0] != nullptr && between > 0 && between < min_run;
    const bool suits_rows =
        shape.length() >= (evaluates_whole_rows(job, loops) ? 3 : min_row_length(loops));
    if (!shape.across_outputs() && !has_tiny_runs && (suits_rows || run < min_row)) {
      return {};
    }
    return Sweeps{std::min<std::int64_t>(run, max_slots(loops.traits)), run,
                  shape.kept.rank == 1 ? Pieces::interleaved : Pieces::adjacent};
  }

  ColumnsKernel(Worker& worker, const Sweeps& sweeps)
      : worker_(worker), most_width_(sweeps.outputs), columns_(worker), rows_(worker),
        primary_(worker.readers[0]), has_loops_(columns_.has_loops()) {}

  void run(std::int64_t first, int count, std::int64_t begin, std::int64_t end) {
    output_ = first;
    width_ = count;
    if (has_loops_ && worker_.states_out.data == nullptr && end > 0 && end <= max_stretch &&
        abreast_for(end) == 1) {
      columns_.finish({first, count, 1, 0, static_cast<int>(end)}, level(0).data,
                      worker_.results_for(first, count));
      return worker_.store_results(first, count);
    }
    fold(begin, end, 0);
    worker_.store(first, count, level(0).data);
  }

private:
  /// A long range is cut into at most this many parts at a time, which keeps the chains short.
  static constexpr int max_parts = 32;

  /// Whether a formula takes its rows as one long one. A small state then takes them as they lie.
  static bool evaluates_whole_rows(const HostJob& job, const Loops& loops) {
    const auto has_no_gaps = [](const RawInput& array) {
      return array.element_bytes > 0 && array.shape.contiguous_rows() &&
             array.shape.kept.fastest().stride == array.shape.length();
    };
    return !job.is_plain() && loops.traits.secondary_bytes == 0 && loops.traits.state_bytes <= 8 &&
           std::ranges::all_of(job.supplies[0].arrays, has_no_gaps);
  }

  const Untyped& level(int number) {
    if (levels_[number].data == nullptr) {
      const Shape& shape = worker_.job.shape;
      levels_[number] = worker_.allocate_states(std::min<std::int64_t>(
          max_slots(worker_.loops.traits), most_width_ * (1 + shape.length() / 16)));
    }
    return levels_[number];
  }

  /// How many narrow rows that follow one another are swept as one.
  int abreast_for(std::int64_t rows) const {
    const KernelTraits& traits = worker_.loops.traits;
    const bool is_plain = worker_.job.is_plain();
    if (!has_loops_ || traits.ordered ||
        (is_plain && (!primary_.reduced.is_linear() ||
                      primary_.reduced.stride() != width_ * primary_.kept.stride()))) {
      return 1;
    }
    // Closing the gaps between wide rows would cost more than it gains.
    const auto has_gaps = [&](const Reader& reader) {
      return (reader.is_stored() ? reader.shape() : worker_.job.shape).reduced.fastest().stride !=
             width_;
    };
    if (width_ > band_slots && !is_plain && std::ranges::any_of(worker_.readers, has_gaps)) {
      return 1;
    }
    // Such a row is gathered whole.
    const int most_slots = is_plain && primary_.kept.stride() == 1
                               ? max_slots(traits)
                               : std::min(max_slots(traits), gather_capacity(traits) /
                                                                 std::max(worker_.loops.depth, 4));
    // Each slot costs a combination at the end, so beyond the first few each wants a long stretch.
    const auto abreast = static_cast<int>(std::clamp<std::int64_t>(
        std::max(rows / (max_stretch / 2), std::min<std::int64_t>(min_slots / width_, rows / 16)),
        1, std::max(most_slots / width_, 1)));
    const int unit = vector_slots / std::gcd(width_, vector_slots);
    return abreast >= unit ? abreast / unit * unit : abreast;
  }

  /// Leaves each column's state in level number `own`. The levels above it are free.
  void fold(std::int64_t begin, std::int64_t end, int own) {
    const Untyped& states = level(own);
    const int abreast = abreast_for(end - begin);
    const std::int64_t rows = (end - begin) / abreast;
    if (rows == 0) {
      return worker_.fill(states.data, width_);
    }
    fold_rows(begin, rows, abreast, own);
    for (int left = abreast; left > 1; left -= left / 2) {
      worker_.combine(states.data, states[std::int64_t{left - left / 2} * width_],
                      left / 2 * width_);
    }
    if (const std::int64_t rest = begin + rows * abreast; rest < end) {
      fold(rest, end, own + 1);
      worker_.combine(states.data, level(own + 1).data, width_);
    }
  }

  void fold_rows(std::int64_t first, std::int64_t rows, int abreast, int own) {
    if (rows <= max_stretch) {
      return sweep({output_, width_, abreast, first, static_cast<int>(rows)}, level(own).data);
    }
    std::int64_t part = max_stretch;
    while (part * max_parts < rows) {
      part *= max_parts;
    }
    fold_rows(first, part, abreast, own);
    for (std::int64_t done = part; done < rows; done += part) {
      fold_rows(first + done * abreast, std::min(part, rows - done), abreast, own + 1);
      worker_.combine(level(own).data, level(own + 1).data, abreast * width_);
    }
  }

  void sweep(const Sweep& sweep, void* states) {
    if (has_loops_) {
      return columns_.fold(sweep, states);
    }
    // The row loops then take each column's elements, of as many rows as stay in the cache.
    const std::int64_t row_bytes = std::int64_t{width_} * primary_.bytes;
    const std::int64_t depth = worker_.loops.needs_whole_batches
                                   ? worker_.loops.adjacent_batch
                                   : max_depth * std::max<std::int64_t>(512 / row_bytes, 1);
    const std::int64_t end = sweep.first + sweep.rows;
    worker_.fill(states, width_);
    for (std::int64_t index = sweep.first; index < end; index += depth) {
      for (std::int64_t next = index + depth;
           next < std::min(index + 2 * depth, end) && depth == max_depth && primary_.is_stored() &&
           primary_.kept.stride() == 1;
           ++next) {
        prefetch(primary_.at(primary_.kept(output_) + primary_.reduced(next)), 0,
                 static_cast<int>(row_bytes));
      }
      rows_.take(states, output_, width_, index, std::min(index + depth, end));
    }
  }

  Worker& worker_;
  std::int64_t most_width_;
  ColumnReader columns_;
  RowReader rows_;
  const Reader& primary_;
  bool has_loops_;
  /// Enough for 2^63 elements.
  Untyped levels_[17];
  std::int64_t output_ = 0;
  int width_ = 0;
};

} // namespace truefold::detail::kokkos
