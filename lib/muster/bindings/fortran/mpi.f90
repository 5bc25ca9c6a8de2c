! Staging, and merging logs. Communicators are those of `use mpi`. See muster-fortran(3).
module muster_mpi
    use muster_c_mpi_api
    use muster_elements
    use muster_logs, only: muster_log
    implicit none
    private
    public :: muster_open_staging, muster_staging_writer, muster_staging_reader, muster_close_staging, &
              muster_measure_clock, muster_merge_logs

    integer, parameter, public :: muster_as_writer = 0, muster_as_reader = 1

    type, public :: muster_staging
        type(c_ptr) :: handle = c_null_ptr
        ! The processes of this role.
        integer :: communicator = -1
        logical :: has_partners = .false.
    end type

contains

    subroutine muster_open_staging(staging, role, job, stat, errmsg)
        type(muster_staging), intent(out) :: staging
        integer, intent(in) :: role, job
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer(c_int) :: has_partners
        has_partners = 0
        if (failed(c_staging_open_f(staging%handle, role, job), stat, errmsg)) return
        if (failed(c_staging_communicator_f(staging%handle, staging%communicator), stat, errmsg)) return
        call check(c_staging_has_partners(staging%handle, has_partners), stat, errmsg)
        staging%has_partners = has_partners /= 0
    end subroutine

    subroutine muster_staging_writer(staging, writer, attributes, stat, errmsg)
        type(muster_staging), intent(in) :: staging
        type(muster_writer), intent(out) :: writer
        type(muster_attribute), intent(in), target, optional :: attributes(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_writer_options_t) :: options
        type(c_attribute_t), allocatable, target :: views(:)
        call view_attributes(attributes, views, options%attributes, options%attribute_count)
        call check(c_staging_writer(staging%handle, writer%handle, options), stat, errmsg)
    end subroutine

    subroutine muster_staging_reader(staging, reader, bytes, steps, seconds, stat, errmsg)
        type(muster_staging), intent(in) :: staging
        type(muster_reader), intent(out) :: reader
        class(*), intent(in), optional :: bytes, steps
        real, intent(in), optional :: seconds
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_queue_limits_t) :: limits
        if (present(bytes)) limits%bytes = wide(bytes)
        if (present(steps)) limits%steps = wide(steps)
        if (present(seconds)) limits%seconds = seconds
        if (min(limits%bytes, limits%steps) < 0) then
            call fail(muster_error_usage, 'the limits of a queue cannot be negative', stat, errmsg)
        else
            call check(c_staging_reader(staging%handle, reader%handle, limits), stat, errmsg)
        end if
    end subroutine

    subroutine muster_close_staging(staging, stat, errmsg)
        type(muster_staging), intent(inout) :: staging
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_staging_close(staging%handle), stat, errmsg)
    end subroutine

    subroutine muster_measure_clock(communicator, log, stat, errmsg)
        integer, intent(in) :: communicator
        type(muster_log), intent(in) :: log
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_measure_clock_f(communicator, log%handle), stat, errmsg)
    end subroutine

    subroutine muster_merge_logs(communicator, log, path, overwrite, stat, errmsg)
        integer, intent(in) :: communicator
        type(muster_log), intent(in) :: log
        character(*), intent(in) :: path
        logical, intent(in), optional :: overwrite
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call check(c_merge_logs_f(communicator, log%handle, c_text(path), flag(overwrite)), stat, errmsg)
    end subroutine

end module
