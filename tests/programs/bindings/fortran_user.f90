! Writes what c_user.c writes, as Fortran sees it, and reads either's files. The argument chooses the part.
program fortran_user
    use, intrinsic :: iso_fortran_env
    use muster
    implicit none
    type :: particle
        integer :: id
        real(real64) :: mass
    end type
    character(16) :: part
    type(muster_writer) :: unopened

    call get_command_argument(1, part)
    select case (part)
    case ('write')
        call write_dump(0, 'dump.0.mar')
        call write_dump(1, 'dump.1.mar')
        call write_log(0, 'log.0.mtr')
        call write_log(1, 'log.1.mtr')
    case ('read')
        call read_steps()
    case ('rounded')
        call write_rounded()
    case ('sections')
        call use_sections()
    case default
        call muster_open_writer(unopened, 'nowhere/a.mar')
    end select
    print '(a)', 'done'

contains

    subroutine write_dump(rank, path)
        integer, intent(in) :: rank
        character(*), intent(in) :: path
        character(8), parameter :: words(4) = [character(8) :: 'a', 'bc', '', 'three']
        integer(int64), parameter :: grown(2) = [4, 5]
        type(muster_writer) :: writer
        real(real64) :: t(-1:5, 0:3)
        integer(int64) :: ids(2)
        integer :: step, x, y
        call muster_open_writer(writer, path, rank, 2, [muster_attribute('levels', [3_int64, 5_int64])])
        call muster_define(writer, 'T', muster_real64, [3, 4], ['x', 'y'], -9.0_real64, &
                           [muster_attribute('units', 'K')])
        call muster_define(writer, 'time', muster_real32)
        call muster_define(writer, 'words', muster_string, shape(words))
        call muster_define(writer, 'ids', muster_int64, [0], local=.true.)
        call muster_define(writer, 'grows', muster_int64, [1_int64])
        call muster_define(writer, 'title', muster_string)
        ids = [7 + rank, 9]
        do step = 1, 2
            do concurrent(x=-1:5, y=0:3)
                t(x, y) = 100 * step + 10 * (2 * rank + y - 1) + x - 1
            end do
            call muster_begin_step(writer, step)
            call muster_put(writer, 'T', t, [0, 2 * rank] + 1, [2, 1])
            call muster_put(writer, 'time', 0.5 * step)
            call muster_put(writer, 'words', words(2 * rank + 1:2 * rank + 2), [2_int64 * rank + 1])
            call muster_put(writer, 'ids', ids(:rank + 1))
            call muster_reshape(writer, 'grows', [step])
            if (rank == 1) call muster_put(writer, 'grows', grown(:step))
            if (step == 2) call muster_put(writer, 'title', 'the end  ')
            call muster_end_step(writer)
        end do
        call muster_close_writer(writer)
    end subroutine

    subroutine write_rounded()
        real(real64), parameter :: values(3) = [0.3_real64, 1.2_real64, -7.9_real64]
        type(muster_writer) :: writer
        integer :: stat
        call muster_open_writer(writer, 'rounded.mar')
        call muster_define(writer, 'near', muster_real64, [3], constant=.true.)
        call muster_set_tolerance(writer, 'near', 1, stat)
        if (stat /= muster_error_usage) error stop 'an integer tolerance'
        call muster_set_tolerance(writer, 'near', 0.25)
        call muster_define(writer, 'short', muster_real64, [3], constant=.true.)
        call muster_set_keepbits(writer, 'short', 2)
        call muster_put(writer, 'near', values)
        call muster_put(writer, 'short', values)
        call muster_close_writer(writer)
    end subroutine

    subroutine write_log(rank, path)
        integer, intent(in) :: rank
        character(*), intent(in) :: path
        type(muster_log) :: log, second
        integer :: work, load, both
        call muster_open_log(log, path, rank, 2)
        call muster_log_name(log, 'work', work, colour='red')
        call muster_log_name(log, 'load', load)
        call muster_log_communicator(log, muster_world, [0, 1], both)
        call muster_log_thread(log, 1, second, 'second')
        call muster_enter(log, work, 10_int64)
        if (rank == 0) call muster_send(log, 1, 7, 64, both, 20_int64)
        if (rank == 1) call muster_recv(log, 0, 7, 64, both, 21_int64)
        call muster_collective(log, 'MPI_Bcast', 25_int64, 8, root=1, time=30_int64)
        call muster_counter(second, load, 2.5, 40_int64)
        call muster_leave(log, work, 50_int64)
        call muster_close_log(log)
    end subroutine

    subroutine read_steps()
        type(muster_reader) :: reader
        type(muster_variable) :: t
        type(muster_name), allocatable :: names(:)
        type(muster_block), allocatable :: blocks(:)
        real(real64) :: box(2, 2)
        integer(int64) :: step, pair(2)
        character(5) :: words(4), units
        character(200) :: message
        integer :: answer, wanted, stat
        call muster_open_reader(reader, ['dump.0.mar', 'dump.1.mar'])
        do wanted = 1, 2
            call muster_wait(reader, 10.0, answer, step)
            if (answer /= muster_ready .or. step /= wanted) error stop 'step'
            call muster_variables(reader, names)
            if (names(1)%text /= 'T') error stop 'names'
            call muster_inquire(reader, 'T', t)
            if (any(t%shape /= [3, 4]) .or. t%axis_names(1)%text /= 'x') error stop 'T'
            if (t%attributes(1)%name /= 'units') error stop 'units'
            call muster_read(reader, 'T', box, [2, 1])
            if (any(nint(box) /= 100 * step + reshape([1, 2, 11, 12], [2, 2]))) error stop 'box'
            call muster_read(reader, 'T', box, stat=stat, errmsg=message)
            if (stat /= muster_error_usage .or. index(message, '(3,4)') == 0) error stop 'whole'
            call muster_read(reader, 'T', box, [0, 1], stat)
            if (stat /= muster_error_usage) error stop 'outside'
            call muster_read(reader, 'words', words, stat=stat)
            if (stat /= 0 .or. any(words /= ['a    ', 'bc   ', '     ', 'three'])) error stop 'words'
            call muster_read_attribute(reader, 'units', units, 'T')
            call muster_read_attribute(reader, 'levels', pair)
            if (units /= 'K' .or. any(pair /= [3, 5])) error stop 'attributes'
            call muster_blocks(reader, 'ids', blocks)
            call muster_read_block(reader, 'ids', 2, pair)
            if (size(blocks) /= 2 .or. blocks(2)%rank /= 1 .or. any(pair /= [8, 9])) error stop 'blocks'
        end do
        call muster_wait(reader, 10.0, answer)
        if (answer /= muster_ended) error stop 'end'
        call muster_close_reader(reader)
    end subroutine

    subroutine put_constant(writer, name, values)
        type(muster_writer), intent(in) :: writer
        character(*), intent(in) :: name
        integer, intent(in) :: values(:, :, :)
        call muster_define(writer, name, muster_int32, shape(values), constant=.true.)
        call muster_put(writer, name, values)
    end subroutine

    subroutine put_any_rank(writer, name, values)
        type(muster_writer), intent(in) :: writer
        character(*), intent(in) :: name
        integer, intent(in) :: values(..)
        call muster_put(writer, name, values)
    end subroutine

    subroutine use_sections()
        type(muster_writer) :: writer
        type(muster_reader) :: reader
        type(particle), target :: particles(3)
        type(particle) :: sizes(3)
        real(real64), pointer :: masses(:)
        integer :: cube(4, 3, 2), back(4, 3, 2), corners(2, 3), i, answer
        logical :: odd(6)
        character(4) :: labels(3)
        cube = reshape([(i, i=0, 23)], shape(cube))
        corners = reshape([1, 9, 1, 9, 1, 9], shape(corners))
        particles = [(particle(i, 1.5 * i), i=1, 3)]
        sizes = [particle(2, 0), particle(3, 0), particle(2, 0)]
        masses => particles%mass
        odd = [(mod(i, 2) == 1, i=1, 6)]
        labels = ['abcd', 'efgh', 'ijkl']
        call muster_open_writer(writer, 'sections.mar', 0, 1)
        call put_constant(writer, 'passed', cube(::2, 3:1:-1, :))
        call muster_define(writer, 'strided', muster_int32, [2, 3, 2])
        call muster_define(writer, 'mass', muster_real64, [3])
        call muster_define(writer, 'pointed', muster_real64, [3])
        call muster_define(writer, 'odd', muster_logical, [2])
        call muster_define(writer, 'z', muster_complex_real32, [1, 1, 1, 1, 1, 1, 2])
        call muster_define(writer, 'labels', muster_string, [2])
        call muster_define(writer, 'parts', muster_string, [3])
        call muster_define(writer, 'turned', muster_int32, [3, 4])
        call muster_define(writer, 'relayed', muster_int32, sizes%id)
        call muster_define(writer, 'aliased', muster_int32, [2, 3, 2])
        call muster_begin_step(writer, 1_int64)
        call muster_put(writer, 'turned', transpose(cube(:, :, 1)))
        call put_any_rank(writer, 'relayed', cube(::2, 3:1:-1, :))
        associate (alias => cube(::2, 3:1:-1, :))
            call muster_put(writer, 'aliased', alias)
        end associate
        call muster_put(writer, 'strided', cube(::2, 3:1:-1, :), corners(1, :))
        call muster_put(writer, 'strided', cube(1:0, :, :))
        call muster_put(writer, 'mass', particles%mass)
        call muster_put(writer, 'pointed', masses)
        call muster_put(writer, 'odd', odd(::3))
        call muster_put(writer, 'z', reshape([(1.0, 2.0), (3.0, 4.0)], [1, 1, 1, 1, 1, 1, 2]))
        call muster_put(writer, 'labels', labels(::2))
        call muster_put(writer, 'parts', labels(:)(2:3))
        call muster_end_step(writer)
        call muster_close_writer(writer)

        call muster_open_reader(reader, ['sections.mar'])
        call muster_wait(reader, 10.0, answer)
        back = -1
        call muster_read(reader, 'strided', back(::2, 3:1:-1, :))
        if (any(back(::2, :, :) /= cube(::2, :, :)) .or. any(back(2::2, :, :) /= -1)) error stop 'strided'
        particles%mass = 0
        call muster_read(reader, 'mass', particles%mass)
        if (any(particles%id /= [1, 2, 3]) .or. any(nint(2 * particles%mass) /= [3, 6, 9])) error stop 'mass'
        masses = 0
        call muster_read(reader, 'mass', masses)
        if (any(particles%id /= [1, 2, 3]) .or. any(nint(2 * particles%mass) /= [3, 6, 9])) error stop 'pointer'
        call muster_read(reader, 'labels', labels(3:1:-2))
        if (any(labels /= ['ijkl', 'efgh', 'abcd'])) error stop 'labels'
        call muster_read(reader, 'odd', odd(2:5:3))
        if (.not. all(odd(2:3)) .or. odd(5)) error stop 'odd'
        call muster_close_reader(reader)
    end subroutine

end program
