// Ranks the CPU's kernels, and shares a job out among the threads.
#include <truefold/backends/kokkos/host/backend.hpp>
#include <truefold/backends/kokkos/host/kernels/columns.hpp>
#include <truefold/backends/kokkos/host/kernels/rows.hpp>
#include <truefold/backends/kokkos/host/kernels/tiles.hpp>
#include <truefold/backends/kokkos/host/kernels/tiny.hpp>
#include <truefold/backends/kokkos/host/steps/second_pass.hpp>
#include <truefold/detail/arch/traps.hpp>

#include <atomic>
#include <sstream>

namespace truefold::detail::kokkos {
namespace {

/// A task takes one piece of the elements, for one group of outputs.
struct Tasks {
  std::int64_t group_outputs;
  std::int64_t groups = 1;
  std::int64_t piece_length;
  std::int64_t pieces = 1;

  Tasks(const Shape& shape, int element_bytes, const Sweeps& sweeps, int threads)
      : group_outputs(shape.outputs()), piece_length(shape.length()) {
    // Threads get equal numbers of tasks, give or take one. With this many each, that one is
    // little.
    constexpr std::int64_t tasks_per_thread = 16;
    const std::int64_t outputs = shape.outputs();
    const std::int64_t bytes = outputs * std::max<std::int64_t>(shape.length(), 1) * element_bytes;
    // One output's pieces are equal, so one for each thread is enough.
    const std::int64_t wanted =
        std::min(bytes / min_task_bytes, threads * (outputs == 1 ? 1 : tasks_per_thread));
    if (threads == 1 || wanted <= 1) {
      return;
    }
    // A group holds whole sweeps: narrower ones would read only a part of each cache line or page.
    group_outputs =
        sweeps.outputs * std::max<std::int64_t>(divide_up(outputs, sweeps.outputs) / wanted, 1);
    groups = divide_up(outputs, group_outputs);
    if (sweeps.pieces != Pieces::none) {
      // A piece's state goes through memory, so a piece must be long enough to outweigh that.
      pieces = std::min({divide_up(wanted, groups), std::int64_t{threads},
                         std::clamp<std::int64_t>(shape.length() / 64, 1, max_chain / 2)});
      piece_length = divide_up(shape.length(), pieces);
    }
  }
};

class Runner {
public:
  Runner(const HostThreads& threads, const HostJob& job, const Loops& loops, Fails fails)
      : threads_(threads), job_(job), loops_(loops), fails_(fails) {}

  /// The first of these that suits the job runs it.
  template <class... Kernels> bool with_first_of() {
    (try_kernel<Kernels>() || ...);
    return !has_failed_;
  }

private:
  template <class Kernel> bool try_kernel() {
    const Shape& shape = job_.shape;
    const std::optional<Sweeps> sweeps = Kernel::plan(job_, loops_);
    if (!sweeps) {
      return false;
    }
    const Tasks tasks(shape, loops_.traits.element_bytes, *sweeps, threads_.count);
    if (job_.plan != nullptr) {
      std::ostringstream text;
      text << "Kokkos host " << Kernel::name << " kernel"
           << (loops_.exact != nullptr ? " of estimates" : "") << " on " << shape << ": "
           << tasks.groups << " groups of " << tasks.group_outputs << " outputs x " << tasks.pieces
           << " pieces of " << tasks.piece_length << " elements";
      *job_.plan = text.str();
      return true;
    }
    // Each piece's states, for all the outputs.
    Untyped partials{nullptr, shape.outputs() * loops_.traits.state_bytes};
    std::optional<Aligned> memory;
    if (tasks.pieces > 1) {
      partials.data = memory.emplace(threads_.call, tasks.pieces * partials.each).data;
    }
    threads_.run(tasks.groups * tasks.pieces, [&](std::int64_t first, std::int64_t last) {
      run_tasks<Kernel>(*sweeps, tasks, partials, first, last);
    });
    if (memory && !has_failed_) {
      threads_.run(
          1, [&](std::int64_t /*first*/, std::int64_t /*last*/) { join(partials, tasks.pieces); });
    }
    return true;
  }

