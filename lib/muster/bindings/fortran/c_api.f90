! The declarations of muster.h.
module muster_c_api
    use, intrinsic :: iso_c_binding
    implicit none

    type, bind(c) :: c_attribute_t
        type(c_ptr) :: name
        integer(c_int32_t) :: type
        type(c_ptr) :: values
        integer(c_size_t) :: count
        integer(c_int) :: is_list
    end type

    type, bind(c) :: c_writer_options_t
        integer(c_int64_t) :: rank = 0, writers = 0
        type(c_ptr) :: attributes = c_null_ptr
        integer(c_size_t) :: attribute_count = 0
        integer(c_int) :: level = 0, threads = 0, overwrite = 0
    end type

    type, bind(c) :: c_variable_t
        type(c_ptr) :: name = c_null_ptr
        integer(c_int32_t) :: type = 0
        integer(c_int) :: axes = 0
        type(c_ptr) :: shape = c_null_ptr, axis_names = c_null_ptr, fill = c_null_ptr, attributes = c_null_ptr
        integer(c_size_t) :: attribute_count = 0
        integer(c_int) :: constant = 0, local = 0
    end type

    type, bind(c) :: c_block_t
        integer(c_int64_t) :: rank = -1
        integer(c_int32_t) :: type = 0
        integer(c_int) :: axes = 0
        integer(c_int64_t) :: shape(16) = 0
    end type

    type, bind(c) :: c_log_options_t
        integer(c_int32_t) :: rank = 0, job_size = 0
        type(c_ptr) :: host = c_null_ptr
        integer(c_int) :: level = 0, overwrite = 0
    end type

    interface
        type(c_ptr) function c_message() bind(c, name='muster_message')
            import
        end function
        integer(c_int64_t) function muster_now() bind(c)
            import
        end function
        integer(c_int) function c_writer_open(writer, path, options) bind(c, name='muster_writer_open')
            import
            type(c_ptr), intent(inout) :: writer
            character(kind=c_char), intent(in) :: path(*)
            type(c_writer_options_t), intent(in) :: options
        end function
        integer(c_int) function c_define(writer, variable) bind(c, name='muster_define')
            import
            type(c_ptr), value :: writer
            type(c_variable_t), intent(in) :: variable
        end function
        integer(c_int) function c_set_tolerance(writer, name, tolerance) bind(c, name='muster_set_tolerance')
            import
            type(c_ptr), value :: writer
            character(kind=c_char), intent(in) :: name(*)
            real(c_double), value :: tolerance
        end function
        integer(c_int) function c_set_keepbits(writer, name, bits) bind(c, name='muster_set_keepbits')
            import
            type(c_ptr), value :: writer
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: bits
        end function
        integer(c_int) function c_reshape(writer, name, axes, shape) bind(c, name='muster_reshape')
            import
            type(c_ptr), value :: writer
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: axes
            integer(c_int64_t), intent(in) :: shape(*)
        end function
        integer(c_int) function c_begin_step(writer, step) bind(c, name='muster_begin_step')
            import
            type(c_ptr), value :: writer
            integer(c_int64_t), value :: step
        end function
        integer(c_int) function c_put(writer, name, axes, origin, shape, ghost, type, values, size) &
                bind(c, name='muster_put')
            import
            type(c_ptr), value :: writer, values
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: axes
            integer(c_int64_t), intent(in) :: origin(*), shape(*), ghost(*)
            integer(c_int32_t), value :: type
            integer(c_size_t), value :: size
        end function
        integer(c_int) function c_end_step(writer) bind(c, name='muster_end_step')
            import
            type(c_ptr), value :: writer
        end function
        integer(c_int) function c_writer_close(writer) bind(c, name='muster_writer_close')
            import
            type(c_ptr), intent(inout) :: writer
        end function
        integer(c_int) function c_writer_abandon(writer) bind(c, name='muster_writer_abandon')
            import
            type(c_ptr), intent(inout) :: writer
        end function
        integer(c_int) function c_reader_open(reader, paths, count) bind(c, name='muster_reader_open')
            import
            type(c_ptr), intent(inout) :: reader
            type(c_ptr), intent(in) :: paths(*)
            integer(c_size_t), value :: count
        end function
        integer(c_int) function c_wait(reader, seconds, answer) bind(c, name='muster_wait')
            import
            type(c_ptr), value :: reader
            real(c_double), value :: seconds
            integer(c_int), intent(inout) :: answer
        end function
        integer(c_int) function c_holdup(reader, text) bind(c, name='muster_holdup')
            import
            type(c_ptr), value :: reader
            type(c_ptr), intent(inout) :: text
        end function
        integer(c_int) function c_release(reader) bind(c, name='muster_release')
            import
            type(c_ptr), value :: reader
        end function
        integer(c_int) function c_reader_close(reader) bind(c, name='muster_reader_close')
            import
            type(c_ptr), intent(inout) :: reader
        end function
        integer(c_int) function c_step(reader, step) bind(c, name='muster_step')
            import
            type(c_ptr), value :: reader
            integer(c_int64_t), intent(inout) :: step
        end function
        integer(c_int) function c_variable_count(reader, count) bind(c, name='muster_variable_count')
            import
            type(c_ptr), value :: reader
            integer(c_size_t), intent(inout) :: count
        end function
        integer(c_int) function c_variable_name(reader, index, name) bind(c, name='muster_variable_name')
            import
            type(c_ptr), value :: reader
            integer(c_size_t), value :: index
            type(c_ptr), intent(inout) :: name
        end function
        integer(c_int) function c_inquire(reader, name, variable) bind(c, name='muster_inquire')
            import
            type(c_ptr), value :: reader
            character(kind=c_char), intent(in) :: name(*)
            type(c_variable_t), intent(inout) :: variable
        end function
        integer(c_int) function c_has_values(reader, name, has_values) bind(c, name='muster_has_values')
            import
            type(c_ptr), value :: reader
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), intent(inout) :: has_values
        end function
        integer(c_int) function c_attributes(reader, attributes, count) bind(c, name='muster_attributes')
            import
            type(c_ptr), value :: reader
            type(c_ptr), intent(inout) :: attributes
            integer(c_size_t), intent(inout) :: count
        end function
        integer(c_int) function c_string_width(reader, name, width) bind(c, name='muster_string_width')
            import
            type(c_ptr), value :: reader
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), intent(inout) :: width
        end function
        integer(c_int) function c_read(reader, name, axes, origin, shape, type, buffer, size) &
                bind(c, name='muster_read')
            import
            type(c_ptr), value :: reader, buffer
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: axes
            integer(c_int64_t), intent(in) :: origin(*), shape(*)
            integer(c_int32_t), value :: type
            integer(c_size_t), value :: size
        end function
        integer(c_int) function c_read_attribute(reader, variable, name, type, buffer, size, count) &
                bind(c, name='muster_read_attribute')
            import
            type(c_ptr), value :: reader, variable, buffer
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int32_t), value :: type
            integer(c_size_t), value :: size
            integer(c_size_t), intent(inout) :: count
        end function
        integer(c_int) function c_block_count(reader, name, count) bind(c, name='muster_block_count')
            import
            type(c_ptr), value :: reader
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), intent(inout) :: count
        end function
        integer(c_int) function c_inquire_block(reader, name, index, block) bind(c, name='muster_inquire_block')
            import
            type(c_ptr), value :: reader
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: index
            type(c_block_t), intent(inout) :: block
        end function
        integer(c_int) function c_read_block(reader, name, index, type, buffer, size) bind(c, name='muster_read_block')
            import
            type(c_ptr), value :: reader, buffer
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: index, size
            integer(c_int32_t), value :: type
        end function
        integer(c_int) function c_log_open(log, path, options) bind(c, name='muster_log_open')
            import
            type(c_ptr), intent(inout) :: log
            character(kind=c_char), intent(in) :: path(*)
            type(c_log_options_t), intent(in) :: options
        end function
        integer(c_int) function c_log_name(log, text, colour, category, name) bind(c, name='muster_log_name')
            import
            type(c_ptr), value :: log
            character(kind=c_char), intent(in) :: text(*), colour(*), category(*)
            integer(c_int32_t), intent(inout) :: name
        end function
        integer(c_int) function c_log_communicator(log, parent, members, count, name, communicator) &
                bind(c, name='muster_log_communicator')
            import
            type(c_ptr), value :: log
            integer(c_int32_t), value :: parent
            integer(c_int32_t), intent(in) :: members(*)
            integer(c_size_t), value :: count
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int32_t), intent(inout) :: communicator
        end function
        integer(c_int) function c_log_thread(log, number, name, thread) bind(c, name='muster_log_thread')
            import
            type(c_ptr), value :: log
            integer(c_int32_t), value :: number
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr), intent(inout) :: thread
        end function
        integer(c_int) function c_log_clock(log, time, offset) bind(c, name='muster_log_clock')
            import
            type(c_ptr), value :: log
            integer(c_int64_t), value :: time, offset
        end function
        integer(c_int) function c_log_close(log) bind(c, name='muster_log_close')
            import
            type(c_ptr), intent(inout) :: log
        end function
        integer(c_int) function c_enter(thread, time, name) bind(c, name='muster_enter')
            import
            type(c_ptr), value :: thread
            integer(c_int64_t), value :: time
            integer(c_int32_t), value :: name
        end function
        integer(c_int) function c_leave(thread, time, name) bind(c, name='muster_leave')
            import
            type(c_ptr), value :: thread
            integer(c_int64_t), value :: time
            integer(c_int32_t), value :: name
        end function
        integer(c_int) function c_instant(thread, time, name) bind(c, name='muster_instant')
            import
            type(c_ptr), value :: thread
            integer(c_int64_t), value :: time
            integer(c_int32_t), value :: name
        end function
        integer(c_int) function c_send(thread, time, peer, tag, bytes, communicator) bind(c, name='muster_send')
            import
            type(c_ptr), value :: thread
            integer(c_int64_t), value :: time, bytes
            integer(c_int32_t), value :: peer, tag, communicator
        end function
        integer(c_int) function c_recv(thread, time, peer, tag, bytes, communicator) bind(c, name='muster_recv')
            import
            type(c_ptr), value :: thread
            integer(c_int64_t), value :: time, bytes
            integer(c_int32_t), value :: peer, tag, communicator
        end function
        integer(c_int) function c_collective(thread, begin, end, name, root, bytes, communicator) &
                bind(c, name='muster_collective')
            import
            type(c_ptr), value :: thread
            integer(c_int64_t), value :: begin, end, bytes
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int32_t), value :: root, communicator
        end function
        integer(c_int) function c_counter_int64(thread, time, name, value) bind(c, name='muster_counter_int64')
            import
            type(c_ptr), value :: thread
            integer(c_int64_t), value :: time, value
            integer(c_int32_t), value :: name
        end function
        integer(c_int) function c_counter_double(thread, time, name, value) bind(c, name='muster_counter_double')
            import
            type(c_ptr), value :: thread
            integer(c_int64_t), value :: time
            integer(c_int32_t), value :: name
            real(c_double), value :: value
        end function
        integer(c_int) function c_flush(thread) bind(c, name='muster_flush')
            import
            type(c_ptr), value :: thread
        end function
    end interface
end module
