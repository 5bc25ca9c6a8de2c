muster-fortran(3)

# NAME

muster-fortran - write dumps and logs, and read steps, from Fortran

# SYNOPSIS

```
use muster        ! -lmuster-fortran
use muster_mpi    ! -lmuster-mpi-fortran -lmuster-fortran
```

The modules are built, into _build/include_, if there is a Fortran 2018 compiler.
Use the same compiler for your program. They follow *muster*(3).

# DESCRIPTION

Shapes, offsets and axis names are in Fortran's order, and offsets count from 1,
whatever an array's own bounds. Other languages see them reversed, and from 0:
*T(i, j)* is *T[j-1, i-1]* to NumPy, to *muster*(1) and in most messages. Ranks
count from 0.

_values_ are a scalar or an array of any rank, contiguous or not, of one of these
types. Steps, shapes, offsets and sizes may be int32 or int64.

[[ *Fortran*
:[ *type*
|  integer
:  muster_int8, muster_int16, muster_int32, muster_int64
|  real
:  muster_real32, muster_real64
|  complex
:  muster_complex_real32, muster_complex_real64
|  default logical
:  muster_logical
|  character
:  muster_string

Text loses its trailing blanks, and ends at a NUL. Reading text into too short a
variable is an error.

Every subroutine ends with optional _stat_ and _errmsg_. _stat_ gets muster_ok,
or an error such as muster_error_io. Without it, an error stops the program with
its message. Below, brackets mark optional arguments.

# WRITING DUMPS

```
type(muster_writer) :: writer
muster_open_writer(writer, path [, rank, writers, attributes, level,
                   threads, overwrite])
muster_define(writer, name, type [, shape, axis_names, fill, attributes,
              constant, local])
muster_set_tolerance(writer, name, tolerance)
muster_set_keepbits(writer, name, bits)
muster_reshape(writer, name, shape)
muster_begin_step(writer, step)
muster_put(writer, name, values [, start, ghost])
muster_end_step(writer)
muster_close_writer(writer)
muster_abandon(writer)
```

_values_ have _ghost_ further cells on both sides of each dimension. _start_ is
the place in the whole array of the first cell that is no ghost; by default, 1.
For a _local_ variable, of which each rank has blocks of its own, only the size of
_shape_ counts. _attributes_ is a list such
as *[muster_attribute('units', 'K')]*. A _tolerance_, which is a real of either
kind, or _bits_ are set right after *muster_define*; see *muster-rounding*(7).

# READING STEPS

```
type(muster_reader) :: reader
muster_open_reader(reader, paths)
muster_wait(reader, seconds, answer [, step, holdup])
muster_variables(reader, names)
muster_inquire(reader, name, variable)
muster_attributes(reader, attributes)
muster_read(reader, name, values [, start])
muster_read_attribute(reader, name, values [, variable])
muster_blocks(reader, name, blocks)
muster_read_block(reader, name, index, values)
muster_release(reader)
muster_close_reader(reader)
```

_seconds_ is a default real, or muster_while_alive. _step_ is an int64, and
_holdup_ an allocatable string.
_answer_ is muster_ready, muster_not_yet, muster_ended or muster_writer_lost.

With _start_, *muster_read* reads a box of the shape of _values_. Without it,
they must have the shape of the whole variable. Blocks count from 1.

[[ _names_(:)
:[ type(muster_name): text
|  _variable_
:  type(muster_variable): name, type, shape, axis_names, attributes, constant, local, has_values
|  _attributes_(:)
:  type(muster_attribute_info): name, type, count
|  _blocks_(:)
:  type(muster_block): rank, shape

The lists are allocatable.

# WRITING LOGS

```
type(muster_log) :: log, thread
muster_open_log(log, path [, rank, job_size, level, overwrite])
muster_log_name(log, text, name [, colour, category])
muster_log_thread(log, number, thread [, name])
muster_log_communicator(log, parent, members, communicator [, name])
muster_log_clock(log, time, offset)
muster_enter(log, name [, time])
muster_leave(log, name [, time])
muster_instant(log, name [, time])
muster_send(log, peer, tag, bytes [, communicator, time])
muster_recv(log, peer, tag, bytes [, communicator, time])
muster_collective(log, name, begin, bytes [, root, communicator, time])
muster_counter(log, name, value [, time])
muster_flush(log)
muster_close_log(log)
```

Times are int64 nanoseconds; the default is *muster_now*(). A collective's _name_
is text, such as 'MPI_Bcast'. A _communicator_ here is not MPI's handle, but
muster_world, the default, or one from *muster_log_communicator*. Events on _log_ are
those of thread 0. Each other thread gets a _thread_ from *muster_log_thread*, passes it
in place of _log_, and does not close it.

# MPI

```
type(muster_staging) :: staging
muster_open_staging(staging, role, job)
muster_staging_writer(staging, writer [, attributes])
muster_staging_reader(staging, reader [, bytes, steps, seconds])
muster_close_staging(staging)
muster_measure_clock(communicator, log)
muster_merge_logs(communicator, log, path [, overwrite])
```

_role_ is muster_as_writer or muster_as_reader. _staging_ has the components
*communicator* and *has_partners*. Communicators are the integers of *use mpi*;
with *use mpi_f08*, pass *comm%MPI_VAL*. Once the readers have failed, a writer's
calls give muster_error_io: pass _stat_, or the error stops the program.

# EXAMPLES

_share/examples/wave.f90_ writes dumps. Here it sends its steps to two stagers instead,
which write them to one file; see *muster-mpi*(1).

```
mpirun -n 4 wave : -n 2 muster-mpi array stage -o run.mar
```

# LIMITS

Unsigned integers, and reals of 2 or 16 bytes, need the C API, as does reading a
fill value. A section that is not contiguous is copied.
gfortran 12 crashes on compiling a put of *z%im*: write *aimag(z)*.

# SEE ALSO

*muster*(3), *muster-mpi*(3), *muster-arrays*(7)
