muster-trace-stats(1)

# NAME

muster-trace-stats - sum up time, messages, GPU work, steps and counters

# SYNOPSIS

*muster trace stats* [_options_] _IN_... [_FILTER_] [*--by* _KEYS_] [*--against* _OLD_...]

# DESCRIPTION

Prints one table of sums, which *--by* chooses. Times are in seconds. If the trace has
nothing for that table, a note says so.

*--since* and *--until* clip states as in *muster-trace-extract*(1).

*--name* _GLOB_
	Count only the names that match. As with *--category* and *--kind*, a state that is
	not counted still reduces the exclusive time of the state around it.

*--by* *name*
	The default; by falling exclusive time. *calls* counts states, and *events*
	the other events of the name. *inclusive* is the sum of the states'
	durations, so recursion counts twice. *exclusive* is the time for which a state of
	the name was the innermost. *busiest* is the rank with the highest exclusive time, and
	*imbalance* is that time divided by the mean of all ranks. *bytes* are those of the messages,
	collectives and transfers in its states. *--columns* can add *min*, *max* and
	*category*. The span that PyTorch's profiler puts around a whole profile comes last.

*--by* *rank*
	*events*, *calls*, the exclusive *time* of the chosen names over all its
	threads, the messages *sent* and *received*, *bytes_sent*, *bytes_received*,
	*unmatched* and *backward*. *mpi_share* is the fraction of the rank's life that is
	spent in MPI, by the thread that spends most there; *--columns* can add that time as
	*mpi*. The rank with the lowest share is the slowest, since the others wait for it
	in MPI.

*--by* *pair*
	For each *sender* and *receiver*: the *messages* and *bytes* sent, how many
	were *received*, *unmatched* and *backward*.

*--by* *site*
	For each *name* and each *site* in the program that *muster-trace-record*(1)
	has seen it called from: the *function*, the *calls*, their exclusive *time*,
	and the *bytes* of the messages, collectives and transfers in them.

*--by* *rank*,*name*
	A list of any of *rank*, *thread*, *name*, *category* and *site* gives *calls*,
	*inclusive*, *exclusive* and *bytes* for each combination. Threads come with
	their *thread_name*. A name in two categories has two rows; *--columns* can add
	*category*.

*--by* *gpu*
	For each rank, of its kernels, copies and memsets on all streams: the *span* from
	the first start to the last end, and the *idle* time within that span.
	*communication* is the time in which an NCCL or RCCL kernel runs, *compute* that in
	which another kernel does, and *overlap* that with both. GPU work is recognised by
	PyTorch's categories, or by the names that Score-P and rocprof give to streams.

*--by* *step*
	For each step: on how many *ranks* it lies wholly in the window, its *min*,
	*median* and *max* duration, and the *slowest* rank. *index* counts the steps of one
	name from 0. With *step*,*rank*, each rank's *duration*.

*--step-name* _GLOB_
	The states that are steps. Default: ProfilerStep#\*, on the CPU. May be repeated.

*--by* *counter*
	For each counter: its *samples* that are numbers, and their *min*, *mean* and *max*.
	*counter*,*rank* keeps the ranks apart.

*--against* _OLD_...
	Compare with another run, whose inputs follow this option. Each row has its new and
	its old time (for a pair, bytes; for a counter, the mean), with their *difference*
	and *ratio*; the largest difference comes first. *--columns* can add any other
	column _X_, and *old\_*_X_.

*--json*
	One document with *names*, *ranks*, *pairs*, *gpus* and *counters*; *--by* can add
	*sites*, *steps* or *rows*. Each time is also given in nanoseconds. The totals are
	*events*, *sent*, *received*, *bytes*, the matched *messages*, *unmatched*,
	*backward*, *unclosed* and *stray_leaves*. With *--against*, only the compared rows.

A send or receive is _unmatched_ if its partner is not in the window, unless its
peer is a rank that *--rank* leaves out. A message is _backward_ if it was
received before it was sent, which shows that the clocks disagree. Both are
counted on standard error too.

A cell is empty, or null in JSON, if the filter leaves it uncounted: the messages
under *--name*, what a rank outside *--rank* sent or received, or the imbalance of
one rank.

_FILTER_ stands for the options that choose events by time, rank, thread, name or
kind; *muster-traces*(7) has them all. The other options are those of *muster*(1).

# EXAMPLES

Show the names that took the most time.

```
muster trace stats run.mtr | head
```

Show each rank's time in each MPI call.

```
muster trace stats run.mtr --by rank,name --name 'MPI_*'
```

Show the lines of a recorded program that spent the most time in MPI.

```
muster trace stats run.mtr --by site | head
```

Show what has changed most between an earlier run, run.mtr, and the one in logs/.

```
muster trace stats logs/ --against run.mtr | head
```

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-waits*(1), *muster-trace-report*(1)
