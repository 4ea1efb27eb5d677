// Runs a ragged job on a Kokkos device.
#pragma once

#include <truefold/backends/kokkos/device/ragged/join.hpp>
#include <truefold/backends/kokkos/device/ragged/key_runs.hpp>
#include <truefold/backends/kokkos/device/ragged/segments.hpp>

namespace truefold::detail::kokkos {

/// Its kernels end at once unless they are `wanted`.
template <class Exec, class... Parts>
void reduce_ragged(const Device<Exec>& device, const Ragged<Parts...>& job, Signal wanted) {
  using Form = Ragged<Parts...>;
  constexpr bool has_keys = requires { job.bounds.keys; };
  using Kernel = std::conditional_t<has_keys, KeyRunsKernel<Form>, SegmentsKernel<Form>>;
  using OwnTile = typename Kernel::OwnTile;
  using OwnPiece = Piece<typename Form::State>;
  const auto launch = [&]<class Own>(std::int64_t teams, int threads, const Own& kernel) {
    // Without a least number of blocks, nvcc saves registers by waiting for loads in turn. Two must
    // fit in 64 KiB, with Kokkos's own scratch.
    constexpr int min_blocks =
        sizeof(typename Form::State) <= 64 && Own::bytes <= (29 << 10) ? 2 : 1;
    constexpr int most_threads = min_blocks * gpu::block_threads;
    launch_teams<Kokkos::LaunchBounds<most_threads, min_blocks>>(
        device.call, device.exec, {teams, threads, Own::bytes}, kernel);
  };

  // Enough teams to fill the device and to keep their chains short, if there is room. A team's
  // first tile costs the most, so none takes fewer than that needs.
  const std::int64_t tiles = std::max<std::int64_t>(divide_up(job.bounds.work(), OwnTile::size), 1);
  constexpr std::int64_t room =
      DeviceScratch<Exec>::partials_bytes / (sizeof(OwnPiece) + sizeof(std::int64_t));
  const std::int64_t filling = std::int64_t{16} * limits_of(device.exec).multiprocessors;
  const std::int64_t tiles_each = std::max(
      std::min<std::int64_t>(divide_up(tiles, filling), max_chain / 2), divide_up(tiles, room));
  const std::int64_t teams = divide_up(tiles, tiles_each);

  auto* const pieces = static_cast<OwnPiece*>(device.scratch.partials());
  if constexpr (has_keys) {
    auto* const counts = reinterpret_cast<std::int64_t*>(pieces + teams);
    const std::int64_t stretch = tiles_each * OwnTile::size;
    launch(teams, gpu::block_threads,
           CountRunsKernel<decltype(job.bounds)>{job.bounds, wanted, counts, stretch});
    launch(teams, OwnTile::threads, Kernel{job, wanted, pieces, counts, stretch});
  } else {
    launch(teams, OwnTile::threads, Kernel{job, wanted, pieces, teams});
  }
  using Join = JoinKernel<decltype(job.sink)>;
  launch(1, Join::threads, Join{job.sink, wanted, pieces, teams});
}

} // namespace truefold::detail::kokkos
