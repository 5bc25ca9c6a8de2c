muster-trace-cat(1)

# NAME

muster-trace-cat - print events as text, in time order

# SYNOPSIS

*muster trace cat* [_options_] _IN_...

# DESCRIPTION

Prints a row for each event, with the columns of *muster-traces*(7).

*--relative*
	Print times from the trace's first event. A double, which is all that awk
	has, cannot hold the nanoseconds of a time since 1970.

The other options are those of *muster*(1).

# EXAMPLES

```
muster trace cat run.mtr | head
muster trace cat logs/ --relative --columns time,rank,kind,name --to csv
```

# SEE ALSO

*muster*(1), *muster-traces*(7)
