! Writing logs.
module muster_logs
    use muster_base
    implicit none

    integer, parameter :: muster_unknown = -1, muster_world = 1

    ! A log, as one of its threads sees it.
    type :: muster_log
        type(c_ptr) :: handle = c_null_ptr, thread = c_null_ptr
    end type

contains

    subroutine muster_open_log(log, path, rank, job_size, level, overwrite, stat, errmsg)
        type(muster_log), intent(out) :: log
        character(*), intent(in) :: path
        integer, intent(in), optional :: rank, job_size, level
        logical, intent(in), optional :: overwrite
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_log_options_t) :: options
        options = c_log_options_t(rank=given_or(rank, 0), job_size=given_or(job_size, 0), level=given_or(level, 0), &
                                  overwrite=flag(overwrite))
        if (failed(c_log_open(log%handle, c_text(path), options), stat, errmsg)) return
        call check(c_log_thread(log%handle, 0, c_null_char, log%thread), stat, errmsg)
    end subroutine

    subroutine muster_log_thread(log, number, thread, name, stat, errmsg)
        type(muster_log), intent(in) :: log
        integer, intent(in) :: number
        type(muster_log), intent(out) :: thread
        character(*), intent(in), optional :: name
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        thread%handle = log%handle
        call check(c_log_thread(log%handle, number, c_text(name), thread%thread), stat, errmsg)
    end subroutine

    subroutine muster_log_name(log, text, name, colour, category, stat, errmsg)
        type(muster_log), intent(in) :: log
        character(*), intent(in) :: text
        integer, intent(out) :: name
        character(*), intent(in), optional :: colour, category
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        name = -1
        call check(c_log_name(log%handle, c_text(text), c_text(colour), c_text(category), name), stat, errmsg)
    end subroutine

    subroutine muster_log_communicator(log, parent, members, communicator, name, stat, errmsg)
        type(muster_log), intent(in) :: log
        integer, intent(in) :: parent, members(:)
        integer, intent(out) :: communicator
        character(*), intent(in), optional :: name
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        communicator = -1
        call check(c_log_communicator(log%handle, parent, members, size(members, kind=c_size_t), c_text(name), &
                                      communicator), stat, errmsg)
    end subroutine

    subroutine muster_log_clock(log, time, offset, stat, errmsg)
        type(muster_log), intent(in) :: log
        integer(int64), intent(in) :: time, offset
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_log_clock(log%handle, time, offset), stat, errmsg)
    end subroutine

    subroutine muster_close_log(log, stat, errmsg)
        type(muster_log), intent(inout) :: log
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        log%thread = c_null_ptr
        call check(c_log_close(log%handle), stat, errmsg)
    end subroutine

    subroutine muster_enter(log, name, time, stat, errmsg)
        type(muster_log), intent(in) :: log
        integer, intent(in) :: name
        integer(int64), intent(in), optional :: time
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_enter(log%thread, or_now(time), name), stat, errmsg)
    end subroutine

    subroutine muster_leave(log, name, time, stat, errmsg)
        type(muster_log), intent(in) :: log
        integer, intent(in) :: name
        integer(int64), intent(in), optional :: time
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_leave(log%thread, or_now(time), name), stat, errmsg)
    end subroutine

    subroutine muster_instant(log, name, time, stat, errmsg)
        type(muster_log), intent(in) :: log
        integer, intent(in) :: name
        integer(int64), intent(in), optional :: time
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_instant(log%thread, or_now(time), name), stat, errmsg)
    end subroutine

    subroutine muster_send(log, peer, tag, bytes, communicator, time, stat, errmsg)
        type(muster_log), intent(in) :: log
        integer, intent(in) :: peer, tag
        class(*), intent(in) :: bytes
        integer, intent(in), optional :: communicator
        integer(int64), intent(in), optional :: time
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_send(log%thread, or_now(time), peer, tag, wide(bytes), given_or(communicator, muster_world)), &
                   stat, errmsg)
    end subroutine

    subroutine muster_recv(log, peer, tag, bytes, communicator, time, stat, errmsg)
        type(muster_log), intent(in) :: log
        integer, intent(in) :: peer, tag
        class(*), intent(in) :: bytes
        integer, intent(in), optional :: communicator
        integer(int64), intent(in), optional :: time
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_recv(log%thread, or_now(time), peer, tag, wide(bytes), given_or(communicator, muster_world)), &
                   stat, errmsg)
    end subroutine

    subroutine muster_collective(log, name, begin, bytes, root, communicator, time, stat, errmsg)
        type(muster_log), intent(in) :: log
        character(*), intent(in) :: name
        integer(int64), intent(in) :: begin
        class(*), intent(in) :: bytes
        integer, intent(in), optional :: root, communicator
        integer(int64), intent(in), optional :: time
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_collective(log%thread, begin, or_now(time), c_text(name), given_or(root, muster_unknown), &
                                wide(bytes), given_or(communicator, muster_world)), stat, errmsg)
    end subroutine

    subroutine muster_counter(log, name, value, time, stat, errmsg)
        type(muster_log), intent(in) :: log
        integer, intent(in) :: name
        class(*), intent(in) :: value
        integer(int64), intent(in), optional :: time
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        select type (value)
        type is (real(real32))
            call check(c_counter_double(log%thread, or_now(time), name, real(value, real64)), stat, errmsg)
        type is (real(real64))
            call check(c_counter_double(log%thread, or_now(time), name, value), stat, errmsg)
        class default
            call check(c_counter_int64(log%thread, or_now(time), name, wide(value)), stat, errmsg)
        end select
    end subroutine

    subroutine muster_flush(log, stat, errmsg)
        type(muster_log), intent(in) :: log
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_flush(log%thread), stat, errmsg)
    end subroutine

    integer(int64) function or_now(time)
        integer(int64), intent(in), optional :: time
        if (present(time)) then
            or_now = time
        else
            or_now = muster_now()
        end if
    end function

end module
