! Times the module's functions beside the intrinsics that they replace, on a field with a land mask.
! Run it with OMP_NUM_THREADS=1, since the intrinsics have one thread. The build defines KIND.

! A compiler inlines an intrinsic only for a constant dim, so macros write each call out.
#define TIME(to, expression) do round = 1, rounds; call tick(); to = expression; call tock(); end do
#define WHOLE(theirs, ours) TIME(total(1), theirs); TIME(total(2), ours); call show(total(1:1), total(2:2))
#define ALONG(theirs, ours) TIME(a, theirs); TIME(b, ours); call show([a], [b])

program from_fortran
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use truefold
  implicit none
  integer, parameter :: nx = 540, ny = 458, nz = 50, rounds = 5
  real(KIND), allocatable :: t(:, :, :), a(:, :), b(:, :)
  real(KIND) :: total(2)
  logical, allocatable :: wet(:, :, :)
  integer(int64) :: start, ticks(2*rounds)
  integer :: i, j, k, round, timed = 0

  ! Of both signs, so that an intrinsic's sum of real32 stays near the true one.
  allocate (t(nx, ny, nz), wet(nx, ny, nz))
  call random_number(t)
  t = t - 0.5
  ! Land comes in patches, so that a branch on the mask is mostly guessed right.
  do concurrent(i=1:nx, j=1:ny, k=1:nz)
    wet(i, j, k) = sin(i/30.0) + cos(j/23.0) + 1 > k/50.0
  end do

  write (*, '(a)', advance='no') 'time over the intrinsic''s    all  dim=1  dim=2  dim=3'
  call row('sum')
  WHOLE(sum(t), tf_sum(t))
  ALONG(sum(t, 1), tf_sum(t, 1))
  ALONG(sum(t, 2), tf_sum(t, 2))
  ALONG(sum(t, 3), tf_sum(t, 3))
  call row('masked sum')
  WHOLE(sum(t, wet), tf_sum(t, wet))
  ALONG(sum(t, 1, wet), tf_sum(t, 1, wet))
  ALONG(sum(t, 2, wet), tf_sum(t, 2, wet))
  ALONG(sum(t, 3, wet), tf_sum(t, 3, wet))
  call row('mean')
  WHOLE(sum(t)/size(t), tf_mean(t))
  ALONG(sum(t, 1)/nx, tf_mean(t, 1))
  ALONG(sum(t, 2)/ny, tf_mean(t, 2))
  ALONG(sum(t, 3)/nz, tf_mean(t, 3))
  call row('masked mean')
  WHOLE(sum(t, wet)/count(wet), tf_mean(t, wet))
  ALONG(sum(t, 1, wet)/count(wet, 1), tf_mean(t, 1, wet))
  ALONG(sum(t, 2, wet)/count(wet, 2), tf_mean(t, 2, wet))
  ALONG(sum(t, 3, wet)/count(wet, 3), tf_mean(t, 3, wet))
  call row('maxval')
  WHOLE(maxval(t), tf_maxval(t))
  ALONG(maxval(t, 1), tf_maxval(t, 1))
  ALONG(maxval(t, 2), tf_maxval(t, 2))
  ALONG(maxval(t, 3), tf_maxval(t, 3))
  call row('masked minval')
  WHOLE(minval(t, wet), tf_minval(t, wet))
  ALONG(minval(t, 1, wet), tf_minval(t, 1, wet))
  ALONG(minval(t, 2, wet), tf_minval(t, 2, wet))
  ALONG(minval(t, 3, wet), tf_minval(t, 3, wet))
  write (*, '()')

contains

  subroutine tick()
    call system_clock(start)
  end subroutine

  subroutine tock()
    timed = timed + 1
    call system_clock(ticks(timed))
    ticks(timed) = ticks(timed) - start
  end subroutine

  subroutine row(name)
    character(*), intent(in) :: name

    write (*, '(/, a)', advance='no') name//repeat(' ', 25 - len(name))
  end subroutine

  !> The ratio of the least times. The two differ on purpose where all is masked out.
  subroutine show(theirs, ours)
    real(KIND), intent(in) :: theirs(:), ours(:)

    if (any(abs(theirs) < huge(theirs) .and. .not. abs(ours - theirs) <= 1e-3*(1 + abs(theirs)))) &
      error stop 'the results differ'
    write (*, '(f7.2)', advance='no') real(minval(ticks(rounds + 1:)))/real(minval(ticks(:rounds)))
    timed = 0
  end subroutine

end program
