muster-trace-record(1)

# NAME

muster-trace-record - log the MPI calls of an unmodified program

# SYNOPSIS

*mpirun* ... *muster trace record* *-o* _DIR_ [*--merge* _OUT_] [*-f*] *--* _PROGRAM_ [_ARG_...]

# DESCRIPTION

Runs _PROGRAM_ with a preloaded library that logs its MPI calls. muster replaces
itself with the program, so the exit status and the signals are the program's own.
The program may be in C, C++, Fortran (mpif.h, *use mpi* or
*use mpi_f08*) or Python (mpi4py), or a script that starts one. Each rank writes
_DIR_/rank-_N_.mtr, which every *muster trace* command reads. All the logs carry
one id for the run; see *muster-traces*(7).

Start every rank of the job this way, including each program of an *mpirun* line with
colons. The recorded ranks wait for all others in MPI_Init. If that takes over 10
seconds, muster says so on standard error, and goes on waiting, since it cannot tell
a rank that is not recorded from a slow one.

*-o*, *--output* _DIR_
	The folder for the logs. It is made if need be, and may be local to each
	host.

*--merge* _OUT_
	Also merge the logs in MPI_Finalize, on the host of rank 0, into the format
	that the extension names. Logs that this host cannot see are copied beside
	_OUT_ meanwhile. Keep _OUT_ outside _DIR_ if you will read _DIR_ as a whole.

*-f*, *--force*
	Remove all the logs of an earlier run from _DIR_, and replace _OUT_. Without
	*--force*, the program is not started if either exists. The logs of a job that is
	still running are refused even with it, if the file system has locks. If such
	logs appear between the start and MPI_Init, the program runs without being
	recorded, and says so.

# WHICH MPI

The program keeps its own MPI library, whether it links that or opens it later.
muster has a recorder for each family whose headers were there when it was built:

- Open MPI 3 to 5;
- MPICH, and the libraries that share its interface: Cray MPICH, Intel MPI and
  MVAPICH;
- any other library that muster itself was built with.

Under any other, the program runs untouched, and its first rank says so. The same
holds for a program that uses only MPI sessions, and never calls MPI_Init. Another
tool on MPI's profiling interface, such as Darshan, still gets its calls.

# WHAT IS LOGGED

A call that communicates, waits, makes a communicator or does MPI-IO is logged as a
state: an enter and a leave. That includes calls that the program makes in a
callback. Local queries, such as MPI_Comm_rank, are left out. A call with large
counts, such as MPI_Send_c, has the name of its usual form. Threads are numbered in
the order of their first calls; after 1,024, a new one gets the number of one that
has ended.

A call's enter has those of these attributes that apply:

[[ *site*
:< where the program made it: _FILE_:_LINE_; without debug information, _FUNCTION_+_OFFSET_; without symbols, _MODULE_+_OFFSET_
|  *function*
:  the function that holds the site
|  *peer*, *tag*
:  the source and tag that a receive asks for; left out for a wildcard. In MPI_Intercomm_create, the leader that it waits for
|  *comm*
:  the key of the communicator, for a receive and for anything collective
|  *request*
:  the id of the request that it makes; an id is used again once its request has gone
|  *requests*
:  the ids that it waits for or tests; or their count, if there are more than 64 (16,384 for MPI_Waitall)

*muster trace stats* *--by* *site* sums up the time for each site.

A call that fails has the code as *error* on its leave. The trace's attributes have
the *command* of rank 0 and the batch system's id for the *job*. Communicators keep
the names that the program gives them. *muster trace ls* shows all three.

Messages
	A send is timed at the start of its call, and a receive after the call that
	completes it, with its true source, tag and size, and its *request*. Peers are
	world ranks. Messages are numbered in the order of posting, so each receive is
	paired with its own send. A receive whose request was freed is logged when it
	is next seen to be complete.

	MPI_PROC_NULL gives no message. A message that fails or is cancelled is logged
	as an instant instead: "failed send", "cancelled send" or "cancelled receive".

Requests
	Each start of a persistent request is an instant, with the name of the call
	that made it. A leave lists, as *completed*, the requests that ended in its
	call without an event of their own, as those of sends do.

Collectives
	An event at completion has the time of the call, the root, and the bytes of
	this rank's own part: what it broadcasts or reduces, its block of a gather or
	scatter, or all that it sends in an all-to-all. The attributes *sent* and
	*received* are added where they differ from that. They count as Score-P does:
	as if each block went straight to each rank that needs it, the rank itself
	included unless the call is in place. Collectives among neighbours have
	neither.

	A non-blocking collective has the attribute *request*, and so has the end of
	the call that started it. A persistent one has a communicator key of its own.

MPI-IO
	The leave of a read or write has the attribute *bytes*: what was moved. For a
	non-blocking one, that attribute is on an instant at its completion.

Polls
	A run of polls, which are tests and probes that find nothing, is one state, with the name and
	site of the first, and their count as *polls* on its leave. If a call of that name
	then finds something, it is the last of the state. Time in which the thread sleeps between
	two polls belongs to the run, but more than 1 ms of computing ends it. Once a
	run of differing polls has lasted 20 ms, instants name each request and message
	that it asks for.

MPI_Pcontrol(0) pauses a rank's logging, and MPI_Pcontrol(1) resumes it. Messages
and collectives keep their numbers across the pause.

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

Each rank puts its calls into a mapped file, the _journal_
_DIR_/.rank-_N_.mtr.journal. Each rank also has a helper process, *write-log*, which
moves the calls to the log five times a second, and outlives the rank. If the helper
is killed too, readers take the rest from the journal, so copy _DIR_ as a whole.
Either way the log has every call that was entered. Where _DIR_ allows no mapped
files, the journal is in memory, and only the helper can save it.

Ask *muster-trace-stuck*(1) about a job that hangs or has died; other commands need
*--salvage*. Each log of such a job ends with the instant "still running" or "ended",
at the last moment when the rank was alive. That instant has the attribute *signal* after
a crash, or *status* after a call of *exit*.

If a write fails, as on a full disk, or the helper does not answer for a minute,
that rank says so once and runs on without logging, and _OUT_ is not written.
Neither this nor a failed merge changes the exit status. A forked child logs
nothing.

# EXIT STATUS

The program's; or 2 if it could not be started.

# EXAMPLES

Record a job of 8 ranks and merge its logs as it ends. Then list the lines of the
program at which it spent its time in MPI.

```
mpirun -n 8 muster trace record -o logs --merge run.mtr -- ./app input.txt
muster trace stats run.mtr --by site
```

# LIMITS

- The program must call MPI through the dynamic linker. One that takes MPI's
  functions from *dlsym* on that library is not recorded, and says so as it exits.
- Processes that MPI_Comm_spawn starts are not recorded, and partitioned messages
  (MPI_Psend_init) are not logged as messages. muster says so on standard error when
  the program uses either. One-sided calls are states without messages.
- MPICH does not tell what MPI_Isendrecv has received. The size is then unknown.
  If that call has a wildcard, later receives that match the wildcard are left
  without a partner, and *muster trace stats* counts them as unmatched.
- Threads that use one peer, communicator and tag at the same moment have no order
  in MPI, so their messages may be paired crosswise.
- A rank keeps 70 bytes for each peer and tag that it uses on a communicator. Its
  helper keeps 150 bytes for each communicator, and stops logging, with a message,
  after a million.
- Open MPI takes quadratic time to list a communicator's ranks. The recorder asks
  for them for each new communicator that is not a duplicate.

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-stuck*(1), *muster-trace-stats*(1),
*muster-trace*(3)
