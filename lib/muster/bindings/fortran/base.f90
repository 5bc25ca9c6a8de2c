! Handles, errors, and the forms that numbers and text take on their way to C.
module muster_base
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
    use muster_c_api
    implicit none

    enum, bind(c)
        enumerator :: muster_ok, muster_error_usage, muster_error_io, muster_error_closed_pipe, &
                      muster_error_wrong_format, muster_error_too_new, muster_error_truncated, muster_error_damaged, &
                      muster_error_conflict, muster_error_limit, muster_error_memory, muster_error_other
    end enum

    ! A type is a kind times this, plus a size in bytes.
    integer, parameter :: per_kind = 2**25
    integer, parameter :: logical_kind = 0, integer_kind = 1, real_kind = 3, complex_kind = 4, string_kind = 9
    integer, parameter :: muster_logical = 1, muster_string = string_kind * per_kind, &
                          muster_int8 = per_kind + 1, muster_int16 = per_kind + 2, &
                          muster_int32 = per_kind + 4, muster_int64 = per_kind + 8, &
                          muster_real32 = real_kind * per_kind + 4, muster_real64 = real_kind * per_kind + 8, &
                          muster_complex_real32 = complex_kind * per_kind + 8, &
                          muster_complex_real64 = complex_kind * per_kind + 16

    character(*), parameter :: not_integers = 'muster: steps, sizes and lists of them must be int32 or int64'

    type :: muster_writer
        type(c_ptr) :: handle = c_null_ptr
    end type

    type :: muster_reader
        type(c_ptr) :: handle = c_null_ptr
    end type

contains

    ! Reports what a C function returned.
    subroutine check(status, stat, errmsg)
        integer(c_int), intent(in) :: status
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        if (status /= muster_ok) then
            call fail(status, text_at(c_message()), stat, errmsg)
        else if (present(stat)) then
            stat = muster_ok
        end if
    end subroutine

    logical function failed(status, stat, errmsg)
        integer(c_int), intent(in) :: status
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(status, stat, errmsg)
        failed = status /= muster_ok
    end function

    subroutine fail(status, message, stat, errmsg)
        integer(c_int), intent(in) :: status
        character(*), intent(in) :: message
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        character(:), allocatable :: last_words
        if (present(errmsg)) errmsg = message
        if (present(stat)) then
            stat = status
        else
            last_words = 'muster: ' // message
            error stop last_words
        end if
    end subroutine

    function text_at(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character, pointer :: letters(:)
        interface
            integer(c_size_t) function strlen(string) bind(c)
                import
                type(c_ptr), value :: string
            end function
        end interface
        call c_f_pointer(address, letters, [strlen(address)])
        allocate (character(size(letters)) :: text)
        if (len(text) > 0) text = transfer(letters, text)
    end function

    ! Without trailing blanks, and with a NUL.
    function c_text(text)
        character(*), intent(in), optional :: text
        character(:), allocatable :: c_text
        c_text = c_null_char
        if (present(text)) c_text = trim(text) // c_null_char
    end function

    ! `addresses` point into `storage`.
    subroutine c_texts(texts, storage, addresses)
        character(*), intent(in) :: texts(:)
        character(len(texts) + 1), intent(out), target :: storage(:)
        type(c_ptr), intent(out) :: addresses(:)
        integer :: i
        do i = 1, size(texts)
            storage(i) = c_text(texts(i))
            addresses(i) = c_loc(storage(i))
        end do
    end subroutine

    integer(c_int) function flag(given)
        logical, intent(in), optional :: given
        flag = 0
        if (present(given)) flag = merge(1, 0, given)
    end function

    integer function given_or(given, otherwise)
        integer, intent(in), optional :: given
        integer, intent(in) :: otherwise
        given_or = otherwise
        if (present(given)) given_or = given
    end function

    ! Anything but an integer is a mistake in the program's text, so no `stat` applies.
    integer(int64) function wide(number)
        class(*), intent(in) :: number
        select type (number)
        type is (integer(int32))
            wide = number
        type is (integer(int64))
            wide = number
        class default
            error stop not_integers
        end select
    end function

    ! As `wide` of each, with the slowest axis first. Not class(*), to which gfortran 12 gives the wrong elements of
    ! a section such as `boxes%first`.
    function c_list(list)
        type(*), intent(in) :: list(..)
        integer(int64), allocatable :: c_list(:)
        interface
            integer(c_int) function widen(list, numbers) bind(c, name='muster_fortran_widen')
                import
                type(*), intent(in) :: list(..)
                integer(c_int64_t), intent(out) :: numbers(*)
            end function
        end interface
        allocate (c_list(size(list)))
        if (widen(list, c_list) == 0) error stop not_integers
        c_list = reversed(c_list)
    end function

    pure function reversed(list)
        integer(int64), intent(in) :: list(:)
        integer(int64) :: reversed(size(list))
        reversed = list(size(list):1:-1)
    end function

end module
