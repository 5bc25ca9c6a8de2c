muster-trace-cat(1)

# NAME

muster-trace-cat - print events, states or messages as text, in time order

# SYNOPSIS

*muster trace cat* [_options_] _IN_... [_FILTER_] [*--states*|*--messages*]

*muster trace cat* [_options_] _IN_... [_FILTER_] *--follow* [*--hold* _TIME_] [*--timeout* _TIME_]

# DESCRIPTION

Prints a row for each event that the filter chooses; *muster-traces*(7) describes
the columns. From a native or an RLOG file it decodes only the parts that it needs.
muster can read these rows back as a trace; see *muster-trace-table*(5).

*--since* _TIME_, *--until* _TIME_
	Only this window of time. A _TIME_ is in seconds or has a unit,
	and may count from the first or last event: 1.5, 250ms, start+10ms, end-1s.

*--rank* _RANKS_
	Only these ranks, such as 0-3,8.

*--name* _GLOB_
	Only the events or states whose name matches. May be repeated.

*--kind* _KINDS_
	Only these kinds of events, such as send,recv.

*--states*
	A row for each state (an enter with its leave), in the order of their starts.
	With *--since*, those that began earlier and reach into the window come first,
	with their true times.

*--min-duration* _TIME_
	Only the states that last at least so long. It implies *--states*.

*--messages*
	A row for each message (a send with its receive), in the order of their later
	end. That end must lie in the window; the other is found wherever it is.

*--relative*
	Print times as seconds since the trace's first event.

*--columns* _A_,_B_
	Print these columns, in this order.

*--to* _FORMAT_
	Print *tsv*, *csv*, *json*, *jsonl* or an aligned *table*.

_FILTER_ stands for the options that choose events by time, rank, thread, name or
kind; *muster-traces*(7) has them all. The other options are those of *muster*(1).

# FOLLOWING A JOB

*--follow*
	Print the events of native traces while they are written. An _IN_ is a file, a
	FIFO, standard input, or a folder in which .mtr files appear; it need not exist
	yet. The output is written in place and flushed as it comes; *-f* empties an
	existing output when the first row comes, and refuses one that is still being
	written. *--follow* does not go
	with *--states*, *--messages*, *--min-duration*, *--depth*, *--as-rank* or
	times that count from *end*.

*--hold* _TIME_
	How long events wait for a rank or thread that is silent, or has not appeared.
	The default is 3s.

*--timeout* _TIME_
	Give up when no input has grown for so long. By default there is no limit while
	a writer holds a log's lock or a pipe, and otherwise it is 10m.

An event is printed once every thread of every unfinished log has passed its time,
so the rows are those that *cat* prints afterwards. Logs that a job writes itself,
unlike merged ones, get another half second in which new threads can show up. No
event is dropped or repeated, but some things cannot be known in time:

- Events that arrive after the *--hold* time has run out are printed out of
  order, with a note. Each thread's own order is kept.
- Times are corrected by the clock measurements so far. A later one, such as the
  recorder's in MPI_Finalize, does not reach the rows already printed; a note
  says so.
- *start* and *--relative* count from the first event that is ready to be
  printed, whether or not the filter chooses it.
- A *--name* is a glob until a name with that very text is defined.
- After a job has been restarted, the column *seq* has the numbers as they were
  logged, which start from 0 again.

Memory holds one block for each thread. A log that is ahead waits in its file; a
pipe's blocks wait in a temporary file, so its writer is not held up.

The exit status is 0 when all logs are closed and a folder has all the job's
ranks. Give *--expect* if the logs do not state the job's size, or the folder
gets only some of them. After the timeout, damage, or the death of a writer, all
that is whole is printed, and the status is 2, or 1 with *--salvage*. Without
*--salvage*, the other logs are followed after such a death only until they have been
silent for the *--hold* time. A file whose writer died before it was followed,
or on a file system without locks, runs into the timeout.

# EXAMPLES

Show the first events.

```
muster trace cat run.mtr | head
```

Show what ranks 0 to 3 did in the second millisecond.

```
muster trace cat run.mtr --since start+1ms --until start+2ms --rank 0-3
```

List the MPI calls that took 10 microseconds or more.

```
muster trace cat run.mtr --states --name 'MPI_*' --min-duration 10us
```

Print four columns as CSV, with times that start at 0.

```
muster trace cat run.mtr --relative --columns time,rank,kind,name --to csv
```

Watch a running job's messages, and give up after an hour of silence.

```
muster trace cat logs/ --follow --kind send,recv --timeout 1h
```

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-find*(1)
