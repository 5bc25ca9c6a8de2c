muster-trace-extract(1)

# NAME

muster-trace-extract - write a part of a trace as a trace

# SYNOPSIS

*muster trace extract* [_options_] _IN_... [_FILTER_] [*-o* _OUT_]

# DESCRIPTION

Writes the events that the filter chooses. A state that is open at *--since*
gets an enter at that time, with its attributes, and one that is open at
*--until* gets a leave at that time. A state that ends just at *--since* is left
out.

Messages keep their sequence numbers, so one with both ends in the window is still
paired, and one that the window cuts stays as a lone send or receive. Ranks keep
their numbers.

*--since* _TIME_, *--until* _TIME_
	The window of time to keep. A _TIME_ is in seconds or has a unit,
	and may count from the first or last event: 1.5, 250ms, start+10ms, end-1s.

*--rank* _RANKS_
	Only these ranks, such as 0-3,8.

*-o*, *--output* _OUT_
	Where to write, in the format that the extension names. Default: a native trace
	on standard output.

*--every* _TIME_
	Write a file for each stretch of this length, from *--since* or the first
	event. In _OUT_, *%n* stands for its number, from 0, and *%04n* for that with
	four digits. A stretch in which nothing happens or is open gets no file. All
	files get their names at the end; there may be up to 100,000.

*--min-duration* _TIME_
	Leave out the states that last less. That is judged before a window clips them.

*--depth* _D_
	Leave out the states that are nested deeper than level _D_. The outermost level is 0.

*--min-duration* and *--depth* thin out a trace that is too large for a viewer. They
keep all events other than enters and leaves. With either, the chosen ranks are read
from start to end, and may have one thread for each kilobyte of *--memory*.

_FILTER_ stands for the options that choose events by time, rank, thread, name or
kind; *muster-traces*(7) has them all. The other options are those of *muster*(1).

# EXAMPLES

Cut out the second millisecond.

```
muster trace extract run.mtr --since start+1ms --until start+2ms -o part.mtr
```

Keep two ranks.

```
muster trace extract run.mtr --rank 0-1 -o two.mtr
```

Write Chrome JSON without the short or deeply nested states.

```
muster trace extract run.mtr --min-duration 10us --depth 2 -o coarse.json
```

Cut a trace into files of ten seconds each.

```
muster trace extract run.mtr --every 10s -o 'part-%n.json'
```

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-formats*(7)
