muster-trace-diff(1)

# NAME

muster-trace-diff - tell whether two traces have the same event rows

# SYNOPSIS

*muster trace diff* [_options_] _A_ _B_++
*muster trace diff* [_options_] _A_... *--with* _B_...

# DESCRIPTION

Compares the rows that *muster trace cat* would print, whatever the formats.
Colours, hosts, sequence numbers and corrections are not among them. If they
differ, it prints the first such row of each side, and names the columns.

*--with*
	The inputs after this word are the other side.

The other options are those of *muster*(1), which hold for both sides, and
*--as-rank* of *muster-traces*(7).

# EXIT STATUS

0 if they are the same; 1 if they differ; 2 for an error.

# EXAMPLES

```
muster trace diff log.*.mtr --with run.mtr
muster trace cat run.mtr | muster trace diff - run.mtr
```

# SEE ALSO

*muster*(1), *muster-traces*(7)
