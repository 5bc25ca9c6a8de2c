muster-trace-find(1)

# NAME

muster-trace-find - search a trace by time

# SYNOPSIS

*muster trace find* [_options_] _IN_... *--at* _TIME_ [_FILTER_]++
*muster trace find* [_options_] _IN_... *--before*|*--after* _TIME_ [*-n* _N_] [_FILTER_]

# DESCRIPTION

Finds rows by binary search, so that the time it takes hardly depends on a
native trace's size.

*--at* _TIME_
	The states with enter <= _TIME_ < leave, by location and outermost first. It
	prints their enters, or with *--states* their rows. A state without a leave
	is open through the trace's last event, so *--at end* shows where a killed
	job stood. With *--messages*, the messages that were under way.

*--before* _TIME_
	The last rows that lie before _TIME_.

*--after* _TIME_
	The first rows that lie at or after _TIME_.

*-n*, *--count* _N_
	How many. Default 1.

*--each-rank*
	So many for every rank, rank by rank. A message counts for both its ranks.

A state lies at its start, and a message at its later end. The other options,
*--states*, *--messages* and *--depth* among them, are those of *muster*(1) and
*muster-traces*(7).

# EXIT STATUS

0 if a row was found; 1 if none was; 2 for an error.

# EXAMPLES

```
muster trace find run.mtr --at start+1.5ms --rank 3
muster trace find run.mtr --before end+1ns -n 3 --each-rank
muster trace find run.mtr --after start --states --min-duration 10us
```

# LIMITS

The index knows times and ranks. A search for a rare name, kind, depth or
duration reads until it meets one. *--messages* reads back to the trace's start
if it meets a send or a receive that has no partner, and with *--at* reads on to
the end.

*--before* and *--each-rank* hold their rows in memory.

RLOG files are read through once and then searched in place. Other formats are
first copied to *--tmpdir* if the question needs several looks; merge them once
to ask many.

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-cat*(1)
