muster-trace-ls(1)

# NAME

muster-trace-ls - list a trace's ranks, times, event counts, names and corrections

# SYNOPSIS

*muster trace ls* [_options_] _IN_...

# DESCRIPTION

Prints rows of *item*, *name* and *value*: the format, the ranks, the times of
the first and the last event, the events of each kind, each name and
communicator, and each correction that the clocks have had.

*--json*
	Print one JSON object instead, with these keys:

[[ *format*
:< the inputs' formats, joined with "+"
|  *ranks*
:  how many, counting those that logged nothing
|  *events*, *kinds*
:  how many in all, and of each kind
|  *start_ns*, *end_ns*
:  null without events; *start* and *end* have them as strings of seconds
|  *locations*
:  rank, thread, name, host, events, start and end
|  *names*
:  name, colour, category
|  *communicators*
:  key, name, members, remote; ranks as in "0-3,8,15-9:-2"
|  *corrections*
:  method, rank (null for all), least_ns, most_ns, count
|  *attributes*
:  those of the whole trace

The other options are those of *muster*(1).

# EXAMPLES

See what a trace holds.

```
muster trace ls run.mtr
```

Count the events of each kind in a folder of logs.

```
muster trace ls logs/ --json | jq .kinds
```

# LIMITS

Of a native file it reads only the summary at the end, and no events. So it
notices that a file is cut short; to find damage among the events, use
*muster-check*(1).

# SEE ALSO

*muster*(1), *muster-traces*(7)
