muster(3)

# NAME

muster - write and read arrays and traces from C

# SYNOPSIS

```
#include <muster.h>       /* -lmuster */
#include <muster_mpi.h>   /* -lmuster-mpi -lmuster */
```

The headers are C99 and C++, and describe each call. The rules for dumps are
those of *muster-array*(3), and for logs those of *muster-trace*(3).

# ERRORS

A call returns MUSTER_OK, which is 0, or the kind of failure, such as
MUSTER_ERROR_USAGE, MUSTER_ERROR_IO or MUSTER_ERROR_DAMAGED. *muster_message*()
then gives this thread's message. Null handles and short buffers are errors, and
a failed read leaves its buffer alone, except that *muster_read_strided* and
*muster_trace_read* may have overwritten theirs. A failed *muster_trace_read* gives no events.

An open that fails sets the handle to NULL. A close frees the handle and sets it
to NULL, even if it fails. Zeros in options, or NULL for them, are the defaults.

# TYPES

MUSTER_BOOL, MUSTER_INT8 to MUSTER_INT64, MUSTER_UINT8 to MUSTER_UINT64,
MUSTER_FLOAT16 to MUSTER_FLOAT64, MUSTER_COMPLEX64, MUSTER_COMPLEX128 and
*muster_long_double*() are numbers. They are never converted: a put or read must
name the variable's own type.

MUSTER_STRING
	Defines a variable of text of any length. In a put or read, one C string.

MUSTER_STRINGS(_width_)
	An array of char[_width_], to put or read any text. Each element ends at its
	first NUL. A read fails unless every element and a NUL fit;
	*muster_string_width* gives a width that does.

MUSTER_CHARS(_width_)
	Exactly so many bytes.

Text in the attributes that a reader lists is padded to its width, and need not
end in a NUL. *muster_read_attribute* gives C strings.

# WRITING DUMPS

Lists have the slowest axis first, and offsets count from 0. The examples on this
page leave out the checks of return values.

```
muster_writer* dump;
muster_writer_open(&dump, path, &(muster_writer_options){rank, ranks});
muster_attribute units = {"units", MUSTER_STRING, "K"};
muster_define(dump, &(muster_variable){"T", MUSTER_FLOAT64, 2, whole,
              .attributes = &units, .attribute_count = 1});
muster_define(dump, &(muster_variable){"time", MUSTER_FLOAT64});

muster_begin_step(dump, step);
muster_put(dump, "T", 2, origin, shape, ghost, MUSTER_FLOAT64, cells, bytes);
muster_put_scalar(dump, "time", MUSTER_FLOAT64, &time);
muster_end_step(dump);

muster_writer_close(&dump);
```

_shape_ leaves out the ghost cells, and _bytes_ includes them. Every writer begins
and ends the same steps. *muster_reshape* changes a variable's shape between steps.
Right after *muster_define*, *muster_set_tolerance*(dump, "T", 1e-3) or
*muster_set_keepbits*(dump, "T", 12) has a floating-point variable rounded, so that
it takes less room; see *muster-rounding*(7).

# READING ARRAYS

*muster_arrays_open* takes finished files of any format as if they were merged,
with the commands' options for placing pieces. *muster_steps* lists the steps,
and *muster_seek_step* makes any one ready. This reads a row backwards:

```
muster_reader* arrays;
muster_arrays_open(&arrays, paths, 1, NULL);
muster_seek_step(arrays, step);
muster_read_strided(arrays, "T", 2, (int64_t[]){0, 1}, (int64_t[]){1, 2},
                    (int64_t[]){1, -1}, MUSTER_FLOAT64, row, sizeof row);
muster_reader_close(&arrays);
```

While a step is ready, *muster_variable_name* and *muster_inquire* describe the
variables, and *muster_read* reads any box. *muster_read_block* reads one rank's
block of a local variable. Pointers from a reader last until the step is
released.

# READING A RUNNING JOB

*muster_reader_open* follows growing files, folders of them, or FIFOs. *muster_wait*
releases the present step, and gives one of four answers. It waits for as many
seconds as it is given; or, with MUSTER_WHILE_ALIVE, as long as a writer is known to
live.

[[ MUSTER_READY
:[ Every writer has finished the next step.
|  MUSTER_NOT_YET
:  The time has run out. Ask again.
|  MUSTER_ENDED
:  Every writer has closed, and every step has been read.
|  MUSTER_WRITER_LOST
:  A writer went without closing. *muster_holdup* names it.

A ready step is read as above.

# WRITING LOGS

```
muster_log_open(&log, path, &(muster_log_options){rank, ranks});
muster_log_thread(log, 0, NULL, &thread);
muster_log_name(log, "solve", NULL, NULL, &solve);

muster_enter(thread, muster_now(), solve);
muster_send(thread, muster_now(), peer, tag, bytes, MUSTER_WORLD);
muster_leave(thread, muster_now(), solve);

muster_log_close(&log);
```

Under MPI, *muster_measure_clock* and *muster_merge_logs* are as in
*muster-mpi*(3).

# READING TRACES

*muster_trace_open* takes files of any formats as if they were merged.
*muster_trace_read* fills an array with the next events, in the order of time.
*muster_trace_seek* starts anew, with a window of times and ranks.

```
muster_trace* trace;
muster_event events[1024];
size_t count;
muster_trace_open(&trace, paths, 1, NULL);
while (muster_trace_read(trace, events, 1024, &count) == MUSTER_OK && count > 0) {
    for (size_t i = 0; i < count; ++i) {
        const char* name;
        muster_trace_name(trace, events[i].name, &name, NULL);
        printf("%d %s\\n", events[i].rank, name);
    }
}
muster_trace_close(&trace);
```

# STAGING

In staging, writers send their steps through MPI to other processes of the same job,
the readers, and not to files; see *muster-mpi*(3).

Every process of the job calls *muster_staging_open*, as MUSTER_WRITER or
MUSTER_READER, and then uses *muster_staging_communicator* in the place of
MPI_COMM_WORLD. If *muster_staging_has_partners*, then *muster_staging_writer*
and *muster_staging_reader* give handles that work as above. Close all before
MPI_Finalize.

Once the readers have failed, *muster_staging_writer* or any call of the writer
gives MUSTER_ERROR_IO. Close it; the job can go on with files of its own.

Readers serve cells to each other from a thread. If there are several, they must
start MPI with MPI_THREAD_MULTIPLE.

# EXAMPLES

_share/examples/live_mean.c_ prints the mean of each step. The first command runs it on
the growing files of the example simulation *heat*. The second runs it as two readers of
that job, with no files.

```
live-mean T dump.0.mar dump.1.mar & mpirun -n 2 heat
mpirun -n 4 heat : -n 2 live-mean T
```

# LIMITS

*muster_read* holds a second copy of its box, and *muster_read_strided* only of
text. Asking for a block holds all blocks of that variable and step.

Writing attributes of events, flows, intercommunicators and receives that are
logged out of order needs the C++ API.

# SEE ALSO

*muster-fortran*(3), *muster-array*(3), *muster-trace*(3), *muster-mpi*(3)
