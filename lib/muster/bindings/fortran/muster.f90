! Writing dumps and logs, and reading steps. See muster-fortran(3).
module muster
    use muster_dumps
    use muster_steps
    use muster_logs
    implicit none
    private
    public :: muster_ok, muster_error_usage, muster_error_io, muster_error_closed_pipe, muster_error_wrong_format, &
              muster_error_too_new, muster_error_truncated, muster_error_damaged, muster_error_conflict, &
              muster_error_limit, muster_error_memory, muster_error_other, muster_logical, muster_string, &
              muster_int8, muster_int16, muster_int32, muster_int64, muster_real32, muster_real64, &
              muster_complex_real32, muster_complex_real64, muster_writer, muster_reader, muster_raw, &
              muster_open_writer, muster_attribute, muster_define, muster_reshape, muster_begin_step, &
              muster_end_step, muster_close_writer, muster_abandon, muster_ready, muster_not_yet, muster_ended, &
              muster_writer_lost, muster_name, muster_attribute_info, muster_variable, muster_block, &
              muster_open_reader, muster_wait, muster_release, muster_close_reader, muster_variables, &
              muster_inquire, muster_attributes, muster_blocks, muster_unknown, muster_world, muster_log, &
              muster_open_log, muster_log_thread, muster_log_name, muster_log_communicator, muster_log_clock, &
              muster_close_log, muster_enter, muster_leave, muster_instant, muster_send, muster_recv, &
              muster_collective, muster_counter, muster_flush, muster_now, muster_put, muster_read, &
              muster_read_block, muster_read_attribute, muster_while_alive, muster_set_tolerance, muster_set_keepbits
end module
