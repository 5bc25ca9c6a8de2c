! Reading steps.
module muster_steps
    use muster_elements
    implicit none

    enum, bind(c)
        enumerator :: muster_ready = 1, muster_not_yet, muster_ended, muster_writer_lost
    end enum

    ! For the seconds of muster_wait.
    real, parameter :: muster_while_alive = -1

    type :: muster_name
        character(:), allocatable :: text
    end type

    type :: muster_attribute_info
        character(:), allocatable :: name
        integer :: type, count
    end type

    type :: muster_variable
        character(:), allocatable :: name
        integer :: type
        ! Zeros if it is local, or has no values in this step.
        integer(int64), allocatable :: shape(:)
        type(muster_name), allocatable :: axis_names(:)
        type(muster_attribute_info), allocatable :: attributes(:)
        logical :: constant, local, has_values
    end type

    type :: muster_block
        integer :: rank
        integer(int64), allocatable :: shape(:)
    end type

contains

    subroutine muster_open_reader(reader, paths, stat, errmsg)
        type(muster_reader), intent(out) :: reader
        character(*), intent(in) :: paths(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        character(len(paths) + 1), target :: storage(size(paths))
        type(c_ptr) :: addresses(size(paths))
        call c_texts(paths, storage, addresses)
        call check(c_reader_open(reader%handle, addresses, size(paths, kind=c_size_t)), stat, errmsg)
    end subroutine

    subroutine muster_wait(reader, seconds, answer, step, holdup, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        real, intent(in) :: seconds
        integer, intent(out) :: answer
        integer(int64), intent(out), optional :: step
        character(:), allocatable, intent(out), optional :: holdup
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_ptr) :: text
        answer = 0
        text = c_null_ptr
        if (present(holdup)) holdup = ''
        if (failed(c_wait(reader%handle, real(seconds, c_double), answer), stat, errmsg)) return
        if (answer == muster_ready .and. present(step)) call check(c_step(reader%handle, step), stat, errmsg)
        if (any(answer == [muster_not_yet, muster_writer_lost]) .and. present(holdup)) then
            if (failed(c_holdup(reader%handle, text), stat, errmsg)) return
            holdup = text_at(text)
        end if
    end subroutine

    subroutine muster_release(reader, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_release(reader%handle), stat, errmsg)
    end subroutine

    subroutine muster_close_reader(reader, stat, errmsg)
        type(muster_reader), intent(inout) :: reader
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_reader_close(reader%handle), stat, errmsg)
    end subroutine

    subroutine muster_variables(reader, names, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        type(muster_name), allocatable, intent(out) :: names(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer(c_size_t) :: count, i
        type(c_ptr) :: name
        count = 0
        name = c_null_ptr
        if (failed(c_variable_count(reader%handle, count), stat, errmsg)) return
        allocate (names(count))
        do i = 1, count
            if (failed(c_variable_name(reader%handle, i - 1, name), stat, errmsg)) return
            names(i)%text = text_at(name)
        end do
    end subroutine

    subroutine muster_inquire(reader, name, variable, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        character(*), intent(in) :: name
        type(muster_variable), intent(out) :: variable
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_variable_t) :: found
        type(c_ptr), pointer :: names(:)
        integer(c_int) :: has_values
        integer :: i
        has_values = 0
        if (failed(c_inquire(reader%handle, c_text(name), found), stat, errmsg)) return
        if (failed(c_has_values(reader%handle, c_text(name), has_values), stat, errmsg)) return
        variable%name = text_at(found%name)
        variable%type = found%type
        variable%shape = shape_of(found)
        variable%constant = found%constant /= 0
        variable%local = found%local /= 0
        variable%has_values = has_values /= 0
        call list_attributes(found%attributes, found%attribute_count, variable%attributes)
        allocate (variable%axis_names(merge(found%axes, 0, c_associated(found%axis_names))))
        if (size(variable%axis_names) == 0) return
        call c_f_pointer(found%axis_names, names, [found%axes])
        do i = 1, found%axes
            variable%axis_names(i)%text = text_at(names(found%axes + 1 - i))
        end do
    end subroutine

    subroutine muster_attributes(reader, attributes, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        type(muster_attribute_info), allocatable, intent(out) :: attributes(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_ptr) :: first
        integer(c_size_t) :: count
        first = c_null_ptr
        count = 0
        if (failed(c_attributes(reader%handle, first, count), stat, errmsg)) return
        call list_attributes(first, count, attributes)
    end subroutine

    subroutine list_attributes(first, count, attributes)
        type(c_ptr), intent(in) :: first
        integer(c_size_t), intent(in) :: count
        type(muster_attribute_info), allocatable, intent(out) :: attributes(:)
        type(c_attribute_t), pointer :: views(:)
        integer :: i
        allocate (attributes(count))
        if (count == 0) return
        call c_f_pointer(first, views, [count])
        do i = 1, size(views)
            attributes(i)%name = text_at(views(i)%name)
            attributes(i)%type = merge(muster_string, views(i)%type, views(i)%type / per_kind == string_kind)
            attributes(i)%count = int(views(i)%count)
        end do
    end subroutine

    subroutine muster_blocks(reader, name, blocks, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        character(*), intent(in) :: name
        type(muster_block), allocatable, intent(out) :: blocks(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_block_t) :: found
        integer(c_size_t) :: count, i
        count = 0
        if (failed(c_block_count(reader%handle, c_text(name), count), stat, errmsg)) return
        allocate (blocks(count))
        do i = 1, count
            if (failed(c_inquire_block(reader%handle, c_text(name), i - 1, found), stat, errmsg)) return
            blocks(i)%rank = int(found%rank)
            blocks(i)%shape = reversed(found%shape(:found%axes))
        end do
    end subroutine

end module
