muster-trace-shift(1)

# NAME

muster-trace-shift - add offsets to the times of all ranks or of some

# SYNOPSIS

*muster trace shift* [_options_] _IN_... _OFFSET_... [*-o* _OUT_ | *--in-place*]

# DESCRIPTION

Moves events in time by amounts that you give; *muster-trace-sync*(1) finds such
amounts by itself. An _OFFSET_ is one of *--by*, *--drift*, *--offsets* and *--zero*.
Several add up, and each is computed from the original times. The result
is sorted anew within *--memory*, and *muster trace ls* shows what was added. A
rank's own events keep their order: one that would fall before its predecessor is
given the predecessor's time, and counted as _held_. A time that would overflow is an error.

If the input is one native file and all its ranks get the same constant, its events
are copied without being decoded. A per-rank log then stays a per-rank log.

*--by* [_RANKS_=]_TIME_
	Add _TIME_ to all ranks, or to some. May be repeated.

*--drift* [_RANKS_=]_RATE_
	Add this share of the time since the trace's first event: 12ppm, -300ppb or
	1.2e-5.

*--offsets* _TABLE_
	A table as in *muster-trace-table*(5), with the columns *rank* and *offset*.
	With a column *at*, a rank may have several rows: its offset is linear
	between them, and constant outside them.

	Or a bare list of seconds, on one line or in one column, lowest rank first.
	Ranks beyond its end stay as they are. If the trace's ranks have gaps, the
	list needs a value for each rank that is there, or for each number from the
	lowest to the highest.

*--zero*
	After the other offsets, move everything so that the first event is at 0.

*-o*, *--output* _OUT_
	Where to write, in the format that the extension names. Default: a native trace
	on standard output.

*--in-place*
	Replace each input, in its own format. All are written and synced before the
	first is renamed, and a failure leaves every one as it was; if a rename cannot
	be undone, the message names each file that is new. OTF2 archives,
	other programs' Chrome JSON, and per-rank CLOG2, IRLOG and CLOG files need *-o*. A foreign
	file is written anew from its events, and a table gets muster's columns. Nothing
	is replaced if that would lose something, or while a process is writing an input.

The other options are those of *muster*(1) and *muster-traces*(7).

# EXAMPLES

Make a trace start at time 0.

```
muster trace shift run.mtr --zero -o from-zero.mtr
```

Move rank 3 back by 250 microseconds, and add 12 microseconds for each second of the run.

```
muster trace shift run.mtr --by 3=-250us --drift 3=12ppm -o mended.mtr
```

Give each rank its offset from a list such as "0 0.001 -0.002 0", and replace the trace.

```
muster trace shift run.mtr --offsets offsets.txt --in-place
```

# SEE ALSO

*muster*(1), *muster-traces*(7)
