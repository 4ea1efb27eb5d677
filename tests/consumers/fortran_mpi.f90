! The ranks' parts of one array, against the intrinsics on all of it.
program fortran_mpi
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi
  use checks
  use truefold
  implicit none
  integer, parameter :: nx = 67, ny = 12, nz = 9
  real(real64) :: whole(nx, ny, nz), mass, signed(nz, 2)
  real(real64), allocatable :: t(:, :, :), zonal(:, :)
  complex(real64), allocatable :: z(:, :)
  complex(real64) :: sums(ny)
  integer(int64) :: hottest(3)
  type(tf_block) :: here
  type(tf_accumulator) :: totals(2)
  integer :: comm, rank, ranks, status, i0, i1, k0, k1
  character(200) :: message

  call mpi_init(status)
  comm = mpi_comm_world
  call mpi_comm_rank(comm, rank, status)
  call mpi_comm_size(comm, ranks, status)
  call fill(whole)
  whole(60, 7, 8) = 99
  i0 = nx*rank/ranks + 1
  i1 = nx*(rank + 1)/ranks
  t = whole(i0:i1, :, :)

  mass = tf_sum(t, mask=t(:, :merge(2, ny, rank == 0), :) > 0, comm=comm, stat=status)
  call check(status == tf_invalid_argument, 'a bad first call')
  include 'fortran_over_ranks.inc'
  call check(near(mass, sum(whole)), 'sum')
  call check(all(hottest == maxloc(whole)), 'maxloc')
  call check(all(near(zonal, sum(whole, 1)/nx)), 'mean along a spread dim')
  call check(near(tf_norm2(t, comm=comm), norm2(whole)), 'norm2')
  call check(all(near(tf_sum(t, 3, t > 0, comm=comm, block=here), sum(whole, 3, whole > 0))), &
    'masked sum, with a spread dim kept')
  call check(all(tf_maxloc(t, dim=1, comm=comm) == maxloc(whole, dim=1)), 'maxloc along dim')
  call check(abs(tf_sum(cmplx(t, 1, real64), comm=comm) - sum(cmplx(whole, 1, real64))) <= 0, &
    'complex sum')
  call check(tf_any(t > 98, comm=comm), 'any')
  mass = tf_exact_mean(t, weights=abs(t(:, :, 1)), mask=t > 0, comm=comm)
  call check(abs(mass - tf_exact_mean(whole, weights=abs(whole(:, :, 1)), mask=whole > 0)) <= 0, &
    'weighted exact mean')
  zonal = tf_exact_mean(whole(:, :, nz*rank/ranks + 1:nz*(rank + 1)/ranks), &
    weights=abs(whole(:, :, 1)) + 1, mask=whole(:, :, 2) < 99, dim=3, comm=comm)
  call check(all(abs(zonal - sum(whole, 3)/nz) <= 0), 'weighted exact means along a spread dim')
  if (rank == 0) mass = tf_exact_sum(t, weights=t, comm=comm, stat=status)
  if (rank > 0) mass = tf_exact_sum(t, comm=comm, stat=status)
  call check(status == merge(tf_success, tf_invalid_argument, ranks == 1), 'weights on one rank')

  call tf_reduce_by_label(tf_op_exact_sum, t, merge(1, 2, t > 0), signed, dim=[1, 2], comm=comm, block=here)
  call check(all(near(signed(:, 2), sum(sum(whole, 1, whole <= 0), 1))), 'sums by label')

  call totals(1)%add(t)
  totals(2) = totals(2) + 1.0_real64
  call tf_merge(totals, comm)
  call tf_merge(totals(2), comm)
  call check(all(abs(totals%sum() - [sum(whole), real(ranks**2, real64)]) <= 0), 'accumulators')

  k0 = nz*rank/ranks + 1
  k1 = nz*(rank + 1)/ranks
  hottest(:1) = tf_maxloc(whole(60, 7, k0:k1), comm=comm)
  call check(hottest(1) == 8, 'a vector without a block')
  hottest = tf_maxloc(t, comm=comm, stat=status, errmsg=message)
  call check(index(message, 'need a block') > 0, 'subscripts without a block')

  if (rank == 0) z = cmplx(whole(:, :, 1), 1, real64)
  if (rank > 0) allocate (z(0, 0))
  call tf_reduce(tf_op_sum, z, sums, dim=1, comm=comm)
  call check(all(abs(sums - sum(cmplx(whole(:, :, 1), 1, real64), 1)) <= 0), 'empty ranks')

  if (rank == 0) here%first(1) = 0
  mass = tf_sum(t, comm=comm, block=here, stat=status, errmsg=message)
  call check(status == tf_invalid_argument, 'one rank''s bad block')
  call check(index(message, merge('does not lie in', 'wrong on rank 0', rank == 0)) > 0, message)

  call mpi_finalize(status)
  print '(a)', 'passed'
end program
