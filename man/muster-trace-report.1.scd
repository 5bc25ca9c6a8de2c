muster-trace-report(1)

# NAME

muster-trace-report - write findings, a timeline and tables as one web page

# SYNOPSIS

*muster trace report* [_options_] _IN_... [_FILTER_] *-o* _FILE_.html

# DESCRIPTION

Writes one HTML file that sums up a run. The page needs no network or server,
and stays under 10 MB for a trace of any size.
It has, from the top:

- the findings of *muster-trace-waits*(1) and *muster-trace-stats*(1) in sentences,
  and the notes that came while the trace was read;
- a timeline in the colours of *muster-trace-plot*(1), with the critical path;
- the first rows of those commands' tables;
- the bytes and messages between each two ranks, or between 128 groups of them.

In the timeline, the wheel or *+* and *-* zoom in time, and the wheel with Shift
zooms in ranks. Dragging or the arrow keys pan, and a double click shows all. The
pointer tells what lies under it.

A trace of up to 120,000 changes of state is drawn exactly. A larger one is summed
up in cells at several scales, each of which shows the two names with the most time.
Below the timeline is the *muster trace extract* command that cuts out what is in
view. Open its output in Perfetto, or make a report of it, for more detail.

*-o*, *--output* _FILE_
	Where to write. Default: standard output, unless that is a terminal.

*-f*, *--force*
	Replace _FILE_.

*--since* _TIME_, *--until* _TIME_
	Report on this window of time. A _TIME_ is in seconds or has a unit,
	and may count from the first or last event: 1.5, 250ms, start+10ms, end-1s.

*--step-name* _GLOB_
	The states that are steps, as for *muster trace stats --by step*.

_FILTER_ stands for the options that choose events by time, rank, thread, name or
kind; *muster-traces*(7) has them all. The other options are those of *muster*(1).

The timeline needs a browser from 2023 or later.

# EXAMPLES

Report on a whole run.

```
muster trace report run.mtr -o run.html
```

Report on its second millisecond, straight from a folder of logs.

```
muster trace report logs/ --since start+1ms --until start+2ms -o part.html
```

# SEE ALSO

*muster*(1), *muster-trace-waits*(1), *muster-trace-extract*(1), *muster-perfetto*(7)
