muster-trace-merge(1)

# NAME

muster-trace-merge - merge event logs into one trace, ordered by time

# SYNOPSIS

*muster trace merge* [_options_] _IN_... [*-o* _OUT_]++
*muster trace convert* [_options_] _IN_... [*-o* _OUT_]

# DESCRIPTION

Writes the events of all the inputs in order of time (see *muster-traces*(7)), with
their clock measurements applied and their names and communicators unified. The
events are the same for any order of arguments, any number of threads, and any
grouping into earlier merges; but text tables that share a rank and have no *seq*
column must be merged in one command, which numbers their messages. Every byte of a
native input is verified. *convert* is another name for *merge*.

A note says so if one rank begins after another has ended, since their clocks
then disagree; see *muster-trace-sync*(1).

Native logs state their job's size. If several are given, and ranks are missing,
the output is written and the exit status is 1.

*-o*, *--output* _OUT_
	Where to write, in the format that the extension names. Default: a native trace
	on standard output.

*--expect* _N_
	Fail unless the inputs have _N_ ranks.

*--partial*
	Accept missing ranks, with a note and exit status 0.

*--rank* _RANKS_
	Take only these ranks, such as 0-3,8. Others may be missing.

The other options are those of *muster*(1).

# EXIT STATUS

0 when done; 1 if logs are missing, *--salvage* left something out, or
*--remove-inputs* kept the inputs; 2 otherwise.

# EXAMPLES

Merge a job's logs into one native trace.

```
muster trace merge log.*.mtr -o run.mtr
```

Pass the merged trace through a pipe; or take the names of the logs from a pipe, and fail
unless there are 8 ranks.

```
muster trace merge log.*.mtr | muster trace cat - | head
ls logs/*.mtr | muster trace merge @- --expect 8 -o run.mtr
```

# LIMITS

A per-rank input needs about 70 KiB while it is open, more with large attributes,
and a merged one up to 25 MiB. When that passes half of *--memory*, the inputs are
merged in groups through a temporary file, which takes about as much room as the output.

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-formats*(7)
