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
    const std::int64_t row_bytes =
        std::max<std::int64_t>(shape.length(), 1) * loops.traits.element_bytes;
    return Sweeps{std::min({run, divide_up(min_task_bytes, row_bytes),
                            std::int64_t{max_slots(loops.traits)}}),
                  run, Pieces::adjacent};
  }

  RowsKernel(Worker& worker, const Sweeps& sweeps)
      : worker_(worker), reader_(worker), states_(worker.allocate_states(sweeps.outputs)),
        leaf_(reader_.leaf_length()) {}

  void run(std::int64_t first, int count, std::int64_t begin, std::int64_t end) {
    worker_.fill(states_.data, count);
    if (end - begin <= leaf_ &&
        (!worker_.job.is_plain() || worker_.readers[0].reduced.is_linear())) {
      reader_.take(states_.data, first, count, begin, end);
    } else {
      for (int i = 0; i < count; ++i) {
        fold(first + i, begin, end, states_[i]);
      }
    }
    worker_.store(first, count, states_.data);
  }

private:
  /// Joins the leaves of a long range as a binary tree, which keeps the chains short.
  void fold(std::int64_t output, std::int64_t begin, std::int64_t end, std::byte* state) {
    if (end - begin <= leaf_) {
      return reader_.take(state, output, 1, begin, end);
    }
    if (levels_.data == nullptr) {
      levels_ = worker_.allocate_states(2 + highest_set_bit(worker_.job.shape.length() / leaf_));
    }
    const auto level = [&](int number) { return number == 0 ? state : levels_[number - 1]; };
    int top = -1;
    for (std::uint64_t leaves = 1; begin < end; ++leaves, begin += leaf_) {
      worker_.fill(level(++top), 1);
      reader_.take(level(top), output, 1, begin, std::min(begin + leaf_, end));
      for (int joins = begin + leaf_ < end ? std::countr_zero(leaves) : top; joins > 0; --joins) {
        --top;
        worker_.combine(level(top), level(top + 1), 1);
      }
    }
  }

  Worker& worker_;
  RowReader reader_;
  Untyped states_;
  Untyped levels_;
  std::int64_t leaf_;
};

} // namespace truefold::detail::kokkos
