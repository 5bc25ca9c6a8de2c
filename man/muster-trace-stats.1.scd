muster-trace-stats(1)

# NAME

muster-trace-stats - sum up time, messages, GPU work, steps and counters

# SYNOPSIS

*muster trace stats* [_options_] _IN_... [_FILTER_] [*--by* _KEYS_] [*--against* _OLD_...]

# DESCRIPTION

Times are seconds. A window clips states as *muster-trace-extract*(1) does.
Names, categories and kinds choose what is counted; other states still take their
time from those around them. If the trace has nothing for a table, a note says so.

*--by* *name*
	The default; by falling exclusive time. *calls* counts states, and *events*
	the other events of the name. *inclusive* is the sum of the states'
	durations, so recursion counts twice. *exclusive* is the time for which one
	was the innermost. *imbalance* is the highest exclusive time on one rank, the
	*busiest*, over the mean of all ranks. *bytes* are those of the messages,
	collectives and transfers in its states. *--columns* can add *min*, *max* and
	*category*. The span that PyTorch's profiler puts around all comes last.

*--by* *rank*
	*events*, *calls*, the exclusive *time* of the chosen names over all its
	threads, the messages *sent* and *received*, *bytes_sent*, *bytes_received*,
	*unmatched* and *backward*. *mpi_share* is the part of the rank's life that its
	thread with the most of it spends in MPI; *--columns* can add that time as *mpi*.
	The rank with the least is the slowest, since the others wait for it there.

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
	the first start to the last end, and the *idle* part of that which none covers.
	*communication* is the time in which an NCCL or RCCL kernel runs, *compute* that in
	which another kernel does, and *overlap* that with both. They are known by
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
	The inputs after this word are another run. Each row has its time, or a pair its
	bytes and a counter its mean, beside the old one, with their *difference* and
	*ratio*; the largest difference comes first. *--columns* can add any other column
	_X_, and *old\_*_X_.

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

The other options are those of *muster*(1) and *muster-traces*(7).

# EXAMPLES

```
muster trace stats run.mtr | head
muster trace stats run.mtr --by rank,name --name 'MPI_*'
muster trace stats run.mtr --by site | head
muster trace stats logs/ --against run.mtr | head
```

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-waits*(1), *muster-trace-report*(1)
