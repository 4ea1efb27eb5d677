// Launches on any Kokkos device. A kernel is written for a number of threads that its plan chooses,
// in steps with barriers between them. A team that cannot have so many takes them in turn. So no
// result depends on a team's size or on a warp's width, and every thread reaches every barrier.
#pragma once

#include <truefold/backends/gpu/plan/limits.hpp>
#include <truefold/detail/kokkos/compat.hpp>

namespace truefold::detail::kokkos {

/// What a plan may use of a team's scratch. With padding and Kokkos's own, two teams fit in 64 KiB.
/// On a card that has no more, Kokkos would otherwise refuse the launch bounds. So a kernel
/// with scratch asks for no more than two.
inline constexpr int max_team_bytes = 24 << 10;

/// Of most devices, Kokkos tells only how many threads they run at once.
template <class Exec> gpu::DeviceLimits limits_of(const Exec& exec) {
  constexpr int threads = 2048;
  int shared_bytes = 2 * (max_team_bytes + gpu::reserved_shared_bytes);
  if constexpr (requires { exec.cuda_device_prop(); }) {
    shared_bytes = static_cast<int>(exec.cuda_device_prop().sharedMemPerMultiprocessor);
  }
  return {std::max(exec.concurrency() / threads, 1), threads, shared_bytes, max_team_bytes};
}

/// Passed as an argument, a kernel does not wait for a turn in constant memory.
template <class Policy> auto light(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Calls `work(number)` for each number below `count`.
template <class Exec, class Work>
void launch_threads(const char* call, const Exec& exec, std::int64_t count, const Work& work) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(call, light(Policy(exec, 0, count)), work);
}

template <class Member> struct Team {
  const Member& member;
  std::int64_t number;

  /// `step(i)` for each i below `count`, and then a barrier.
  template <class Step> TRUEFOLD_FUNCTION void together(int count, const Step& step) const {
    lastly(count, step);
    member.team_barrier();
  }
  /// The same, without the barrier. Each i has the same thread in every step.
  template <class Step> TRUEFOLD_FUNCTION void lastly(int count, const Step& step) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(member, count), step);
  }

  template <class T> TRUEFOLD_FUNCTION T* scratch(int count) const {
    void* const memory = member.team_scratch(0).get_shmem_aligned(count * sizeof(T), alignof(T));
#ifdef __CUDA_ARCH__
    __builtin_assume(__isShared(memory));
#endif
    return static_cast<T*>(memory);
  }
};

/// What `Team::scratch` takes.
template <class T> constexpr int scratch_bytes(int count) {
  return static_cast<int>(count * sizeof(T) + alignof(T));
}

struct League {
  std::int64_t teams;
  int threads;
  int scratch_bytes;
};

template <class Kernel> struct TeamsFrom {
  Kernel kernel;
  std::int64_t first;

  template <class Member> TRUEFOLD_FUNCTION void operator()(const Member& member) const {
    kernel(Team<Member>{member, first + member.league_rank()});
  }
};

/// Calls `kernel(team)`. `Bounds` is a Kokkos::LaunchBounds.
template <class Bounds, class Exec, class Kernel>
void launch_teams(const char* call, const Exec& exec, const League& league, const Kernel& kernel) {
  // Under HIP, a launch has fewer than 2^32 threads.
  constexpr std::int64_t most_teams = 1 << 21;
  const auto policy = [&](std::int64_t teams, int threads) {
    Kokkos::TeamPolicy<Exec, Bounds> own(exec, static_cast<int>(teams), threads);
    return light(own.set_scratch_size(0, Kokkos::PerTeam(league.scratch_bytes)));
  };
  TeamsFrom<Kernel> teams{kernel, 0};
  const int most = policy(1, 1).team_size_max(teams, Kokkos::ParallelForTag{});
  // Kokkos's scan in a team needs a power of two.
  const int threads = league.threads <= most ? league.threads : gpu::power_of_two_down(most, most);
  for (; teams.first < league.teams; teams.first += most_teams) {
    Kokkos::parallel_for(call, policy(std::min(league.teams - teams.first, most_teams), threads),
                         teams);
  }
}

} // namespace truefold::detail::kokkos
