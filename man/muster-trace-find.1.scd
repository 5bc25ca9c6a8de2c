muster-trace-find(1)

# NAME

muster-trace-find - search a trace by time

# SYNOPSIS

*muster trace find* [_options_] _IN_... *--at* _TIME_ [_FILTER_]++
*muster trace find* [_options_] _IN_... *--before*|*--after* _TIME_ [*-n* _N_] [_FILTER_]

# DESCRIPTION

Finds rows by binary search, so that the time it takes hardly depends on a
native trace's size. A _TIME_ is in seconds or has a unit, and may count from the
first or last event: 1.5, 250ms, start+10ms, end-1s.

*--at* _TIME_
	The states with enter <= _TIME_ < leave, by rank and thread, outermost first. It
	prints their enters, or with *--states* their rows. A state without a leave
	is open through the trace's last event, so *--at end* shows where a killed
	job stood. With *--messages*, the messages that were under way.

*--before* _TIME_
	The last events that lie before _TIME_.

*--after* _TIME_
	The first events that lie at or after _TIME_.

*-n*, *--count* _N_
	How many rows *--before* or *--after* prints. Default 1.

*--each-rank*
	Print that many rows for every rank, rank by rank. A message counts for both its ranks.

*--states*, *--messages*
	Look for states or for messages instead of events. A state lies at its start,
	and a message at its later end.

*--min-duration* _TIME_
	Only the states that last at least so long. It implies *--states*.

*--rank* _RANKS_
	Only these ranks, such as 0-3,8.

_FILTER_ stands for the options that choose events by time, rank, thread, name or
kind; *muster-traces*(7) has them all. The other options are those of *muster*(1).

# EXIT STATUS

0 if a row was found; 1 if none was; 2 for an error.

# EXAMPLES

Show which states rank 3 was in, 1.5 ms into the run.

```
muster trace find run.mtr --at start+1.5ms --rank 3
```

Show the last three events of every rank. The nanosecond takes in those at the very end.

```
muster trace find run.mtr --before end+1ns -n 3 --each-rank
```

Find the first state that lasted 10 microseconds or more.

```
muster trace find run.mtr --after start --states --min-duration 10us
```

# LIMITS

A search for a rare name, kind, depth or duration may have to read much of the
trace before it finds one. *--messages* reads back to the trace's start
if it meets a send or a receive that has no partner, and with *--at* reads on to
the end.

*--before* and *--each-rank* collect their rows before they print them, in *--tmpdir*
if they outgrow *--memory*.

RLOG files are read through once and then searched in place. Other formats are
first copied to *--tmpdir* if the search needs several passes. Merge such a trace
into a .mtr file if you will search it often.

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-cat*(1)