  /// Tasks are numbered in memory order, so that each thread reads one stretch.
  template <class Kernel>
  void run_tasks(const Sweeps& sweeps, const Tasks& tasks, const Untyped& partials,
                 std::int64_t task, std::int64_t last_task) {
    const Shape& shape = job_.shape;
    const bool interleaves = sweeps.pieces == Pieces::interleaved;
    Worker worker(job_, loops_);
    const SecondPass second_pass(worker, has_failed_);
    Kernel kernel(worker, sweeps);
    for (; task < last_task && !has_failed_; ++task) {
      const std::int64_t piece = interleaves ? task / tasks.groups : task % tasks.pieces;
      const std::int64_t begin = std::min(piece * tasks.piece_length, shape.length());
      const std::int64_t end = std::min(begin + tasks.piece_length, shape.length());
      std::int64_t first =
          (interleaves ? task % tasks.groups : task / tasks.pieces) * tasks.group_outputs;
      const std::int64_t last = std::min(first + tasks.group_outputs, shape.outputs());
      worker.states_out.data = tasks.pieces > 1 ? partials[piece] : worker.states_out.data;
      for (std::int64_t run_end = (first / sweeps.run + 1) * sweeps.run; first < last;
           run_end += first == run_end ? sweeps.run : 0) {
        const std::int64_t count = std::min({last - first, run_end - first, sweeps.outputs});
        kernel.run(first, static_cast<int>(count), begin, end);
        first += count;
      }
    }
    check_flags();
  }

  void join(const Untyped& partials, std::int64_t pieces) {
    Worker worker(job_, loops_);
    const SecondPass second_pass(worker, has_failed_);
    const std::int64_t outputs = job_.shape.outputs();
    const std::int64_t most = max_slots(loops_.traits);
    for (std::int64_t first = 0; first < outputs; first += most) {
      const auto count = static_cast<int>(std::min(most, outputs - first));
      const std::int64_t offset = first * loops_.traits.state_bytes;
      for (std::int64_t piece = 1; piece < pieces; ++piece) {
        worker.combine(partials[0] + offset, partials[piece] + offset, count);
      }
      worker.store(first, count, partials[0] + offset);
    }
    check_flags();
  }

  /// Each thread calls this after its work, while its floating-point flags are those of that work.
  void check_flags() {
    if ((fails_ >= Fails::on_overflow && has_overflowed()) ||
        (fails_ == Fails::on_underflow_too && has_underflowed())) {
      has_failed_ = true;
    }
  }

  const HostThreads& threads_;
  const HostJob& job_;
  const Loops& loops_;
  Fails fails_;
  std::atomic<bool> has_failed_ = false;
};

} // namespace

bool run(const HostThreads& threads, const HostJob& job, const Loops& loops, Fails fails) {
  if (job.shape.outputs() == 0) {
    if (job.plan != nullptr) {
      *job.plan = "Kokkos host: no kernel, since there are no outputs";
    }
    return true;
  }
  return Runner(threads, job, loops, fails)
      .with_first_of<TinyKernel, TilesKernel, ColumnsKernel, RowsKernel>();
}

void run_exactly(const HostThreads& threads, const HostJob& job, const Loops& exact,
                 const Estimable& task) {
  // The digits take a longer row faster, since their set-up and rounding then hardly show.
  constexpr std::int64_t max_row = 255;
  const Shape& shape = job.shape;
  if (job.states == nullptr && shape.length() > 0 &&
      (shape.across_outputs() || (shape.length() <= max_row && shape.outputs() >= vector_slots))) {
    if (std::optional<Loops> loops = estimating_loops(task)) {
      loops->exact = &exact;
      // Doubles hold all that floats can add up to.
      if (run(threads, job, *loops, task.is_double ? Fails::on_underflow_too : Fails::never)) {
        return;
      }
    }
  }
  run(threads, job, exact);
}

} // namespace truefold::detail::kokkos
