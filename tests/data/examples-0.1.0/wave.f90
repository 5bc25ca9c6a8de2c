! A wave that travels across a grid, on any number of MPI ranks. Each rank writes its columns to dump.RANK.mar. If
! stagers run beside it, they get them instead. At the end, the ranks merge their logs into wave.mtr.
!
! Usage: mpirun -n 4 wave [: -n 2 muster-mpi array stage -o run.mar]
program wave
    use, intrinsic :: iso_fortran_env, only: real64
    use mpi
    use muster
    use muster_mpi
    implicit none

    integer, parameter :: nx = 48, ny = 30, steps = 5
    type(muster_staging) :: staging
    type(muster_writer) :: dump
    type(muster_log) :: log
    real(real64), allocatable :: height(:, :)
    character(32) :: path
    integer :: rank, ranks, first, last, step, i, j, dumping, ierror

    call MPI_Init(ierror)
    call muster_open_staging(staging, muster_as_writer, MPI_COMM_WORLD)
    call MPI_Comm_rank(staging%communicator, rank, ierror)
    call MPI_Comm_size(staging%communicator, ranks, ierror)

    ! This rank's columns, with a ghost cell on every side.
    first = ny * rank / ranks + 1
    last = ny * (rank + 1) / ranks
    allocate (height(0:nx + 1, first - 1:last + 1))

    if (staging%has_partners) then
        call muster_staging_writer(staging, dump)
    else
        write (path, '("dump.", i0, ".mar")') rank
        call muster_open_writer(dump, path, rank, ranks)
    end if
    call muster_define(dump, 'height', muster_real64, [nx, ny], axis_names=['x', 'y'], &
                       attributes=[muster_attribute('units', 'm')])
    call muster_define(dump, 'time', muster_real64)
    call muster_define(dump, 'title', muster_string, constant=.true.)
    if (rank == 0) call muster_put(dump, 'title', 'A travelling wave')

    call muster_open_log(log, '', rank, ranks)
    call muster_log_name(log, 'dump', dumping)
    call muster_measure_clock(staging%communicator, log)

    do step = 1, steps
        do concurrent(i=0:nx + 1, j=first - 1:last + 1)
            height(i, j) = sin(0.2_real64 * i + 0.1_real64 * j - 0.5_real64 * step)
        end do
        call muster_enter(log, dumping)
        call muster_begin_step(dump, step)
        call muster_put(dump, 'height', height, start=[1, first], ghost=[1, 1])
        call muster_put(dump, 'time', 0.5_real64 * step)
        call muster_end_step(dump)
        call muster_leave(log, dumping)
    end do

    call muster_close_writer(dump)
    call muster_merge_logs(staging%communicator, log, 'wave.mtr')
    call muster_close_log(log)
    call muster_close_staging(staging)
    call MPI_Finalize(ierror)
end program
