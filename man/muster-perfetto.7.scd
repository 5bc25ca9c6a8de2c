muster-perfetto(7)

# NAME

muster-perfetto - what muster writes for the Perfetto viewer

# SYNOPSIS

```
muster trace merge profiles/ -o all.pftrace
muster trace extract run.mtr --every 10s -o 'part-%n.pftrace'
```

# DESCRIPTION

An output whose name ends in .pftrace is in Perfetto's own format. The first command
above merges a folder of profiles into one such file, and the second cuts a trace into
files of ten seconds each.

Each rank is a process named "rank _N_", with leading zeros so that they sort,
and each of its threads is a thread there.
Times keep their nanoseconds. If any lies before 0, all count from the first event.
Events become the following, where a _slice_ is a bar on a track:

[[ state
:< a slice, with its attributes as arguments
|  send, recv
:  instants, and an arrow between them
|  collective
:  an instant at its end, with its duration
|  flow
:  an arrow to each step, and from the latest step to each end. It joins the
   states around these, or instants where there are none, or the slices that the
   attribute *bp* names; see *muster-chrome*(7).
|  counter
:  a track for each location and name. It has the thread's name too if other
   threads of the rank set that counter.

A message or a collective that has the name of a state is called "send", "recv"
or "collective" instead, with its name as an argument. So a query counts the call
once.

A state that overlaps another without nesting goes to a track of its own, and a
leave that closes nothing is an instant. A state that is never closed has the
duration -1. It ends with the trace only if an arrow from a later slice leads to
it, or to an unclosed state around it.

Perfetto draws no arrow for a message that arrives before it was sent. A flow's
arrow to a slice that is over when the other begins may point the other way.

Besides the events, the file holds categories, hosts and the names of threads. A
note names what else the trace has, such as colours, as left out. So it does with
the names, times and attributes of flows between slices, and the categories and
attributes of counters.

# LIMITS

muster does not read this format, so *--verify* does not work with it. A browser
holds a few hundred MB of it; *extract* makes smaller pieces.

Events wait in *--tmpdir* when they outgrow *--memory*, and nothing is written
until the last has come. The limit on open states of *muster*(1) applies, and
twice that many arrows may be open at one time.

# SEE ALSO

*muster-traces*(7), *muster-chrome*(7), *muster-trace-extract*(1)
