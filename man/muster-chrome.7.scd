muster-chrome(7)

# NAME

muster-chrome - Chrome trace-event JSON, as PyTorch and other profilers write it

# SYNOPSIS

*muster trace merge* profiles/ *-o* all.json.gz

# READING

In this format a state is called a _slice_, and the row of a thread a _track_.

A file is an array of events, or an object with one under *traceEvents*. It may
be gzipped, whatever its name, and may come from a pipe. An array by itself need
not be closed, and may be empty.

Times
	*ts* and *dur* are read as decimals. A slice's start and end are rounded to
	the nearest nanosecond. *baseTimeNanoseconds* is added, whether it stands in
	the outermost object or in *viztracer\_metadata*.

Ranks
	A file is one rank: *distributedInfo.rank*, or else that of its folder, as in
	rank3/trace.json. *--as-rank* overrides both. Several files may have one rank.

	Failing those, ranks count from 0 in the order of the inputs, with a note. If
	another file states that number as its rank, the lowest free one is taken instead.
	A process's successive profiles share a rank. Those are files of one folder, host
	and pid that do not overlap in time, and are either named
	_WORKER_._TIME_.pt.trace.json, or are PyTorch's and differ only in numbers, without
	"rank" or "worker" in their names.

Threads
	Each pair of *pid* and *tid* that has events is a thread, with a name such as
	"python3 (GPU 0): stream 7". They are numbered over all the files of a rank:
	by process, then by thread, each by its sort index and then its id. Processes
	whose pid is a text come last.

Overlaps
	A slice that starts inside another and ends after it goes on a further
	thread, whose name ends in "(overlap 1)", and so on. Of slices that start
	together, the longer is the parent.

[[ *ph*
:[ *becomes*
|  X
:  a state; without *dur*, one that is never closed; with a negative one, an
   instant
|  B, E
:  a state. E closes the innermost B of its name, or else the innermost of all.
   Where they do not nest with the X of their track, those count as overlaps.
|  b, n, e
:  states and instants on threads named "async _CATEGORY_", one for each id that
   is open. An e with a name closes only a b of that name.
|  i, I
:  an instant
|  C
:  a counter for each argument, named "_NAME_ _KEY_", or _NAME_ for the key
   *value*. A counter belongs to its process, so all its values go to the thread that sets
   it first. Those of other threads get the attribute *tid*.
|  s, t, f
:  a flow. Each file's categories, names and ids get numbers of their own, from
   the rank times 10^12, or from 2^63 where the ids are texts or far apart.
|  M
:  the names and the order of threads
|  other
:  an instant that has *ph* among its attributes

*cat* is the name's category. *args*, and fields that mean nothing to muster,
are attributes. The other members of the outermost object are attributes of the
trace, up to 1 MiB in all. Those in which PyTorch's profiles differ, such as
*traceName*, go under the attribute "rank _N_", or "rank _N_, profile 2" and so
on, up to 8 MiB for all files.

An escape that is half a surrogate pair stays as its text, such as \\udce9.

## Flows

A flow belongs to the slice that Perfetto gives it. *bind\_id* with *flow\_out*
or *flow\_in* makes one too, which has no name. Unless the slice is the innermost
open state, the attribute *bp* says which it is:

[[ *next*
:< the next to start on its thread: an f without "bp": "e"
|  *previous*
:  the last to start, which is an instant or an X that has ended
|  *own*
:  the one that has it as its *bind\_id*
|  *none*
:  none: there is no slice, or the flow has started before

Where steps and ends have one time, the attribute *tie* keeps their order.

## What is not carried

*--remove-inputs* keeps inputs that have any of these. Nearly all profiles have
some of the following, so a note names them only with that option:

- A pid or a tid that gives way to a name; the ids of flows; sort indices, which
  only order threads; the times of metadata.
- The names of processes and threads without events, and all but the last of
  several names.

Any command that writes a trace names these in a note:

- Metadata other than names and labels.
- The tid of an asynchronous event, the *scope* of an id, and that it is local.
- Fields that mean nothing in their phase, such as *dur* on an instant; the name
  of an end that differs from its begin's; digits below a nanosecond.
- Members of the outermost object beyond that 1 MiB.

*--remove-inputs* also keeps a file whose array is not closed, and files whose rank
comes only from the order of the inputs, unless *--expect* or
*distributedInfo.world\_size* says how many there are.

# DAMAGE

A cut file, and a string with broken UTF-8 or with a quote, a backslash or a
control character that is not escaped, are errors. The byte that the message
names counts in the unpacked text. *--salvage* keeps all other events. A rank or
a base time that stood after a cut is lost with it.

*--salvage* also keeps strings with bare backslashes, such as Windows paths. If
one backslash of a string starts no escape, all of them are taken as they stand.

# WRITING

The output is strict JSON, gzipped if its name ends in .gz, for Perfetto and
chrome://tracing. It reads back as the same events.

- Times count from the first event, whose time is *baseTimeNanoseconds*.
- Each rank is a process named "rank _N_". Pids count from 1.
- A state is an X, with the attributes of its enter and its leave. One that is
  left while later ones are open gets a track of its own beside its thread.
- A state that is never closed is a B. If a closed one starts with it, it is an X
  that ends with the trace, since Perfetto would end a B with that child.
- A send and a receive are slices of no length, with an arrow between them by
  *bind\_id*. Viewers do not draw an arrow that ends before it starts.
- A collective is an instant at its end. It is called "collective" if a state has
  its name, so that a query counts the call once.
- A leave that closes nothing is an instant.
- A counter that several threads of a rank set has the thread as its *id*, except
  on thread 0.
- Perfetto ties a flow to the last X even if that has ended. So before a flow that
  belongs to the state around that X, there is an E that closes nothing. This
  fails only where the X, the flow and the state all end in one nanosecond.
- Entries are not sorted. The end of an arrow that takes no time may stand last.
- A byte that is not UTF-8 is written as the text \\xNN. Only the names
  of events get their bytes back. In attributes, NaN and the infinities become
  strings. Either change to an attribute draws a note.

What the format has no place for is under the key *muster*. In the outermost
object it holds colours, names without events, communicators, clock corrections
and the trace's attributes. In an event, its value says what the event stands for:

[[ *location*
:< metadata that gives a track its rank and thread. Flows on such a track keep
   their ids.
|  a number
:  a closed state. The number is how many events of its thread have the time of its
   leave and come before that; 0 if those are only leaves of states inside it. If the leave has
   attributes, the fields *enter* and *leave* have those of each end.
|  *enter*, *leave*, *instant*, *send*, *recv*, *collective*, *flow*
:  an event of that kind
|  *int64*, *uint64*, *float64*
:  a counter of that type
|  *arrow*
:  nothing; it is there for viewers

# LIMITS

One event may take 32 MiB of text. Records wait in *--tmpdir* when they outgrow
*--memory*. So do the events of an output, of which nothing is written until the
last has come. One gzip stream is unpacked by one thread.

The flows of exactly the same time, and the X events that start then inside a B, wait
together, with some 170 bytes each and their arguments. A file is refused if they take
more than half of *--memory*, and more than 64 MiB.

Reading a file and writing one have the limit on open states of *muster*(1). In
reading, each thread that is added for slices which overlap counts as 32 states,
and a state that muster wrote as two. In writing, a flow that waits for the next slice
counts as two.

*shift --in-place* takes only files that muster wrote.

# SEE ALSO

*muster-traces*(7), *muster-perfetto*(7), *muster-trace-formats*(7),
*muster-trace-merge*(1)
