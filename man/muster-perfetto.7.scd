muster-perfetto(7)

# NAME

muster-perfetto - what muster writes for the Perfetto viewer

# SYNOPSIS

```
muster trace merge profiles/ -o all.pftrace
muster trace extract run.mtr --every 10s -o 'part-%n.pftrace'
```

# DESCRIPTION

Each rank is a process named "rank _N_", with leading zeros so that they sort,
and each location a thread.
Times keep their nanoseconds. If any lies before 0, all count from the first.

[[ state
:< a slice, with its attributes as arguments
|  send, recv
:  instants, and an arrow between them
|  collective
:  an instant at its end, with its duration
|  flow
:  an arrow between the slices around its ends, or instants where there are none
|  counter
:  a track for each location and name

A state that overlaps another without nesting goes to a track of its own. One
that outlasts a state which began with it, after something inside both has begun
then too, is cut in two there. A state that is never closed ends with the trace,
and a leave that closes nothing is an instant.

Perfetto draws no arrow for a message that arrives before it was sent.

Of the definitions it holds categories, hosts and the names of locations. The
others are named as left out, and so are the names, times and attributes of flows
between slices, and the categories and attributes of counters.

# LIMITS

muster does not read this format, so *--verify* does not work with it. A browser
holds a few hundred MB of it; *extract* makes smaller pieces.

Events are written as they come. Open states have the limit of *muster*(1). A flow
that is tied to one counts as one more, and the first as four.

# SEE ALSO

*muster-traces*(7), *muster-chrome*(7), *muster-trace-extract*(1)
