! Calls from OpenMP regions, the first one included, under traps and on small stacks.
program fortran_hybrid
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use checks
  use truefold
  implicit none
  real(real64), allocatable :: ones(:, :)
  real(real64) :: totals(16)
  real(real32) :: land(5)
  integer :: i, status
  character(200) :: message

  allocate (ones(3, 133334), source=1.0_real64)
  call from_regions()
  call check(near(tf_sum(ones), 400002.0_real64), 'outside a region')
  call from_regions()

  call check(abs(tf_logsumexp([-100., -101., -102.]) + 99.592394) < 1e-4, 'logsumexp')
  call check(near(tf_norm2([(1e200_real64, i=1, 4)]), 2e200_real64), 'norm2')
  land = [1., 1e36, 3., 0., 0.]
  i = int(z'7fa00000') ! A signalling NaN.
  land(4) = transfer(i, 1.)
  call check(abs(tf_variance(land, mask=[.true., .false., .true., .false., .false.]) - 1) <= 0, 'variance')
  call check(abs(tf_logsumexp(land, mask=[(i == 1, i=1, 5)]) - 1) <= 0, 'masked logsumexp')
  totals(1) = tf_sum(totals, dim=2, stat=status, errmsg=message)
  call check(index(message, 'truefold: tf_sum: dim is 2') == 1, message)
  print '(a)', 'passed'

contains

  subroutine from_regions()
    integer :: turn

    totals = 0
    !$omp parallel do
    do turn = 1, size(totals)
      totals(turn) = tf_sum(ones) + sum(tf_exact_sum(ones, dim=2))
    end do
    call check(all(near(totals, 800004.0_real64)), 'in a loop')
    !$omp parallel
    !$omp masked
    call check(near(tf_sum(ones), 400002.0_real64), 'on the master')
    !$omp end masked
    !$omp end parallel
  end subroutine

end program
