! Writing dumps.
module muster_dumps
    use muster_elements
    use muster_typed
    implicit none

    integer, parameter :: muster_raw = -1

contains

    subroutine muster_open_writer(writer, path, rank, writers, attributes, level, threads, overwrite, stat, errmsg)
        type(muster_writer), intent(out) :: writer
        character(*), intent(in) :: path
        integer, intent(in), optional :: rank, writers, level, threads
        type(muster_attribute), intent(in), target, optional :: attributes(:)
        logical, intent(in), optional :: overwrite
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_writer_options_t) :: options
        type(c_attribute_t), allocatable, target :: views(:)
        options = c_writer_options_t(rank=given_or(rank, 0), writers=given_or(writers, 0), level=given_or(level, 0), &
                                     threads=given_or(threads, 0), overwrite=flag(overwrite))
        call view_attributes(attributes, views, options%attributes, options%attribute_count)
        call check(c_writer_open(writer%handle, c_text(path), options), stat, errmsg)
    end subroutine

    subroutine muster_define(writer, name, type, shape, axis_names, fill, attributes, constant, local, stat, errmsg)
        type(muster_writer), intent(in) :: writer
        character(*), intent(in) :: name
        integer, intent(in) :: type
        type(*), intent(in), optional :: shape(..)
        class(*), intent(in), optional :: fill
        character(*), intent(in), optional :: axis_names(:)
        type(muster_attribute), intent(in), target, optional :: attributes(:)
        logical, intent(in), optional :: constant, local
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_variable_t) :: variable
        character(:), allocatable, target :: c_name
        integer(int64), allocatable, target :: c_shape(:)
        type(muster_attribute), target :: c_fill
        type(c_attribute_t), allocatable, target :: views(:)
        c_name = c_text(name)
        variable = c_variable_t(name=c_loc(c_name), type=type, constant=flag(constant), local=flag(local))
        if (present(shape)) variable%axes = size(shape)
        if (variable%axes > 0) then
            c_shape = c_list(shape)
            variable%shape = c_loc(c_shape)
        end if
        if (present(fill)) then
            c_fill = element_of(fill)
            if (c_fill%type /= type) then
                call fail(muster_error_usage, "the fill value of '" // trim(name) // "' is not a number or logical &
                          &of its type", stat, errmsg)
                return
            end if
            variable%fill = c_loc(c_fill%bytes)
        end if
        call view_attributes(attributes, views, variable%attributes, variable%attribute_count)
        if (.not. present(axis_names)) then
            call check(c_define(writer%handle, variable), stat, errmsg)
        else if (size(axis_names) /= variable%axes) then
            call fail(muster_error_usage, "'" // trim(name) // "' needs one name for each axis", stat, errmsg)
        else
            call check(define_with_axes(writer, variable, axis_names), stat, errmsg)
        end if
    end subroutine

    integer(c_int) function define_with_axes(writer, variable, names)
        type(muster_writer), intent(in) :: writer
        type(c_variable_t), value :: variable
        character(*), intent(in) :: names(:)
        character(len(names) + 1), target :: storage(size(names))
        type(c_ptr), target :: addresses(size(names) + 1)
        call c_texts(names, storage, addresses(size(names):1:-1))
        variable%axis_names = c_loc(addresses)
        define_with_axes = c_define(writer%handle, variable)
    end function

    function element_of(value) result(element)
        class(*), intent(in) :: value
        type(muster_attribute) :: element
        element%type = -1
        select type (value)
        type is (integer(int8))
            element = muster_attribute('', value)
        type is (integer(int16))
            element = muster_attribute('', value)
        type is (integer(int32))
            element = muster_attribute('', value)
        type is (integer(int64))
            element = muster_attribute('', value)
        type is (real(real32))
            element = muster_attribute('', value)
        type is (real(real64))
            element = muster_attribute('', value)
        type is (complex(real32))
            element = muster_attribute('', value)
        type is (complex(real64))
            element = muster_attribute('', value)
        type is (logical)
            element = muster_attribute('', value)
        end select
    end function

    subroutine muster_set_tolerance(writer, name, tolerance, stat, errmsg)
        type(muster_writer), intent(in) :: writer
        character(*), intent(in) :: name
        class(*), intent(in) :: tolerance
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        select type (tolerance)
        type is (real(real32))
            call check(c_set_tolerance(writer%handle, c_text(name), real(tolerance, c_double)), stat, errmsg)
        type is (real(real64))
            call check(c_set_tolerance(writer%handle, c_text(name), tolerance), stat, errmsg)
        class default
            call fail(muster_error_usage, "the tolerance of '" // trim(name) // "' is not a real", stat, errmsg)
        end select
    end subroutine

    subroutine muster_set_keepbits(writer, name, bits, stat, errmsg)
        type(muster_writer), intent(in) :: writer
        character(*), intent(in) :: name
        integer, intent(in) :: bits
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_set_keepbits(writer%handle, c_text(name), bits), stat, errmsg)
    end subroutine

    subroutine muster_reshape(writer, name, shape, stat, errmsg)
        type(muster_writer), intent(in) :: writer
        character(*), intent(in) :: name
        type(*), intent(in) :: shape(..)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_reshape(writer%handle, c_text(name), size(shape), c_list(shape)), stat, errmsg)
    end subroutine

    subroutine muster_begin_step(writer, step, stat, errmsg)
        type(muster_writer), intent(in) :: writer
        class(*), intent(in) :: step
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_begin_step(writer%handle, wide(step)), stat, errmsg)
    end subroutine

    subroutine muster_end_step(writer, stat, errmsg)
        type(muster_writer), intent(in) :: writer
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_end_step(writer%handle), stat, errmsg)
    end subroutine

    subroutine muster_close_writer(writer, stat, errmsg)
        type(muster_writer), intent(inout) :: writer
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_writer_close(writer%handle), stat, errmsg)
    end subroutine

    subroutine muster_abandon(writer, stat, errmsg)
        type(muster_writer), intent(inout) :: writer
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_writer_abandon(writer%handle), stat, errmsg)
    end subroutine

end module
