#include <truefold/backends/kokkos/host/kernels/kernel.hpp>
#include <truefold/backends/kokkos/host/running.hpp>

namespace truefold::detail::kokkos {

void for_each_stretch(const HostThreads& threads, const HostJob& job, const KernelTraits& traits,
                      FunctionRef<const Strided*, std::int64_t, int> add) {
  const Loops loops{nullptr, traits};
  const std::int64_t size = job.shape.outputs();
  const int stretch = gather_capacity(traits);
  const std::int64_t task =
      stretch * divide_up(min_task_bytes,
                          std::int64_t{stretch} * (traits.element_bytes + traits.state_bytes));
  threads.run(divide_up(size, task), [&](std::int64_t first_task, std::int64_t last_task) {
    Worker worker(job, loops);
    auto* const operands = worker.allocate<Strided>(std::ssize(worker.readers));
    const std::int64_t end = std::min(last_task * task, size);
    for (std::int64_t first = first_task * task; first < end; first += stretch) {
      const auto count = static_cast<int>(std::min<std::int64_t>(stretch, end - first));
      for (std::size_t operand = 0; operand < worker.readers.size(); ++operand) {
        operands[operand] =
            worker.adjacent(worker.readers[operand], {{first, count, 1}, {0, 1, count}}, true);
        operands[operand].spacing = 1;
      }
      add(operands, first, count);
    }
  });
}

} // namespace truefold::detail::kokkos
