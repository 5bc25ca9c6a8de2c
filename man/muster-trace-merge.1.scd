muster-trace-merge(1)

# NAME

muster-trace-merge - merge event logs into one trace, ordered by time

# SYNOPSIS

*muster trace merge* [_options_] _IN_... [*-o* _OUT_]++
*muster trace convert* [_options_] _IN_... [*-o* _OUT_]

# DESCRIPTION

Writes the events of all the inputs in the one order of *muster-traces*(7), with
their clock measurements applied and their names and communicators unified. The
events are the same for any order of arguments, any number of threads, and any
grouping into earlier merges; but tables without *seq* that share a rank must be
merged together. Every byte of a native input is verified.

A note says so if one rank begins after another has ended, since their clocks
then disagree; see *muster-trace-sync*(1).

Native logs state their job's size. If there are several, and ranks are missing,
the output is written and the exit status is 1.

*--partial*
	Accept that, with a note.

*--rank* _RANKS_
	Take only these ranks, such as 0-3,8. Others may be missing.

The other options are those of *muster*(1).

# EXIT STATUS

0 when done; 1 if logs are missing, *--salvage* left something out, or
*--remove-inputs* kept them; 2 otherwise.

# EXAMPLES

```
muster trace merge log.*.mtr -o run.mtr
muster trace merge log.*.mtr | muster trace cat - | head
find logs -name '*.mtr' | muster trace merge @- --expect 8 -o run.mtr
```

# LIMITS

A per-rank input needs about 70 KiB while it is open, more with large attributes,
and a merged one up to 25 MiB. When that passes half of *--memory*, the inputs are
merged in groups through a temporary file, which takes about as much room as the output.

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-formats*(7)
