! Reductions by label and by bin, against the intrinsics under each group's mask.
program fortran_labels
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checks
  use truefold
  implicit none
  integer, parameter :: nx = 67, ny = 12, nz = 9
  real(real64), parameter :: edges(4) = [-50, -10, 0, 50]
  real(real64) :: t(nx, ny, nz), latitude(1, ny), means(3), peaks(nz, 3), bands(nz, 2), joint(nz, 3, 2)
  integer(int64) :: counts(3), places(3)
  integer :: region(nx, ny), i, k, status
  logical :: inside(nx, ny, nz)
  character(200) :: message

  call fill(t)
  region = reshape([(mod(mod(i*i, 37), 5), i=1, nx*ny)], shape(region))
  latitude(1, :) = [(15*i - 97.5, i=1, ny)]
  include 'fortran_by_label.inc'
  call tf_reduce_by_label(tf_op_maxloc, t, int(region, int64), places)
  do i = 1, 3
    inside = spread(region, 3, nz) == i
    call check(near(means(i), sum(t, inside)/count(inside)), 'mean')
    call check(all(near(peaks(:, i), maxval(maxval(t, 1, inside), 1))), 'maxval')
    call check(places(i) == maxloc(pack(t, .true.), 1, pack(inside, .true.)), 'maxloc')
  end do
  call check(all(near(bands(:, 2), sum(sum(t(:, 7:, :), 1), 1)/(6*nx))), 'bands')
  call check(all(counts == [count(t < -10), count(t >= -10 .and. t < 0), count(t >= 0)]), 'histogram')

  call tf_reduce_by_bin(tf_op_sum, t, t, edges, joint, dim=[1, 2], y=latitude, y_edges=[-90., 0., 90.])
  do k = 1, nz
    call check(near(joint(k, 3, 1), sum(t(:, :6, k), t(:, :6, k) >= 0)), 'two dimensions of bins')
    call check(near(joint(k, 1, 2), sum(t(:, 7:, k), t(:, 7:, k) < -10)), 'the order of the bins')
  end do

  call tf_reduce_by_label(tf_op_sum, t, region, peaks, dim=[1, 3], stat=status, errmsg=message)
  call check(index(message, 'has shape (9, 3), but must have (12, 3)') > 0, message)
  call tf_reduce_by_label(tf_op_sum, t, region(2:, :), means, stat=status, errmsg=message)
  call check(index(message, 'the labels have shape (66, 12)') > 0, message)
  call tf_reduce_by_bin(tf_op_sum, t, t, edges, joint, y=t, stat=status, errmsg=message)
  call check(index(message, 'has no edges') > 0, message)
  print '(a)', 'passed'
end program
