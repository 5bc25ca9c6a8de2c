muster-trace-stats(1)

# NAME

muster-trace-stats - sum up time by name, rank or call site, and messages between ranks

# SYNOPSIS

*muster trace stats* [_options_] _IN_... [_FILTER_] [*--by* *name*|*rank*|*pair*|*site*]

# DESCRIPTION

Times are seconds. A window clips states as *muster-trace-extract*(1) does.
*--name* and *--kind* choose what is counted; other states still take their time
from those around them.

*--by* *name*
	The default; by falling exclusive time. *calls* counts states, and *events*
	the other events of the name. *inclusive* is the sum of the states'
	durations, so recursion counts twice. *exclusive* is the time for which one
	was the innermost. *imbalance* is the highest exclusive time on one rank, the
	*busiest*, over the mean of all ranks. *--columns* can add *min*, *max* and
	*category*.

*--by* *rank*
	*events*, *calls*, the exclusive *time* of the chosen names over all its
	threads, the messages *sent* and *received*, *bytes_sent*, *bytes_received*,
	*unmatched* and *backward*. The rank with the least time in MPI calls is the
	slowest, since the others wait for it there.

*--by* *pair*
	For each *sender* and *receiver*: the *messages* and *bytes* sent, how many
	were *received*, *unmatched* and *backward*.

*--by* *site*
	For each *name* and each *site* in the program that *muster-trace-record*(1)
	has seen it called from: the *function*, the *calls*, their exclusive *time*,
	and the *bytes* of the messages, collectives and transfers in them.

*--json*
	The first three, as *names*, *ranks* and *pairs*, and with *--by site* also
	*sites*. Each time is also given in nanoseconds. The totals are *events*, *sent*, *received*, *bytes*, the matched
	*messages*, *unmatched*, *backward*, *unclosed* and *stray_leaves*.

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
muster trace stats run.mtr --by rank --name 'MPI_*'
muster trace stats run.mtr --by site | head
```

# SEE ALSO

*muster*(1), *muster-traces*(7)
