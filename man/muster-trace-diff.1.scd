muster-trace-diff(1)

# NAME

muster-trace-diff - tell whether two traces have the same event rows

# SYNOPSIS

*muster trace diff* [_options_] _A_ _B_++
*muster trace diff* [_options_] _A_... *--with* _B_...

# DESCRIPTION

Compares the rows that *muster trace cat* would print, whatever the formats.
Colours, hosts, sequence numbers and clock corrections are not compared. If the
traces differ, it prints the first differing row of each, and names the columns
that differ.

*--with*
	The inputs before this option are one trace, and those after it the other.

The other options are those of *muster*(1), which hold for both sides, and
*--as-rank* of *muster-traces*(7).

# EXIT STATUS

0 if they are the same; 1 if they differ; 2 for an error.

# EXAMPLES

Check that a merged trace has the events of the logs that it was made from.

```
muster trace diff log.*.mtr --with run.mtr
```

Compare a table on standard input with a trace.

```
muster trace cat run.mtr | muster trace diff - run.mtr
```

# SEE ALSO

*muster*(1), *muster-traces*(7)
