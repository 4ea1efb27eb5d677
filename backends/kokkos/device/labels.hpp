// Launches the kernels of a reduction by label, which gpu/labels/reduce.hpp chooses.
#pragma once

#include <truefold/backends/gpu/labels/reduce.hpp>
#include <truefold/backends/kokkos/device/backend.hpp>

namespace truefold::detail::kokkos {

struct KokkosAtomics {
  template <class Word> TRUEFOLD_FUNCTION static Word add(Word* to, Word value) {
    return Kokkos::atomic_fetch_add(to, value);
  }
  template <class Word> TRUEFOLD_FUNCTION static void raise(Word* to, Word value) {
    Kokkos::atomic_fetch_max(to, value);
  }
  template <class Word> TRUEFOLD_FUNCTION static void set_bits(Word* to, Word value) {
    Kokkos::atomic_fetch_or(to, value);
  }
};

template <class Exec> class LabelLauncher {
public:
  using Atomics = KokkosAtomics;

  explicit LabelLauncher(const Device<Exec>& device) : device_(device) {}

  gpu::DeviceLimits limits() const { return limits_of(device_.exec); }
  int most_team_bytes() const { return max_team_bytes; }

  void* memory(std::size_t bytes) {
    if (bytes <= DeviceScratch<Exec>::partials_bytes) {
      return device_.scratch.partials();
    }
    more_ = DeviceBackend<Exec>::allocate(device_.call, device_.exec, bytes);
    return more_.get();
  }

  template <class Work> void each(std::int64_t count, const Work& work) const {
    launch_threads(device_.call, device_.exec, count, work);
  }

  template <class Kernel> void teams(std::int64_t count, int bytes, const Kernel& kernel) const {
    constexpr int threads = gpu::TallyPlan::threads;
    launch_teams<Kokkos::LaunchBounds<threads, 2>>(
        device_.call, device_.exec,
        {count, threads, scratch_bytes<gpu::Cell>(bytes / int{sizeof(gpu::Cell)})}, kernel);
  }

private:
  const Device<Exec>& device_;
  std::shared_ptr<void> more_;
};

template <class Exec, class LabelJob>
void reduce_by_label(const Device<Exec>& device, const LabelJob& job, StateOf<LabelJob>* states) {
  gpu::reduce_by_label(LabelLauncher<Exec>(device), job, states);
}

} // namespace truefold::detail::kokkos
