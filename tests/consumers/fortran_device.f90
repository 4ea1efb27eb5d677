! Sections of arrays that lie on the device.
program fortran_device
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checks
  use truefold
  implicit none
  interface
    integer(c_int) function cuda_malloc(address, bytes) bind(c, name='cudaMalloc')
      import
      type(c_ptr), intent(out) :: address
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function cuda_memcpy(to, from, bytes, kind) bind(c, name='cudaMemcpy')
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: kind
    end function
  end interface
  integer, parameter :: nx = 67, ny = 12, nz = 9, any_direction = 4
  real(real64), target :: a(nx, ny, nz)
  logical, target :: m(nx, ny, nz)
  integer(int64), target :: found(nx, ny)
  real(real64), pointer :: t(:, :, :)
  logical, pointer :: wet(:, :, :)
  integer(int64), pointer :: levels(:, :)
  real(real64) :: total
  type(c_ptr) :: stream = c_null_ptr

  call fill(a)
  m = a > 20
  found = -7
  call c_f_pointer(upload(c_loc(a), 8*size(a)), t, shape(a))
  call c_f_pointer(upload(c_loc(m), 4*size(m)), wet, shape(m))
  call c_f_pointer(upload(c_loc(found), 8*size(found)), levels, shape(found))

  include 'fortran_on_device.inc'
  call check(near(total, sum(a)), 'sum')
  call check(cuda_memcpy(c_loc(found), c_loc(levels), 8*size(found, kind=c_size_t), &
    any_direction) == 0, 'copy')
  call check(all(found == maxloc(a, dim=3, mask=m)), 'maxloc into the device')
  call check(all(tf_maxloc(t(2::3, :, :), device=.true.) == maxloc(a(2::3, :, :))), 'maxloc')
  call check(all(near(tf_norm2(t(:, 2:, :), 2, device=.true.), norm2(a(:, 2:, :), 2))), 'norm2')
  call check(all(tf_any(wet, 3, device=.true.) .eqv. any(m, 3)), 'any')
  print '(a)', 'passed'

contains

  type(c_ptr) function upload(from, bytes) result(copy)
    type(c_ptr), intent(in) :: from
    integer, intent(in) :: bytes

    if (cuda_malloc(copy, int(bytes, c_size_t)) /= 0) error stop 'no usable GPU'
    call check(cuda_memcpy(copy, from, int(bytes, c_size_t), any_direction) == 0, 'upload')
  end function

end program
