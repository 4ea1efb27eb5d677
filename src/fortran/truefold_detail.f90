! What all of the module truefold's procedures share. Programs do not use this module themselves.
! Every procedure is recursive, so that several threads may be in it at once.
module truefold_detail
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64
  implicit none
  private
  public :: tf_block, reduce, report, shape_without, subscripts_of, initialize, finalize
  public :: is_set, is_on_device

  !> Where a rank's array lies in the whole one: the subscripts there of its first element, counted
  !> from 1, and the whole array's shape.
  type :: tf_block
    integer(int64), allocatable :: first(:), shape(:)
  end type

  interface
    integer(c_int) function reduce_descriptors(name, op, array, result, is_function, &
        on_device, dim, mask, ddof, comm, first, shape, stream, weights, factors, fill_value, &
        skips_nan, x, x_edges, y, y_edges, z, z_edges) &
        bind(c, name='truefold_detail_reduce_descriptors')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: op
      type(*), intent(in) :: array(..)
      type(*), intent(inout) :: result(..)
      logical(c_bool), value :: is_function, on_device, skips_nan
      type(*), intent(in), optional :: dim(..), mask(..), first(..), shape(..)
      type(*), intent(in), optional :: weights(..), factors(..), fill_value(..)
      type(*), intent(in), optional :: x(..), x_edges(..), y(..), y_edges(..), z(..), z_edges(..)
      integer(c_int), intent(in), optional :: ddof, comm
      type(c_ptr), intent(in), optional :: stream
    end function

    integer(c_int) function initialize() bind(c, name='truefold_initialize')
      import
    end function

    integer(c_int) function finalize() bind(c, name='truefold_finalize')
      import
    end function

    type(c_ptr) function error_message() bind(c, name='truefold_error_message')
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  recursive subroutine reduce(name, op, array, result, is_function, dim, mask, ddof, comm, block, &
      device, stream, stat, errmsg, weights, factors, skip_nan, fill_value, x, x_edges, y, &
      y_edges, z, z_edges)
    character(*), intent(in) :: name
    integer, intent(in) :: op
    type(*), intent(in) :: array(..)
    type(*), intent(inout) :: result(..)
    logical, intent(in) :: is_function
    type(*), intent(in), optional :: dim(..), mask(..), weights(..), factors(..), fill_value(..)
    type(*), intent(in), optional :: x(..), x_edges(..), y(..), y_edges(..), z(..), z_edges(..)
    integer, intent(in), optional :: ddof, comm
    type(tf_block), intent(in), optional :: block
    logical, intent(in), optional :: device, skip_nan
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical(c_bool) :: as_function, on_device, skips_nan
    integer :: status

    on_device = is_on_device(device, stream)
    as_function = logical(is_function, c_bool)
    skips_nan = is_set(skip_nan)
    if (present(block)) then
      status = reduce_descriptors(name//c_null_char, op, array, result, as_function, on_device, &
        dim, mask, ddof, comm, or_none(block%first), or_none(block%shape), stream, weights, &
        factors, fill_value, skips_nan, x, x_edges, y, y_edges, z, z_edges)
    else
      status = reduce_descriptors(name//c_null_char, op, array, result, as_function, on_device, &
        dim, mask, ddof, comm, stream=stream, weights=weights, factors=factors, &
        fill_value=fill_value, skips_nan=skips_nan, x=x, x_edges=x_edges, y=y, y_edges=y_edges, &
        z=z, z_edges=z_edges)
    end if
    call report(status, stat, errmsg)
  end subroutine

  pure recursive logical(c_bool) function is_set(flag)
    logical, intent(in), optional :: flag

    is_set = .false.
    if (present(flag)) is_set = logical(flag, c_bool)
  end function

  pure recursive logical(c_bool) function is_on_device(device, stream)
    logical, intent(in), optional :: device
    type(c_ptr), intent(in), optional :: stream

    is_on_device = present(stream)
    if (present(device)) is_on_device = logical(device, c_bool)
  end function

  pure recursive function or_none(list) result(values)
    integer(int64), allocatable, intent(in) :: list(:)
    integer(int64), allocatable :: values(:)

    allocate (values(0))
    if (allocated(list)) values = list
  end function

  !> As in Fortran's own statements, an error that no `stat` takes stops the program.
  recursive subroutine report(status, stat, errmsg)
    integer, intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), pointer :: letters(:)
    character(:), allocatable :: message

    if (present(stat)) stat = status
    if (status == 0) return
    call c_f_pointer(error_message(), letters, [strlen(error_message())])
    message = transfer(letters, repeat(' ', size(letters)))
    if (.not. present(stat)) error stop message
    if (present(errmsg)) errmsg = message
  end subroutine

  !> With a block that cannot be right, that of the rank's own array.
  pure recursive function whole_shape(own, block) result(extents)
    integer(int64), intent(in) :: own(:)
    type(tf_block), intent(in), optional :: block
    integer(int64) :: extents(size(own))

    extents = own
    if (.not. present(block)) return
    if (size(or_none(block%shape)) == size(own)) extents = block%shape
  end function

  !> All zeros for a `dim` that is out of range, which the reduction then refuses.
  pure recursive function shape_without(dim, own, block) result(extents)
    integer, intent(in) :: dim
    integer(int64), intent(in) :: own(:)
    type(tf_block), intent(in), optional :: block
    integer(int64) :: extents(size(own) - 1), whole(size(own))

    whole = whole_shape(own, block)
    extents = 0
    if (dim >= 1 .and. dim <= size(own)) extents = [whole(:dim - 1), whole(dim + 1:)]
  end function

  !> Of the element at a position in array element order. All count from 1, and 0 stands for none.
  pure recursive function subscripts_of(position, own, block) result(subscripts)
    integer(int64), intent(in) :: position, own(:)
    type(tf_block), intent(in), optional :: block
    integer(int64) :: subscripts(size(own)), whole(size(own)), rest
    integer :: dim

    subscripts = 0
    if (position == 0) return
    whole = max(whole_shape(own, block), 1_int64)
    rest = position - 1
    do dim = 1, size(own) - 1
      subscripts(dim) = mod(rest, whole(dim)) + 1
      rest = rest/whole(dim)
    end do
    ! Without a block, other ranks' vectors continue this one.
    subscripts(size(own)) = rest + 1
  end function

end module
