! The types tf_accumulator and tf_running, which programs get from the module truefold.
module truefold_over_time
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use truefold_detail, only: report, is_set, is_on_device
  implicit none
  private
  public :: tf_accumulator, tf_running, tf_merge, operator(+), operator(-)

  type, bind(c) :: c_accumulator
    integer(c_int64_t) :: opaque(160) = 0
  end type

  !> An exact sum that grows over many calls. It starts as zero.
  type :: tf_accumulator
    private
    type(c_accumulator) :: total
  contains
    procedure :: add => accumulator_add, sum => accumulator_sum, mean => accumulator_mean
    procedure :: count => accumulator_count, save => accumulator_save, load => accumulator_load
  end type

  !> A state of one operator for each element of a field. A copy refers to the same states.
  type :: tf_running
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => running_create, destroy => running_destroy, add => running_add
    procedure :: results => running_results, merge => running_merge, reset => running_reset
    procedure :: save => running_save, load => running_load
  end type

  interface operator(+)
    module procedure plus, plus_number, number_plus
  end interface

  interface operator(-)
    module procedure minus, minus_number, number_minus, negated
  end interface

  !> Replaces each accumulator by the sum of all ranks', in one collective.
  interface tf_merge
    module procedure merge_one, merge_several
  end interface

  interface
    integer(c_int) function c_accumulate(total, array, mask, factors, fill_value, skips_nan, &
        on_device, stream) bind(c, name='truefold_detail_accumulate')
      import
      type(c_accumulator), intent(inout) :: total
      type(*), intent(in) :: array(..)
      type(*), intent(in), optional :: mask(..), factors(..), fill_value(..)
      logical(c_bool), value :: skips_nan, on_device
      type(c_ptr), intent(in), optional :: stream
    end function

    pure subroutine c_add_number(total, value) bind(c, name='truefold_accumulator_add_number')
      import
      type(c_accumulator), intent(inout) :: total
      real(c_double), value :: value
    end subroutine

    pure subroutine c_merge(total, other) bind(c, name='truefold_accumulator_merge')
      import
      type(c_accumulator), intent(inout) :: total
      type(c_accumulator), intent(in) :: other
    end subroutine

    pure subroutine c_subtract(total, other) bind(c, name='truefold_accumulator_subtract')
      import
      type(c_accumulator), intent(inout) :: total
      type(c_accumulator), intent(in) :: other
    end subroutine

    pure real(c_double) function c_sum(total) bind(c, name='truefold_accumulator_sum')
      import
      type(c_accumulator), intent(in) :: total
    end function

    pure real(c_double) function c_mean(total) bind(c, name='truefold_accumulator_mean')
      import
      type(c_accumulator), intent(in) :: total
    end function

    pure integer(c_int64_t) function c_count(total) bind(c, name='truefold_accumulator_count')
      import
      type(c_accumulator), intent(in) :: total
    end function

    integer(c_int) function c_save(total, bytes, size) bind(c, name='truefold_accumulator_save')
      import
      type(c_accumulator), intent(in) :: total
      type(c_ptr), intent(out) :: bytes
      integer(c_size_t), intent(out) :: size
    end function

    integer(c_int) function c_load(total, bytes, size) bind(c, name='truefold_accumulator_load')
      import
      type(c_accumulator), intent(inout) :: total
      integer(c_int8_t), intent(in) :: bytes(*)
      integer(c_size_t), value :: size
    end function

    integer(c_int) function c_merge_ranks(totals, count, comm) &
        bind(c, name='truefold_detail_merge_accumulators')
      import
      type(c_accumulator), intent(inout) :: totals(*)
      integer(c_int), value :: count, comm
    end function

    integer(c_int) function c_create(handle, op, field, ddof, on_device, stream) &
        bind(c, name='truefold_detail_create_running')
      import
      type(c_ptr), intent(inout) :: handle
      integer(c_int), value :: op
      type(*), intent(in) :: field(..)
      integer(c_int), intent(in), optional :: ddof
      logical(c_bool), value :: on_device
      type(c_ptr), intent(in), optional :: stream
    end function

    subroutine c_destroy(handle) bind(c, name='truefold_running_destroy')
      import
      type(c_ptr), value :: handle
    end subroutine

    integer(c_int) function c_add_step(handle, array, mask, weights, factors, fill_value, &
        skips_nan) bind(c, name='truefold_detail_add_to_running')
      import
      type(c_ptr), value :: handle
      type(*), intent(in) :: array(..)
      type(*), intent(in), optional :: mask(..), weights(..), factors(..), fill_value(..)
      logical(c_bool), value :: skips_nan
    end function

    integer(c_int) function c_results(handle, result, on_host) &
        bind(c, name='truefold_detail_running_results')
      import
      type(c_ptr), value :: handle
      type(*), intent(inout) :: result(..)
      logical(c_bool), value :: on_host
    end function

    integer(c_int) function c_merge_steps(handle, later) bind(c, name='truefold_running_merge')
      import
      type(c_ptr), value :: handle, later
    end function

    integer(c_int) function c_reset(handle) bind(c, name='truefold_running_reset')
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_save_states(handle, bytes, size) bind(c, name='truefold_running_save')
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(out) :: bytes
      integer(c_size_t), intent(out) :: size
    end function

    integer(c_int) function c_load_states(handle, bytes, size, first) &
        bind(c, name='truefold_detail_load_running')
      import
      type(c_ptr), value :: handle
      integer(c_int8_t), intent(in) :: bytes(*)
      integer(c_size_t), value :: size
      type(*), intent(in), optional :: first(..)
    end function

    subroutine c_free(pointer) bind(c, name='free')
      import
      type(c_ptr), value :: pointer
    end subroutine
  end interface

