! The functions against Fortran's own.
program fortran_intrinsics
  use, intrinsic :: iso_c_binding, only: c_bool
  use, intrinsic :: iso_fortran_env, only: int16, int64, real32, real64
  use assumed_size
  use checks
  use truefold
  implicit none
  real(real64) :: field(67, 12, 9)
  logical :: wet(67, 12, 9)

  call fill(field)
  wet = mod(nint(field), 3) /= 0
  wet(:, 5, :) = .false.
  call compare(field, wet)
  call compare(field(3:60:2, 2:, :8), wet(3:60:2, 2:, :8))
  call compare(field(67:1:-1, 12:1:-3, :), wet(:, :4, :))
  call compare(field(5:3, :, :), wet(5:3, :, :))
  call backward_section(field(:, :, 5:command_argument_count() + 3))
  call other_types()
  call other_operators()
  call model_options()
  call sections_are_not_copied()
  call errors()
  call tf_finalize()
  print '(a)', 'passed'

contains

  subroutine compare(a, m)
    real(real64), intent(in) :: a(:, :, :)
    logical, intent(in) :: m(:, :, :)
    integer :: d

    call check(near(tf_sum(a), sum(a)), 'sum')
    call check(near(tf_sum(a, mask=m), sum(a, mask=m)), 'masked sum')
    call check(near(tf_exact_sum(a, m), sum(a, m)), 'exact sum')
    call check(near(tf_norm2(a), norm2(a)), 'norm2')
    call check(all(tf_maxloc(a) == maxloc(a)), 'maxloc')
    call check(all(tf_minloc(a, mask=m) == minloc(a, mask=m)), 'masked minloc')
    call check(all(tf_maxloc(a, mask=.false.) == 0), 'maxloc of nothing')
    call check(tf_count(m) == count(m), 'count')
    do d = 1, 3
      call check(all(shape(tf_sum(a, d)) == shape(sum(a, d))), 'shape along dim')
      call check(all(near(tf_sum(a, dim=d), sum(a, dim=d))), 'sum along dim')
      call check(all(near(tf_sum(a, d, m), sum(merge(a, 0*a, m), d))), 'masked sum along dim')
      call check(all(near(tf_norm2(a, dim=d), norm2(a, dim=d))), 'norm2 along dim')
      call check(all(tf_maxloc(a, dim=d) == maxloc(a, dim=d)), 'maxloc along dim')
      call check(all(tf_count(m, dim=d) == count(m, dim=d)), 'count along dim')
      call check(all(tf_any(m, d) .eqv. any(m, d)), 'any along dim')
      call check(all(tf_all(m, d) .eqv. all(m, d)), 'all along dim')
      ! With a mask and no elements, gfortran 12 gives its own result a wrong shape.
      if (size(a) == 0) cycle
      call check(all(tf_maxloc(a, dim=d, mask=m) == maxloc(a, dim=d, mask=m)), 'masked maxloc')
    end do
  end subroutine

  !> gfortran gives it the extent -1.
  subroutine backward_section(a)
    real(real64), intent(in) :: a(:, :, :)

    call check(abs(tf_sum(a)) <= 0 .and. all(tf_maxloc(a) == 0), 'a backward section')
    call check(all(shape(tf_sum(a, 1)) == [12, 0]), 'a backward section along dim')
  end subroutine

  subroutine other_types()
    integer :: whole(67, 12, 9)
    complex(real64) :: z(67, 12)
    real(real32) :: seven(2, 3, 1, 2, 3, 2, 2)
    real(real64) :: levels(9)

    whole = nint(field)
    call check(tf_sum(whole) == sum(whole), 'integer sum')
    call check(tf_sum([huge(1), huge(1)]) == 2*int(huge(1), int64), 'sum beyond 32 bits')
    call check(tf_product([2, -3, 7]) == -42, 'product')
    call check(all(tf_maxval(whole, 2) == maxval(whole, 2)), 'maxval')
    call check(tf_minval(int(whole, int64), wet) == minval(whole, wet), 'minval')
    call check(tf_maxloc(whole(:, 1, 1), dim=1) == maxloc(whole(:, 1, 1), dim=1), 'rank 1')
    call check(all(tf_iparity(whole, 1) == iparity(whole, 1)), 'iparity')
    call check(tf_iall([12, 6]) == 4 .and. tf_iany([12, 6]) == 14, 'iall and iany')
    z = cmplx(field(:, :, 1), field(:, :, 2), real64)
    call check(all(abs(tf_sum(z(::2, :), 2) - sum(z(::2, :), 2)) <= 0), 'complex sum')
    call check(near(tf_norm2(z), norm2(field(:, :, 1:2))), 'complex norm2')
    seven = reshape(real(field, real32), shape(seven))
    call check(all(abs(tf_sum(seven, 5) - sum(seven, 5)) <= 0), 'rank 7')
    call tf_reduce(tf_op_sum, field, levels, dim=[1, 2], mask=logical(wet(:, :, 1), c_bool))
    call check(all(near(levels, sum(sum(field, 1, spread(wet(:, :, 1), 3, 9)), 1))), 'two dims')
  end subroutine

  subroutine other_operators()
    real(real64), parameter :: x(*) = [-4, 1, 0, 7]

    call check(near(tf_mean(x), 1.0_real64) .and. near(tf_exact_mean(x), 1.0_real64), 'mean')
    call check(near(tf_variance(x), 15.5_real64), 'variance')
    call check(near(tf_stddev(x, dim=1, ddof=2), sqrt(31.0_real64)), 'stddev')
    call check(near(tf_norm1(x), 12.0_real64) .and. near(tf_norminf(x), 7.0_real64), 'norms')
    call check(near(tf_logsumexp(x), log(sum(exp(x)))), 'logsumexp')
    call check(near(tf_exact_sum([1e99_real64, 1.0_real64, -1e99_real64]), 1.0_real64), 'exactness')
  end subroutine

  subroutine model_options()
    use, intrinsic :: ieee_arithmetic, only: ieee_value, ieee_quiet_nan
    real(real64) :: area(67, 12), dz(1, 1, 9), w(67, 12, 9), t(67, 12, 9), total, mean
    real(real64), allocatable :: by_column(:, :)
    integer :: k

    area = abs(field(:, :, 1)) + 1
    dz(1, 1, :) = [(k, k=1, 9)]
    w = spread(area, 3, 9)
    t = field
    include 'fortran_weights.inc'
    call check(near(mean, sum(field*w, wet)/sum(w, wet)), 'weights')
    call check(all(near(by_column, &
      sum(field*spread(spread(dz(1, 1, :), 1, 12), 1, 67), 3)/45)), 'weights along dim')
    call check(near(tf_sum(field, factors=field), sum(field**2)), 'dot product')
    call check(near(tf_maxval(field, factors=area), maxval(field*w)), 'greatest product')
    call check(all(near(tf_sum(field, 1, mask=merge(0.5_real64, 0.0_real64, wet)), &
      sum(field, 1, wet))), 'real mask')
    call check(near(tf_sum(field, wet(:, :, 1)), sum(field, spread(wet(:, :, 1), 3, 9))), &
      'mask of a lower rank')
    t = merge(field, 1e20_real64, wet)
    call check(near(tf_maxval(t, fill_value=1e20_real64), maxval(field, wet)), 'fill value')
    call check(tf_sum(nint(field), fill_value=7) == sum(nint(field), nint(field) /= 7), 'integer fill')
    t = merge(field, ieee_value(total, ieee_quiet_nan), wet)
    call check(near(tf_mean(t, skip_nan=.true.), sum(field, wet)/count(wet)), 'skip_nan')
    call tf_reduce(tf_op_sum, [2.0**30, 1.0, 5.0], total, mask=[1, 2, 0])
    call check(near(total, 2.0_real64**30 + 1), 'wider result')
  end subroutine

  !> Only a call that sees the section's own memory can find that the result lies in it.
  subroutine sections_are_not_copied()
    integer :: status
    character(200) :: message

    call tf_reduce(tf_op_sum, field(1:9:2, :, 1), field(3, :, 1), dim=1, stat=status, errmsg=message)
    call check(status == tf_invalid_argument .and. index(message, 'shares elements') > 0, 'overlap')
    call tf_reduce(tf_op_sum, field(1:9:2, :, 1), field(4, :, 1), dim=1)
    call check(all(near(field(4, :, 1), sum(field(1:9:2, :, 1), 1))), 'interleaved result')
  end subroutine

  subroutine refused(status, message, cause)
    integer, intent(in) :: status
    character(*), intent(in) :: message, cause

    call check(status == tf_invalid_argument .and. index(message, cause) > 0, trim(message))
  end subroutine

  subroutine errors()
    real(real64), allocatable :: sums(:, :)
    real(real64) :: total
    integer :: status
    character(200) :: message

    sums = tf_sum(field, dim=4, stat=status, errmsg=message)
    call refused(status, message, 'tf_sum: dim is 4, but the array has rank 3')
    total = tf_sum(field, mask=wet(:, :2, :), stat=status, errmsg=message)
    call refused(status, message, 'the mask has shape (67, 2, 9), but the array has (67, 12, 9)')
    total = tf_sum(field, mask=wet(:, :, 1:1), stat=status, errmsg=message)
    call refused(status, message, 'the mask has shape (67, 12, 1)')
    call tf_reduce(tf_op_sum, field, field(:, :2, 1), dim=3, stat=status, errmsg=message)
    call refused(status, message, 'the result has shape (67, 2), but must have (67, 12)')
    call tf_reduce(tf_op_sum, field, total, dim=[1, 1], stat=status, errmsg=message)
    call refused(status, message, 'dim 1 is repeated')
    call tf_reduce(tf_op_sum, [1_int16], total, stat=status, errmsg=message)
    call refused(status, message, 'the array must be logical, or integer')
    call tf_reduce(tf_op_maxloc, field, total, stat=status, errmsg=message)
    call refused(status, message, 'gives int64')
    total = tf_mean(field, weights=field(1, 1, :), stat=status, errmsg=message)
    call refused(status, message, 'the weights have shape (9), but the array has (67, 12, 9)')
    call tf_reduce(tf_op_sum, field, total, fill_value=1e20, stat=status, errmsg=message)
    call refused(status, message, 'fill_value must be one number of the array''s type and kind')
    call sum_of_assumed_size(field, status, message)
    call refused(status, message, 'assumed-size')
    total = tf_sum(field, stat=status)
    call check(status == tf_success, 'a call after errors')
  end subroutine

end program
