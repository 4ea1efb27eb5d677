! A misuse that the library must refuse. Newer compilers warn of it, so it is built without warnings.
module assumed_size
  use, intrinsic :: iso_fortran_env, only: real64
  use truefold
  implicit none

contains

  subroutine sum_of_assumed_size(a, status, message)
    real(real64), intent(in) :: a(67, *)
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    real(real64) :: total

    call tf_reduce(tf_op_sum, a, total, stat=status, errmsg=message)
  end subroutine

end module