contains

  !> One number or an array, with the keywords of tf_exact_sum.
  recursive subroutine accumulator_add(self, array, mask, factors, skip_nan, fill_value, device, &
      stream, stat, errmsg)
    class(tf_accumulator), intent(inout) :: self
    type(*), intent(in) :: array(..)
    type(*), intent(in), optional :: mask(..), factors(..), fill_value(..)
    logical, intent(in), optional :: skip_nan, device
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_accumulate(self%total, array, mask, factors, fill_value, is_set(skip_nan), &
      is_on_device(device, stream), stream), stat, errmsg)
  end subroutine

  elemental real(real64) function accumulator_sum(self)
    class(tf_accumulator), intent(in) :: self

    accumulator_sum = c_sum(self%total)
  end function

  elemental real(real64) function accumulator_mean(self)
    class(tf_accumulator), intent(in) :: self

    accumulator_mean = c_mean(self%total)
  end function

  elemental integer(int64) function accumulator_count(self)
    class(tf_accumulator), intent(in) :: self

    accumulator_count = c_count(self%total)
  end function

  elemental type(tf_accumulator) function plus(a, b)
    type(tf_accumulator), intent(in) :: a, b

    plus = a
    call c_merge(plus%total, b%total)
  end function

  elemental type(tf_accumulator) function plus_number(a, number)
    type(tf_accumulator), intent(in) :: a
    real(real64), intent(in) :: number

    plus_number = a
    call c_add_number(plus_number%total, number)
  end function

  elemental type(tf_accumulator) function number_plus(number, a)
    real(real64), intent(in) :: number
    type(tf_accumulator), intent(in) :: a

    number_plus = a + number
  end function

  elemental type(tf_accumulator) function minus(a, b)
    type(tf_accumulator), intent(in) :: a, b

    minus = a
    call c_subtract(minus%total, b%total)
  end function

  elemental type(tf_accumulator) function minus_number(a, number)
    type(tf_accumulator), intent(in) :: a
    real(real64), intent(in) :: number

    minus_number = a - (tf_accumulator() + number)
  end function

  elemental type(tf_accumulator) function number_minus(number, a)
    real(real64), intent(in) :: number
    type(tf_accumulator), intent(in) :: a

    number_minus = -a + number
  end function

  elemental type(tf_accumulator) function negated(a)
    type(tf_accumulator), intent(in) :: a

    negated = tf_accumulator() - a
  end function

  recursive subroutine accumulator_save(self, bytes, stat, errmsg)
    class(tf_accumulator), intent(in) :: self
    integer(int8), allocatable, intent(inout) :: bytes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: pointer
    integer(c_size_t) :: length
    integer :: status

    status = c_save(self%total, pointer, length)
    if (status == 0) call take_bytes(pointer, length, bytes)
    call report(status, stat, errmsg)
  end subroutine

  recursive subroutine accumulator_load(self, bytes, stat, errmsg)
    class(tf_accumulator), intent(inout) :: self
    integer(int8), intent(in) :: bytes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_load(self%total, bytes, size(bytes, kind=c_size_t)), stat, errmsg)
  end subroutine

  recursive subroutine merge_one(accumulator, comm, stat, errmsg)
    type(tf_accumulator), intent(inout) :: accumulator
    integer, intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tf_accumulator) :: list(1)

    list = accumulator
    call merge_several(list, comm, stat, errmsg)
    accumulator = list(1)
  end subroutine

  recursive subroutine merge_several(accumulators, comm, stat, errmsg)
    type(tf_accumulator), intent(inout) :: accumulators(:)
    integer, intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_accumulator), allocatable :: totals(:)

    allocate (totals(size(accumulators)))
    totals(:) = accumulators%total
    call report(c_merge_ranks(totals, size(totals), comm), stat, errmsg)
    accumulators%total = totals
  end subroutine

  !> It takes the shape and the kind of `field`, and adds nothing.
  recursive subroutine running_create(self, op, field, ddof, device, stream, stat, errmsg)
    class(tf_running), intent(inout) :: self
    integer, intent(in) :: op
    type(*), intent(in) :: field(..)
    integer, intent(in), optional :: ddof
    logical, intent(in), optional :: device
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_create(self%handle, op, field, ddof, is_on_device(device, stream), stream), &
      stat, errmsg)
  end subroutine

  recursive subroutine running_destroy(self)
    class(tf_running), intent(inout) :: self

    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  recursive subroutine running_add(self, array, mask, weights, factors, skip_nan, fill_value, &
      stat, errmsg)
    class(tf_running), intent(in) :: self
    type(*), intent(in) :: array(..)
    type(*), intent(in), optional :: mask(..), weights(..), factors(..), fill_value(..)
    logical, intent(in), optional :: skip_nan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_add_step(self%handle, array, mask, weights, factors, fill_value, &
      is_set(skip_nan)), stat, errmsg)
  end subroutine

  !> `result` lies in the field's memory, unless it is on the `host`.
  recursive subroutine running_results(self, result, host, stat, errmsg)
    class(tf_running), intent(in) :: self
    type(*), intent(inout) :: result(..)
    logical, intent(in), optional :: host
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_results(self%handle, result, is_set(host)), stat, errmsg)
  end subroutine

  recursive subroutine running_merge(self, later, stat, errmsg)
    class(tf_running), intent(in) :: self
    type(tf_running), intent(in) :: later
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_merge_steps(self%handle, later%handle), stat, errmsg)
  end subroutine

  recursive subroutine running_reset(self, stat, errmsg)
    class(tf_running), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_reset(self%handle), stat, errmsg)
  end subroutine

  recursive subroutine running_save(self, bytes, stat, errmsg)
    class(tf_running), intent(in) :: self
    integer(int8), allocatable, intent(inout) :: bytes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: pointer
    integer(c_size_t) :: length
    integer :: status

    status = c_save_states(self%handle, pointer, length)
    if (status == 0) call take_bytes(pointer, length, bytes)
    call report(status, stat, errmsg)
  end subroutine

  !> With `first`, the bytes are those of a block whose first element has these subscripts here.
  recursive subroutine running_load(self, bytes, first, stat, errmsg)
    class(tf_running), intent(in) :: self
    integer(int8), intent(in) :: bytes(:)
    type(*), intent(in), optional :: first(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_load_states(self%handle, bytes, size(bytes, kind=c_size_t), first), stat, errmsg)
  end subroutine

  recursive subroutine take_bytes(pointer, length, bytes)
    type(c_ptr), intent(in) :: pointer
    integer(c_size_t), intent(in) :: length
    integer(int8), allocatable, intent(inout) :: bytes(:)
    integer(int8), pointer :: given(:)

    call c_f_pointer(pointer, given, [length])
    bytes = given
    call c_free(pointer)
  end subroutine

end module
