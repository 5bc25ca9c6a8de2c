! Arrays and attributes of any type, as bytes. `typed.inc` gives these routines their types.
module muster_elements
    use muster_base
    implicit none

    ! A Fortran array, or a section of one.
    type :: cells
        type(c_ptr) :: address = c_null_ptr
        integer :: kind, width
        integer(int64), allocatable :: shape(:)
        ! In bytes.
        integer(int64) :: strides(15) = 0
    end type

    ! Values as C has them. Only logicals and text differ from Fortran's, and need `copy`. `plain` points to
    ! Fortran's without gaps, which for a section are in `packed`.
    type :: c_cells
        type(c_ptr) :: address, plain
        integer(c_int32_t) :: type
        integer(c_size_t) :: size
        integer(int8), allocatable :: copy(:, :), packed(:)
    end type

    type :: muster_attribute
        character(:), allocatable :: name
        integer(c_int32_t) :: type = 0
        integer(c_size_t) :: count = 0
        logical :: is_list = .false.
        integer(int8), allocatable :: bytes(:)
    end type

    integer(int8), parameter, private :: blank = 32

    interface
        type(c_ptr) function locate(array, strides) bind(c, name='muster_fortran_strides')
            import
            type(*), target :: array(..)
            integer(c_int64_t), intent(inout) :: strides(*)
        end function
        type(c_ptr) function c_pack(rank, shape, strides, width, section, dense, back) &
                bind(c, name='muster_fortran_pack')
            import
            integer(c_int), value :: rank, width, back
            integer(c_int64_t), intent(in) :: shape(*), strides(*)
            type(c_ptr), value :: section, dense
        end function
    end interface

