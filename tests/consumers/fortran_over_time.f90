! Accumulators and running reductions, against the intrinsics over all the steps.
program fortran_over_time
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use checks
  use truefold
  implicit none
  integer, parameter :: nx = 67, ny = 12, steps = 9
  real(real64) :: t(nx, ny, steps), mean(nx, ny), mass(nx, ny), area(1, ny), drift, part(nx, 2)
  logical :: wet(nx, ny)
  integer(int64) :: places(nx, ny)
  integer(int8), allocatable :: bytes(:)
  type(tf_accumulator) :: before, now, change, totals(2)
  type(tf_running) :: monthly, peaks, later
  integer :: step, status
  character(200) :: message

  call fill(t)
  wet = t(:, :, 1) > -40
  area = 2
  mass = 0
  mass(1, 1) = 6.5e20_real64
  call before%add(1.3e21_real64)
  mass(2, 2) = 500
  wet(:2, :2) = .true.
  include 'fortran_accumulator.inc'
  call check(abs(drift - 1000) <= 0, 'a drift')
  call change%load(bytes)
  change = -(change - 1.3e21_real64) + (2.5_real64 + before - before)
  call check(abs(change%sum() + 997.5) <= 0, 'operators on a loaded accumulator')
  totals = [before, now] - before
  call check(all(abs(totals%sum() - [0, 1000]) <= 0) .and. now%count() == count(wet), 'elemental')
  call now%load(bytes(2:), status, message)
  call check(index(message, 'not saved by truefold') > 0 .and. now%count() == count(wet), message)

  call peaks%create(tf_op_maxloc, mean)
  call later%create(tf_op_maxloc, mean)
  do step = 1, steps
    if (step <= 4) call peaks%add(t(:, :, step))
    if (step > 4) call later%add(t(:, :, step))
  end do
  call peaks%merge(later)
  call peaks%results(places)
  call check(all(places == maxloc(t, dim=3)), 'positions after a merge')

  include 'fortran_running.inc'
  call check(all(near(pack(mean, wet), pack(sum(t, 3), wet)/steps)), 'a running mean')
  call later%create(tf_op_mean, part)
  call later%load(bytes, first=[1, -2])
  call later%results(part)
  call check(all(near(pack(part, wet(:, 4:5)), pack(mean(:, 4:5), wet(:, 4:5)))), 'a part')
  call later%load(bytes, stat=status, errmsg=message)
  call check(index(message, 'have the shape (67, 12), not (67, 2)') > 0, message)
  call later%load(bytes, [1, 4], status, message)
  call check(index(message, 'start at (1, 4) lie wholly outside') > 0, message)
  call later%add(mean, stat=status, errmsg=message)
  call check(index(message, 'has shape (67, 12), but the running reduction has (67, 2)') > 0, message)
  call monthly%add(mean, stat=status, errmsg=message)
  call check(index(message, 'has not been created') > 0, message)
  call later%destroy()
  call peaks%destroy()
  print '(a)', 'passed'
end program
