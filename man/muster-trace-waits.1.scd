muster-trace-waits(1)

# NAME

muster-trace-waits - say why a job was slow: who waited, and what caused it

# SYNOPSIS

*muster trace waits* [_options_] _IN_... [_FILTER_] [*--by* *cause*|*rank*|*name*|*site*|*path*|*wait*]

# DESCRIPTION

Finds the time that ranks have lost in waiting for each other, and traces each
wait back to the work that caused it. The findings come first:

```
41% of the run is waiting; 87% of that goes back to `remesh` on rank 12 (mesh.f90:348).
```

A table of the causes follows; on a terminal, the first ten. Where the rows are TSV,
CSV or JSON Lines, as in a pipe, the findings are notes on standard error. *--to
table* keeps the two together. A trace without messages or collectives says so, and
has no rows.

*--by* *cause*
	The default. For each *rank* and what it did, by *name*, *site* and
	*function*: the waiting that this has *caused*, and its *share* of all.

*--by* *rank*|*name*|*site*
	The time *waited* there, the waiting *caused*, and the time on the *critical*
	path. *waited* is the sum of *late_sender*, *late_receiver* and *collective*. A
	rank also has its time *outside_mpi*.

*--by* *path*
	The *time* on the critical path of each rank and name.

*--by* *wait*
	Each wait: its *start*, how long it has *waited*, the *late_rank*, its *kind* and
	its call.

*--json*
	One document: the *findings*; *wait_ns*, *run_ns* and *wait_share*; the
	*efficiency*; *clocks_repaired*; and the rows of *ranks*, *causes* and
	*critical_path*. *--by* can add *names*, *sites* or *waits*.

_FILTER_ stands for the options of *muster-traces*(7) that choose events. Here they
choose which waits are explained: by their rank and thread, by the name
of their call, by *--kind* recv, send or collective, and by their part of a window.
Their causes are sought in the whole trace. The critical path and the efficiencies
are those of all ranks between *--since* and *--until*.

The other options are those of *muster*(1).

# WAITS

*Late sender*
	A receiver waits from the start of the call that completes its receive, or of the
	last probe before it was posted, until the sender's call starts.

*Late receiver*
	A send that blocks, or a call that completes one, waits until the receive is
	posted, if that happens during it.

*Collective*
	A rank waits for the last one that it needs: the root in a broadcast or scatter,
	the lower ranks in a scan, and otherwise all that came before it left. In a
	reduce or gather only the root waits.

A library may hold a call for longer than these rules do: a long send until the
receiver is back in MPI, or a broadcast, scatter, reduce or gather until other ranks
come. A blocking call that is held until such a partner arrives counts as waiting, if it
is held for over 0.1 ms and for over twice as long as the partner's call takes.

A call with several partners, such as MPI_Waitall, waits once, for the last. Tests
and probes that find nothing count as one call if no state and at most 1 ms lie
between them; in a recorded log, sleep between them does not count towards that.
MPI_Init and MPI_Finalize are left out: the _run_ lies between them.

If a send or receive lies in no MPI call, the innermost state around it stands for
the call. Some collectives are logged only as states: all of them in the MPE
formats, and calls such as MPI_Comm_dup, MPI_Win_fence and collective MPI-IO in
recorded logs. The _n_-th such call on one rank is matched with the _n_-th on the
others. Other one-sided calls show no waits. Receives that lie in no state, or whose
sends are not in the trace, are counted in a note.

In PyTorch profiles, NCCL and RCCL kernels are the collectives. They are matched by
process group, operation and *Seq*; without that number, if they overlap and end
within 1 ms of each other. What a rank does is then the kernel or copy on its GPU,
or while that is idle, the program's innermost annotation.

# CAUSES

Two ranks were last together when one last waited for the other, or when both were
in a collective that needs all ranks. Since then, the late rank has spent more time
than the waiting one on some activities. The wait is shared among those activities,
in proportion to that extra time. One of them may be waiting: its share is passed on
to the late rank's own waits, until it reaches work. So the caused times sum to the
waited times.

Work in no state is named after the call that ends it, as "work before MPI_Send" with that
call's site. A rank that began later than the other has the cause "start-up".

The _critical path_ runs back from the rank that ends last, and at each wait goes
over to the late rank. Only what lies on it can make the run shorter.

With _U_ the time that a rank's first communicating thread spends outside MPI, *load
balance* is the mean _U_ divided by the highest _U_, *communication* is the highest
_U_ divided by the time of the run, and *parallel* efficiency is their product. GPU
profiles have none; see *muster trace stats --by gpu*.

A trace does not show how threads wait for each other. But if a thread lives wholly
within one stretch of that first thread's work, and the stretch ends soon after the
thread does (within 5% of the thread's life), the first is taken to have joined it.
The joined thread then stands for the first on the critical path and in _U_.

# CLOCKS

If a message is received before it is sent, or a collective ends before a rank that
it needs has begun, the clocks are first repaired as *muster-trace-sync*(1) does. A
note says by how much, and how far a wait may still be off. If the clocks cannot be
repaired, that is an error.

# EXIT STATUS

0 when done, also if nobody waits; 2 on an error.

# EXAMPLES

Say how much of the run was waiting, and which work caused it.

```
muster trace waits run.mtr
```

Show how long each rank waited, and how much waiting it caused.

```
muster trace waits run.mtr --by rank
```

Get the causes as JSON.

```
muster trace waits run.mtr --json | jq .causes
```

# LIMITS

It keeps 12 bytes for each enter and leave, and 80 for each wait. What outgrows
*--memory* goes to *--tmpdir*, except for a hundredth, which stays in memory. With the
default of 1G there may be
524,288 threads, and 2.7 million requests that are open at one time.

Each wait is shared among all the names that its partner has used since the two were
together. So the command is slow if a rank uses thousands of different names
in that time.

# SEE ALSO

*muster*(1), *muster-trace-report*(1), *muster-trace-stats*(1),
*muster-trace-stuck*(1), *muster-trace-record*(1)