contains

    subroutine make_room(values, c)
        type(cells), intent(in) :: values
        type(c_cells), intent(out), target :: c
        integer :: width
        integer(int64) :: count
        count = product(max(values%shape, 0_int64))
        width = values%width
        if (values%kind == logical_kind) width = 1
        if (values%kind == string_kind) width = width + 1
        c%type = values%kind * per_kind + min(width, per_kind - 1)
        c%size = count * width
        c%plain = values%address
        if (c_associated(values%address) .and. has_gaps(values)) then
            allocate (c%packed(count * values%width))
            c%plain = c_loc(c%packed)
        end if
        c%address = c%plain
        if (count == 0 .or. all(values%kind /= [logical_kind, string_kind])) return
        allocate (c%copy(width, count), source=0_int8)
        c%address = c_loc(c%copy)
    end subroutine

    pure logical function has_gaps(values)
        type(cells), intent(in) :: values
        integer :: i
        has_gaps = any([(values%shape(i) > 1 .and. values%strides(i) /= values%width * product(values%shape(:i - 1)), &
                         i=1, size(values%shape))])
    end function

    subroutine move_section(values, c, back)
        type(cells), intent(in) :: values
        type(c_cells), intent(inout), target :: c
        logical, intent(in) :: back
        type(c_ptr) :: ignored
        if (.not. allocated(c%packed)) return
        ignored = c_pack(size(values%shape), values%shape, values%strides, values%width, values%address, c%plain, &
                         flag(back))
    end subroutine

    subroutine to_c(values, c)
        type(cells), intent(in) :: values
        type(c_cells), intent(out), target :: c
        logical, pointer :: truths(:)
        integer(int8), pointer :: letters(:, :)
        integer(int64) :: i
        integer :: last
        call make_room(values, c)
        call move_section(values, c, back=.false.)
        if (.not. allocated(c%copy) .or. values%width == 0) return
        if (values%kind == logical_kind) then
            call c_f_pointer(c%plain, truths, [c%size])
            c%copy(1, :) = merge(1_int8, 0_int8, truths)
            return
        end if
        call c_f_pointer(c%plain, letters, [int(values%width, int64), size(c%copy, 2, int64)])
        do i = 1, size(c%copy, 2, int64)
            last = findloc(letters(:, i) /= blank, .true., 1, back=.true.)
            c%copy(:last, i) = letters(:last, i)
        end do
    end subroutine

    subroutine from_c(c, values)
        type(c_cells), intent(inout), target :: c
        type(cells), intent(in) :: values
        logical, pointer :: truths(:)
        integer(int8), pointer :: letters(:, :)
        if (c%size == 0 .or. values%width == 0) return
        if (values%kind == logical_kind) then
            call c_f_pointer(c%plain, truths, [c%size])
            truths = c%copy(1, :) /= 0
        else if (values%kind == string_kind) then
            call c_f_pointer(c%plain, letters, [int(values%width, int64), size(c%copy, 2, int64)])
            letters = merge(blank, c%copy(:values%width, :), c%copy(:values%width, :) == 0)
        end if
        call move_section(values, c, back=.true.)
    end subroutine

    function attribute_of(name, values) result(attribute)
        character(*), intent(in) :: name
        type(cells), intent(in) :: values
        type(muster_attribute) :: attribute
        type(c_cells), target :: c
        integer(int8), pointer :: bytes(:)
        call to_c(values, c)
        attribute%name = c_text(name)
        attribute%type = c%type
        attribute%count = product(values%shape)
        attribute%is_list = size(values%shape) > 0
        ! A spare byte, so that even an empty list has an address.
        allocate (attribute%bytes(c%size + 1), source=0_int8)
        if (c%size == 0) return
        call c_f_pointer(c%address, bytes, [c%size])
        attribute%bytes(:c%size) = bytes
    end function

    ! `views` point into `attributes`, and `first` and `count` describe them.
    subroutine view_attributes(attributes, views, first, count)
        type(muster_attribute), intent(in), target, optional :: attributes(:)
        type(c_attribute_t), allocatable, target, intent(out) :: views(:)
        type(c_ptr), intent(out) :: first
        integer(c_size_t), intent(out) :: count
        integer :: i
        first = c_null_ptr
        count = 0
        if (present(attributes)) count = size(attributes)
        if (count == 0) return
        allocate (views(count), source=c_attribute_t(c_null_ptr, 0, c_null_ptr, 0, 0))
        do i = 1, size(attributes)
            if (.not. allocated(attributes(i)%bytes)) cycle
            views(i) = c_attribute_t(c_loc(attributes(i)%name), attributes(i)%type, c_loc(attributes(i)%bytes), &
                                     attributes(i)%count, flag(attributes(i)%is_list))
        end do
        first = c_loc(views)
    end subroutine

    subroutine put_cells(writer, name, values, start, ghost, stat, errmsg)
        type(muster_writer), intent(in) :: writer
        character(*), intent(in) :: name
        type(cells), intent(in) :: values
        type(*), intent(in), optional :: start(..), ghost(..)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer(int64), dimension(size(values%shape)) :: origin, margin
        type(c_cells), target :: c
        if (bad_list(name, 'start', start, 1, origin, stat, errmsg)) return
        if (bad_list(name, 'ghost', ghost, 0, margin, stat, errmsg)) return
        call to_c(values, c)
        call check(c_put(writer%handle, c_text(name), size(origin), origin, reversed(values%shape) - 2 * margin, &
                         margin, c%type, c%address, c%size), stat, errmsg)
    end subroutine

    subroutine read_cells(reader, name, values, start, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        character(*), intent(in) :: name
        type(cells), intent(in) :: values
        type(*), intent(in), optional :: start(..)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer(int64) :: origin(size(values%shape))
        type(c_variable_t) :: variable
        type(c_cells), target :: c
        if (bad_list(name, 'start', start, 1, origin, stat, errmsg)) return
        if (.not. present(start)) then
            if (failed(c_inquire(reader%handle, c_text(name), variable), stat, errmsg)) return
            if (c_associated(variable%shape)) then
                if (bad_shape(name, shape_of(variable), values%shape, stat, errmsg)) return
            end if
        end if
        call make_room(values, c)
        if (failed(c_read(reader%handle, c_text(name), size(origin), origin, reversed(values%shape), c%type, &
                          c%address, c%size), stat, errmsg)) return
        call from_c(c, values)
    end subroutine

    subroutine read_block_cells(reader, name, index, values, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        character(*), intent(in) :: name
        integer, intent(in) :: index
        type(cells), intent(in) :: values
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_block_t) :: found
        type(c_cells), target :: c
        if (failed(c_inquire_block(reader%handle, c_text(name), index - 1_c_size_t, found), stat, errmsg)) return
        if (bad_shape(name, reversed(found%shape(:found%axes)), values%shape, stat, errmsg)) return
        call make_room(values, c)
        if (failed(c_read_block(reader%handle, c_text(name), index - 1_c_size_t, c%type, c%address, c%size), &
                   stat, errmsg)) return
        call from_c(c, values)
    end subroutine

    subroutine read_attribute_cells(reader, name, values, variable, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        character(*), intent(in) :: name
        type(cells), intent(in) :: values
        character(*), intent(in), optional :: variable
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        character(:), allocatable, target :: owner
        type(c_cells), target :: c
        integer(c_size_t) :: count
        owner = c_text(variable)
        count = 0
        call make_room(values, c)
        if (failed(c_read_attribute(reader%handle, merge(c_loc(owner), c_null_ptr, present(variable)), c_text(name), &
                                    c%type, c%address, c%size, count), stat, errmsg)) return
        if (bad_shape(name, [int(count, int64)], [product(values%shape)], stat, errmsg)) return
        call from_c(c, values)
    end subroutine

    ! In Fortran's order. Zeros if it has none.
    function shape_of(variable) result(lengths)
        type(c_variable_t), intent(in) :: variable
        integer(int64) :: lengths(variable%axes)
        integer(int64), pointer :: c_shape(:)
        lengths = 0
        if (.not. c_associated(variable%shape)) return
        call c_f_pointer(variable%shape, c_shape, [variable%axes])
        lengths = reversed(c_shape)
    end function

    ! Sets `list` to what is given, reversed and less `base`; or to zeros.
    logical function bad_list(name, what, given, base, list, stat, errmsg)
        character(*), intent(in) :: name, what
        type(*), intent(in), optional :: given(..)
        integer, intent(in) :: base
        integer(int64), intent(out) :: list(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        list = 0
        bad_list = .false.
        if (.not. present(given)) return
        bad_list = size(given) /= size(list)
        if (bad_list) then
            call fail(muster_error_usage, "'" // trim(name) // "': " // what // &
                      ' needs one number for each dimension of the values', stat, errmsg)
        else
            list = c_list(given) - base
        end if
    end function

    logical function bad_shape(name, actual, given, stat, errmsg)
        character(*), intent(in) :: name
        integer(int64), intent(in) :: actual(:), given(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        character(400) :: has, wanted
        bad_shape = size(actual) /= size(given)
        if (.not. bad_shape) bad_shape = any(actual /= given)
        if (.not. bad_shape) return
        write (has, '(*(i0, :, ","))') actual
        write (wanted, '(*(i0, :, ","))') given
        call fail(muster_error_usage, "'" // trim(name) // "' has the shape (" // trim(has) // &
                  '), and the array for it (' // trim(wanted) // ')', stat, errmsg)
    end function

end module
