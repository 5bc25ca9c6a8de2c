! Prints the sum of each step that share/examples/wave.f90 stages to it. With an argument it is a writer instead, whose
! stagers are to fail.
program fortran_stager
    use, intrinsic :: iso_fortran_env
    use mpi
    use muster
    use muster_mpi
    implicit none
    type(muster_staging) :: staging
    type(muster_reader) :: reader
    type(muster_writer) :: writer
    real(real64) :: height(48, 30)
    integer(int64) :: step
    character(200) :: message
    integer :: answer, stat, ierror

    call muster_open_staging(staging, muster_as_reader, MPI_COMM_WORLD, stat)
    if (stat /= muster_error_usage) error stop 'before MPI_Init'
    call MPI_Init(ierror)
    if (command_argument_count() > 0) then
        call muster_open_staging(staging, muster_as_writer, MPI_COMM_WORLD)
        call muster_staging_writer(staging, writer)
        call muster_close_writer(writer, stat, message)
        if (stat /= muster_error_io) error stop 'the stagers have failed'
        print '(a)', trim(message)
        call MPI_Finalize(ierror)
        stop
    end if
    call muster_open_staging(staging, muster_as_reader, MPI_COMM_WORLD)
    call muster_staging_writer(staging, writer, stat=stat)
    if (stat /= muster_error_usage) error stop 'the other role'
    call muster_staging_reader(staging, reader, steps=1, seconds=60.0)
    do
        call muster_wait(reader, muster_while_alive, answer, step)
        if (answer /= muster_ready) exit
        call muster_read(reader, 'height', height)
        print *, step, sum(height)
    end do
    if (answer /= muster_ended) error stop 'end'
    call muster_close_staging(staging)
    call muster_close_reader(reader)
    call MPI_Finalize(ierror)
end program
