muster-trace-stuck(1)

# NAME

muster-trace-stuck - say why a job hangs or has died

# SYNOPSIS

*muster trace stuck* [_options_] _IN_...

# DESCRIPTION

Reads the logs that *muster-trace-record*(1) has written, while the job runs or
after it has ended. It prints a row for each rank, and then the verdict:

	A deadlock holds ranks 1-2, for 41 min: rank 1 waits in MPI_Allreduce
	(step.c:18) for rank 2; rank 2 waits in MPI_Waitall (halo.c:12) with tag 8 for
	rank 1. Rank 1 has sent rank 2 a message with tag 7, which no receive takes.
	Behind that, ranks 0,3 have waited for up to 41 min.

Where the rows are TSV, CSV or JSON Lines, as in a pipe, the verdict is a note on
standard error. *--to table* keeps the two together.

Logs that break off need no *--salvage* here; other damage does. Other programs'
traces show which call a rank is in, but seldom whom it waits for.

# ROWS

[[ *state*
:< what has become of the rank; see below
|  *call*
:  the MPI call that it is in; empty outside MPI
|  *duration*
:  for how long it has been in that call, or outside MPI, until it was last alive
|  *waits_for*
:  the ranks that it waits for
|  *peer*, *tag*, *comm*
:  those of the first message or collective that it waits for; a communicator goes by its name, if it has one
|  *site*
:  where the program made the call; outside MPI, where it made *last_call*

*--columns* can add the site's *function*. Of a rank's threads, the row shows the
first that waits for particular ranks, or else the first that is in MPI. A further
thread that waits for a message from any rank, while the rank's first thread makes MPI
calls too, is taken for a background listener and ignored.

The *state* is one of:

[[ *running*
:< its log is still being written, as far as the file system's locks tell
|  *finished*
:  it has been through MPI_Finalize
|  *crashed*
:  by a signal that it brought on itself, such as SIGSEGV
|  *aborted*, *exited*
:  it called MPI_Abort, or *exit* without MPI_Finalize
|  *killed*
:  it ended in any other way
|  *paused*
:  MPI_Pcontrol has turned its logging off
|  *cut*, *missing*
:  its log stops without saying why, or is not among the inputs

*--json*
	One document with the *culprits*, the *verdict* and the *ranks*. Each rank has
	its row's columns, with *duration_ns*, *waits_for* as a list, and the communicator's key and
	*comm_name*.

# WHO WAITS FOR WHOM

A receive waits for its sender until the sender has sent a matching message; a
wildcard receive waits for any rank of the communicator. A send waits until its receive is
posted. A wait for several requests blames its sends only if nothing else is
missing. A loop of polls waits for any of the things that it asks for. Where both
ends are posted, a rank waits for a peer that is outside MPI.

In a collective, a rank waits for the members that have not entered it. That
includes the calls that make communicators, collective MPI-IO, and fences. The
other side of MPI_Comm_accept, MPI_Comm_connect and MPI_Comm_join is not known.

The _culprits_ are where the chains of waiting end: the ranks of a cycle, and
the ranks that wait for nobody. If one rank has brought the job down, it is named in
place of those that wait for nobody. That rank is the first to crash, abort or exit, or
one that was killed half a second before the rest. A rank that had been waiting for over
a second by then does not count, unless it died of a fault such as SIGSEGV.

# EXIT STATUS

0 with a diagnosis; 1 if the job ended well; 2 on an error.

# EXAMPLES

Explain the job whose logs are in the folder hung/.

```
muster trace stuck hung/
```

Print only the ranks to blame, for a script.

```
muster trace stuck hung/ --json | jq .culprits
```

# SEE ALSO

*muster*(1), *muster-trace-record*(1), *muster-traces*(7)
