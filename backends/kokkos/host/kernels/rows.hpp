// Each output by itself, along its elements. This kernel takes any shape.
#pragma once

#include <truefold/backends/kokkos/host/kernels/kernel.hpp>
#include <truefold/backends/kokkos/host/steps/row_reader.hpp>

namespace truefold::detail::kokkos {

class RowsKernel {
public:
  static constexpr const char* name = "rows";

  static std::optional<Sweeps> plan(const HostJob& job, const Loops& loops) {
    const Shape& shape = job.shape;
    const std::int64_t run = job.is_plain() ? shape.kept.fastest().extent : shape.outputs();
    if (run == 1) {
      return Sweeps{1, 1, Pieces::adjacent};
    }
    // Short rows are taken several at a time, which shares out their set-up.
    const std::int64_t between = interleaved_run(shape, loops);
    const std::int64_t row_bytes =
        std::max<std::int64_t>(between > 0 ? between : shape.length(), 1) *
        loops.traits.element_bytes;
    return Sweeps{std::min({run, divide_up(min_task_bytes, row_bytes),
                            std::int64_t{max_slots(loops.traits)}}),
                  run,
                  between > 0 && shape.kept.rank == 1 ? Pieces::interleaved : Pieces::adjacent};
  }

  RowsKernel(Worker& worker, const Sweeps& sweeps)
      : worker_(worker), reader_(worker), states_(worker.allocate_states(sweeps.outputs)),
        leaf_(reader_.leaf_length()),
        most_together_(reader_.interleaves() ? static_cast<int>(sweeps.outputs) : 1) {}

  void run(std::int64_t first, int count, std::int64_t begin, std::int64_t end) {
    worker_.fill(states_.data, count);
    if (end - begin <= leaf_ &&
        (!worker_.job.is_plain() || worker_.readers[0].reduced.is_linear())) {
      reader_.take(states_.data, first, count, begin, end);
    } else {
      for (int i = 0; i < count; i += most_together_) {
        fold(first + i, std::min(most_together_, count - i), begin, end, states_[i]);
      }
    }
    worker_.store(first, count, states_.data);
  }

private:
  /// Joins the leaves of a long range as a binary tree, which keeps the chains short.
  void fold(std::int64_t output, int count, std::int64_t begin, std::int64_t end,
            std::byte* states) {
    if (end - begin <= leaf_) {
      return reader_.take(states, output, count, begin, end);
    }
    if (levels_.data == nullptr) {
      const std::int64_t levels = 2 + highest_set_bit(worker_.job.shape.length() / leaf_);
      levels_ = worker_.allocate_states(levels * most_together_);
      levels_.each *= most_together_;
    }
    const auto level = [&](int number) { return number == 0 ? states : levels_[number - 1]; };
    int top = -1;
    for (std::uint64_t leaves = 1; begin < end; ++leaves, begin += leaf_) {
      worker_.fill(level(++top), count);
      reader_.take(level(top), output, count, begin, std::min(begin + leaf_, end));
      for (int joins = begin + leaf_ < end ? std::countr_zero(leaves) : top; joins > 0; --joins) {
        --top;
        worker_.combine(level(top), level(top + 1), count);
      }
    }
  }

  Worker& worker_;
  RowReader reader_;
  Untyped states_;
  Untyped levels_;
  std::int64_t leaf_;
  int most_together_;
};

} // namespace truefold::detail::kokkos
