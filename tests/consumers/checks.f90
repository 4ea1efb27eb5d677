module checks
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
  private
  public :: check, near, fill

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop 'wrong: '//what
  end subroutine

  elemental logical function near(found, expected)
    real(real64), intent(in) :: found, expected

    near = abs(found - expected) <= 1e-12_real64*abs(expected)
  end function

  !> Whole numbers from -50 to 50, so that sums are exact and extremes tie.
  subroutine fill(values)
    real(real64), intent(out) :: values(:, :, :)
    integer :: i

    values = reshape([(mod(i*37 + mod(i*i, 13), 101) - 50, i=1, size(values))], shape(values))
  end subroutine

end module
