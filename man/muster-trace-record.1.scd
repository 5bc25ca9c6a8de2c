muster-trace-record(1)

# NAME

muster-trace-record - log the MPI calls of an unmodified program

# SYNOPSIS

*mpirun* ... *muster trace record* *-o* _DIR_ [*--merge* _OUT_] [*-f*] *--* _PROGRAM_ [_ARG_...]

# DESCRIPTION

Preloads a library into _PROGRAM_ and becomes that program, so the exit status
and the signals are its own. It may be in C, C++ or Fortran (mpif.h, *use mpi* or
*use mpi_f08*), or a script that starts one. Each rank writes
_DIR_/rank-_N_.mtr, which every *muster trace* command reads. All get one id
for the run; see *muster-traces*(7).

*-o*, *--output* _DIR_
	The folder for the logs. It is made if need be, and may be local to each
	host.

*--merge* _OUT_
	Also merge the logs up a tree in MPI_Finalize, into the format that the
	extension names. Keep _OUT_ outside _DIR_ if you will read _DIR_ as a whole.

*-f*, *--force*
	Remove all the logs of an earlier run from _DIR_, and replace _OUT_. Without
	it, either one stops the program from starting. So do the logs of a job
	that is still running, even with it, if the file system has locks. Should such
	a job turn up only by MPI_Init, the program runs without being recorded.

# WHAT IS LOGGED

A call that communicates, waits, makes a communicator or does MPI-IO is a state.
Local queries, such as MPI_Comm_rank, are left out. Threads are numbered in the
order of their first calls.

Messages
	A send is timed before its call, and a receive after the call that completes
	it, with its true source, tag and size. Peers are world ranks. Messages are
	numbered in the order of posting, so each receive is paired with its own send.
	MPI_PROC_NULL gives no message, and a cancelled receive gives an instant. A
	receive whose request was freed is logged when it is next seen to be complete.

	A receive's number may hang on an earlier wildcard that the program has not
	completed. After half a second, or 4096 further events of its thread, such a
	receive is put off until the number is known. Its attribute *late_ns* says by
	how much.

Collectives
	An event at completion has the time of the call, the root, and the bytes of
	this rank's own part: what it broadcasts or reduces, its block of a gather or
	scatter, or all that it sends in an all-to-all. The attributes *sent* and
	*received* are added where they differ from that. They count as Score-P does:
	as if each block went straight to each rank that needs it, the rank itself
	included unless the call is in place. Collectives among neighbours have
	neither.

	A non-blocking collective has the attribute *request*, and so has the end of
	the call that started it.

MPI-IO
	The end of a read or write has the attribute *bytes*: what was moved. For a
	non-blocking one, an instant at its completion has it.

Polls
	Of the tests and probes that find nothing, each thread logs five a second. The
	counter *idle polls* has the total at that time.

# STATES AND COUNTERS OF YOUR OWN

```
#include <muster/record/annotate.h>

muster_record_enter("solve");
muster_record_counter("residual", residual);
muster_record_leave();
```

The header works from C and C++, and needs no muster library (before glibc 2.34,
link with *-ldl*). The calls do nothing before MPI_Init, after MPI_Finalize, or in
a run that is not recorded.

# CLOCKS

The ranks of a host share one clock. Its offset from that of rank 0 is measured in
MPI_Init and MPI_Finalize, and readers correct for offset and drift. A job that
does not finish has only the first measurement.

# WHEN THINGS GO WRONG

A thread of the recorder writes the log five times a second, also while the rank
hangs in a call. MPI_Abort and *exit* write that rank's at once. Read the logs of
a job that hangs or has died with *--salvage*.

If a write fails, as on a full disk, that rank says so once and runs on without
logging, and _OUT_ is not written. Neither this nor a failed merge changes the exit
status. A forked child logs nothing.

# EXIT STATUS

The program's; or 2 if it could not be started.

# EXAMPLES

```
mpirun -n 8 muster trace record -o logs --merge run.mtr -- ./app input.txt
muster trace stats run.mtr --by pair
```

# LIMITS

- Record all the ranks of a job: MPI_Init waits for the others.
- The program must link dynamically to the MPI library that muster was built
  with. One that takes MPI's functions from *dlsym* on that library is not
  recorded, and says so as it exits.
- Spawned processes, MPI calls inside callbacks from MPI, and the calls that MPI 4
  added are not logged. One-sided calls are states without messages.
- A send that is cancelled with success stays in the log, followed by an instant.
  Later messages with its peer and tag are then paired one off.
- Threads that use one peer, communicator and tag at the same moment have no order
  in MPI, so their messages may be paired crosswise.

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-stats*(1), *muster-trace*(3)
