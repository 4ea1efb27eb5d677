! An ocean model's mean temperature on each level, weighted by area and without the land. Each rank
! has a band of latitudes, with ghost cells. The means have the same bits on any number of ranks.
program ocean_means
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi
  use truefold
  implicit none
  integer, parameter :: nx = 360, ny = 170, nz = 12, halo = 2
  real(real64), allocatable :: t(:, :, :), tmask(:, :, :), area(:, :)
  real(real64) :: means(nz)
  integer :: rank, ranks, status, j0, j1, i, j, k

  call mpi_init(status)
  call mpi_comm_rank(mpi_comm_world, rank, status)
  call mpi_comm_size(mpi_comm_world, ranks, status)
  j0 = ny*rank/ranks + 1
  j1 = ny*(rank + 1)/ranks
  allocate (t(1 - halo:nx + halo, j0 - halo:j1 + halo, nz), source=huge(1.0_real64))
  allocate (tmask(1 - halo:nx + halo, j0 - halo:j1 + halo, nz), source=0.0_real64)
  allocate (area(1 - halo:nx + halo, j0 - halo:j1 + halo), source=0.0_real64)

  ! Each number is one division of integers, and so the same on any machine.
  do j = j0, j1
    do i = 1, nx
      area(i, j) = 1e12_real64/(70 + abs(2*j - ny))
      do k = 1, min(mod(i*j/50, 17) - 2, nz)
        tmask(i, j, k) = 1
        t(i, j, k) = real(30000 - (2*j - ny)**2 + mod(i*i + 7*j*k, 997), real64)/(1000 + 170*k*k)
      end do
    end do
  end do

  call tf_reduce(tf_op_exact_mean, t(1:nx, j0:j1, :), means, dim=[1, 2], &
    weights=area(1:nx, j0:j1), mask=tmask(1:nx, j0:j1, :), comm=mpi_comm_world)

  if (rank == 0) then
    print '(a5, a21, a18)', 'level', 'mean', 'bits'
    print '(i5, f21.15, z18)', (k, means(k), transfer(means(k), 1_int64), k=1, nz)
  end if
  call mpi_finalize(status)
end program
