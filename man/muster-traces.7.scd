muster-traces(7)

# NAME

muster-traces - events, their order, filters and rows

# EVENTS

A _trace_ is the events of a job: one rank's log, or many merged. muster's own, or
_native_, format is .mtr. An event has a time in whole nanoseconds, a _location_ (a
world rank and a thread), a kind, a name, and perhaps typed attributes.

[[ *enter*, *leave*
:< the two ends of a _state_: a stretch of time with a name, such as a call
|  *instant*
:  a point in time; also any foreign record with no kind of its own
|  *send*, *recv*
:  the two ends of a message
|  *collective*
:  the end of a collective call
|  *counter*
:  a value: a signed or unsigned integer, or a double
|  *flow*
:  the start, a step or the end of an arrow that is no message

Real logs do not always nest. A leave closes the innermost open state _of its
name_; one that closes nothing is kept; a state that is never closed ends with
the trace.

The messages with one sender, receiver, communicator and tag are a _channel_. Both
ends of a message carry a sequence number, which counts the channel's messages in the
order of posting. A send and a receive are paired by that number.

A communicator has a key that is the same on all of its members, so two with the
same members stay two. The key of all ranks is *world*.

# ORDER

Events are ordered by time, then rank, then thread, then the order in which
their location logged them. Nothing reorders a location's events: one that
would fall before its predecessor is _held_, which means that it gets the
predecessor's time.

Clock measurements are applied once, when a file is read. *muster trace ls*
shows them, and how many events were held.

Several files may hold one location, as those of a restarted job do, if each
ends before the next begins. Two that hold it over the same time are an error.
Where a channel's numbers start from 0 again, 10^12 is added to them, so that a
message which a killed run left open finds no partner in the next. A state that is open at the
end of one file stays open in the next, since the files may be pieces of one log. To
close the states that a killed job left open, pass its log through *muster recover*.

A native log names its run in the attribute *muster_run*, and a merged trace keeps
the names of all. Runs that have the same ranks are read as a restarted job, with
a note. Any other mixture of runs, or of logs that state different job sizes,
draws a note that names two of the files, and *--remove-inputs* keeps them.

Ranks that are missing from a set of files are reported. So are attributes of the
trace on which the files differ; the merge keeps one value.

*--as-rank* _FILE_=_N_
	Take an input that holds one rank for rank _N_. The peers in its events stay
	as they are. Its flows get ids of their own, unless it is a log as a job wrote
	it. May be repeated.

# TIMES

A _TIME_ is on the trace's own clock, as *cat* prints it: *1.5* (seconds),
*250ms*, *-3us*, *40ns*, *2min*. It may count from the first or the last event:
*start+10ms*, *end-1s*. It is read as a decimal, and rounded to the nearest
nanosecond.

# FILTER

*--since* _TIME_, *--until* _TIME_
	The _window_: from the first time, up to but not including the second.

*--rank* _RANKS_
	As in 0-3,8 or 0-14:2. A rank that the trace lacks is an error. 0-14:2 is every second rank.
	With *--messages*, a message is chosen if either of its ranks is.

*--thread* _N_|_GLOB_
	Numbers, as in 0,2-3; or a name or a pattern, as in 'stream \*'. *stats --by thread*
	lists them. May be repeated. A message is chosen if either of its threads is.
	*--follow* takes only numbers.

*--name* _GLOB_
	A name, or a pattern. May be repeated. Sends and receives have no name.

*--category* _GLOB_
	The same for the names' categories, such as PyTorch's kernel and cpu_op, or MPI in
	a recorded log.

*--exclude* _GLOB_
	Leave out these names. May be repeated.

*--kind* _KINDS_
	As in send,recv.

# ROWS

A cell that does not apply, or is unknown, is empty.

[[ *time*
:< seconds, with nine decimals
|  *rank*, *thread*, *kind*, *name*
:  as above; a message has no name
|  *peer*
:  the world rank of a message's other end, or of a collective's root
|  *tag*
:  a message's tag; for a flow, 0 at its start, 1 at a step and 2 at its end
|  *bytes*, *comm*
:  the size and the communicator's key
|  *value*
:  a counter's value, or a flow's id
|  *attrs*
:  the attributes, as a JSON object

These are printed only when *--columns* names them:

[[ *seq*
:< a message's sequence number, or a collective's count on its communicator
|  *op*, *begin*
:  what a collective does, and when it began

*cat* and *find* take these options:

*--states*
	A row for each state instead: *start*, *end*, *duration*, *rank*, *thread*,
	*depth*, *name*, and the *attrs* of its enter; *category* and *thread_name* on
	request.

*--min-duration* _TIME_
	Only the states that last at least so long. It implies *--states*.

*--depth* _D_
	Only the states, or their enters and leaves, that have _D_ others open around
	them. For a state, the depth is counted at its start, or at the time asked about if it
	began earlier. For an enter or a leave it is counted at that event, so a state
	that outlasts one around it is left at a lower depth than it was entered.

*--messages*
	A row for each matched pair instead: *sent*, *received*, *sender*,
	*receiver*, *tag*, *bytes* as sent, and *comm*; *seq* on request.

*--relative*
	Print times from the trace's first event. A double, which is all that awk
	has, cannot hold the nanoseconds of a time since 1970.

# SEE ALSO

*muster*(1), *muster-trace*(3), *muster-trace*(5), *muster-trace-table*(5),
*muster-trace-formats*(7)
