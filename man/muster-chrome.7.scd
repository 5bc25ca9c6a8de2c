muster-chrome(7)

# NAME

muster-chrome - Chrome trace-event JSON, as PyTorch and other profilers write it

# SYNOPSIS

*muster trace merge* profiles/ *-o* all.json.gz

# READING

A file is an array of events, or an object with one under *traceEvents*. It may
be gzipped, whatever its name, and may come from a pipe. An array by itself need
not be closed. If a file is not recognised by its start, give *--from chrome*.

Times
	*ts* and *dur* are read as decimals, and rounded to the nearest nanosecond.
	*baseTimeNanoseconds* is added, wherever it stands.

Ranks
	A file is one rank: *distributedInfo.rank*, or else its place among the
	inputs, from 0. If another file says that it is that rank, it gets the lowest
	that is free. *--as-rank* overrides both. Several files may have one rank.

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
   is open
|  i, I
:  an instant
|  C
:  a counter for each argument, named "_NAME_ _KEY_", or _NAME_ for the key
   *value*
|  s, t, f
:  a flow. Each file's categories, names and ids get numbers of their own, from
   the rank times 10^12, or from 2^63 where the ids are texts or far apart.
   An f without *bp* binds to the next slice, and gets the attribute *bp*: next.
|  M
:  the names and the order of threads
|  other
:  an instant that has *ph* among its attributes

*cat* is the name's category. *args*, and fields that mean nothing to muster,
are attributes. The other members of the outermost object are attributes of the
trace, up to 1 MiB in all.

## What is not carried

A command that writes a trace names these, and *--remove-inputs* then keeps the
inputs. Most profilers' files have some of them.

- Metadata other than names and labels; sort indices, which only order threads;
  the names of processes and threads without events.
- A pid or a tid that gives way to a name, and the tid of an asynchronous event.
- The ids of flows, the *scope* of an id, and that it is local.
- Fields that mean nothing in their phase, such as *dur* on an instant; the name
  of an end that differs from its begin's; digits below a nanosecond.
- Members of the outermost object beyond that 1 MiB.

It also keeps an array that is not closed, and files whose rank is only their
place, unless *--expect* or *distributedInfo.world\_size* says how many there are.

# DAMAGE

A cut file, and a string with broken UTF-8 or with a quote, a backslash or a
control character that is not escaped, are errors. The byte that the message
names counts in the unpacked text. *--salvage* keeps all other events. A rank or
a base time that stood after a cut is lost with it.

# WRITING

The output is strict JSON, gzipped if its name ends in .gz, for Perfetto and
chrome://tracing. It reads back as the same events.

- Times count from the first event, whose time is *baseTimeNanoseconds*.
- Each rank is a process named "rank _N_". Pids count from 1.
- States are B and E. One that is left while later ones are open gets a track of
  its own beside its thread.
- A send and a receive are slices of no length, with an arrow between them.
  Viewers do not draw an arrow that ends before it starts.
- A collective is an instant at its end. So is a leave that closes nothing.
- A byte that is not UTF-8 is written as the text \\xNN. Only the names
  of events get their bytes back. In attributes, NaN and the infinities become
  strings. Either change to an attribute draws a note.

What the format has no place for is under the key *muster*. In the outermost
object it holds colours, names without events, communicators, clock corrections
and the trace's attributes. In an event it says what that stands for:

[[ *location*
:< metadata that gives a track its rank and thread. Flows on such a track keep
   their ids.
|  *send*, *recv*, *collective*, *leave*
:  an event of that kind
|  *int64*, *uint64*, *float64*
:  a counter of that type
|  *arrow*
:  nothing; it is there for viewers

# LIMITS

One event may take 32 MiB of text. Records wait in *--tmpdir* when they outgrow
*--memory*. So do the events of an output, of which nothing is written until the
last has come. One gzip stream is unpacked by one thread.

The X events that start at one very time inside a B wait together, with some 130
bytes each and their arguments. A file is refused if they take more than half of
*--memory*, and more than 64 MiB.

Reading a file and writing one have the limit on open states of *muster*(1). In
reading, each thread that is added for slices which overlap counts as 32 states.

*shift --in-place* takes only files that muster wrote.

# SEE ALSO

*muster-traces*(7), *muster-trace-formats*(7), *muster-trace-merge*(1)
