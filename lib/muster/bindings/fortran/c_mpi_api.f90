! The declarations of muster_mpi.h.
module muster_c_mpi_api
    use muster_c_api
    implicit none

    type, bind(c) :: c_queue_limits_t
        integer(c_int64_t) :: bytes = 0, steps = 0
        real(c_double) :: seconds = 0
    end type

    interface
        integer(c_int) function c_staging_has_partners(staging, has_partners) &
                bind(c, name='muster_staging_has_partners')
            import
            type(c_ptr), value :: staging
            integer(c_int), intent(inout) :: has_partners
        end function
        integer(c_int) function c_staging_writer(staging, writer, options) bind(c, name='muster_staging_writer')
            import
            type(c_ptr), value :: staging
            type(c_ptr), intent(inout) :: writer
            type(c_writer_options_t), intent(in) :: options
        end function
        integer(c_int) function c_staging_reader(staging, reader, limits) bind(c, name='muster_staging_reader')
            import
            type(c_ptr), value :: staging
            type(c_ptr), intent(inout) :: reader
            type(c_queue_limits_t), intent(in) :: limits
        end function
        integer(c_int) function c_staging_close(staging) bind(c, name='muster_staging_close')
            import
            type(c_ptr), intent(inout) :: staging
        end function
        integer(c_int) function c_staging_open_f(staging, role, job) bind(c, name='muster_staging_open_f')
            import
            type(c_ptr), intent(inout) :: staging
            integer(c_int), value :: role, job
        end function
        integer(c_int) function c_staging_communicator_f(staging, communicator) &
                bind(c, name='muster_staging_communicator_f')
            import
            type(c_ptr), value :: staging
            integer(c_int), intent(inout) :: communicator
        end function
        integer(c_int) function c_measure_clock_f(communicator, log) bind(c, name='muster_measure_clock_f')
            import
            integer(c_int), value :: communicator
            type(c_ptr), value :: log
        end function
        integer(c_int) function c_merge_logs_f(communicator, log, path, overwrite) bind(c, name='muster_merge_logs_f')
            import
            integer(c_int), value :: communicator, overwrite
            type(c_ptr), value :: log
            character(kind=c_char), intent(in) :: path(*)
        end function
    end interface
end module
