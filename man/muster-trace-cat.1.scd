muster-trace-cat(1)

# NAME

muster-trace-cat - print events, states or messages as text, in time order

# SYNOPSIS

*muster trace cat* [_options_] _IN_... [_FILTER_] [*--states*|*--messages*]

*muster trace cat* [_options_] _IN_... [_FILTER_] *--follow* [*--hold* _TIME_] [*--timeout* _TIME_]

# DESCRIPTION

Prints the rows of *muster-traces*(7) that the filter chooses. From a native or
an RLOG file it decodes only what they need.

States come in the order of their starts. With *--since*, those that began
earlier and reach into the window come first, with their true times. Messages
come in the order of their later end, which must lie in the window; the other
end is found wherever it is.

The rows of events are an input format; see *muster-trace-table*(5).

The options are those of *muster*(1) and *muster-traces*(7).

# FOLLOWING A JOB

*--follow*
	Print the events of native traces while they are written. An _IN_ is a file, a
	FIFO, standard input, or a folder in which .mtr files appear; it need not exist
	yet. The output is written in place and flushed as it comes; *-f* empties an
	earlier one at the first row, and refuses one in use. It does not go
	with *--states*, *--messages*, *--min-duration*, *--depth*, *--as-rank* or
	times that count from *end*.

*--hold* _TIME_
	How long events wait for a rank or thread that is silent, or has not appeared.
	The default is 3s.

*--timeout* _TIME_
	Give up when no input has grown for so long. By default there is no limit while
	a writer holds a log's lock or a pipe, and otherwise it is 10m.

An event is printed once every thread of every unfinished log has passed its
time, so the rows are those that *cat* prints afterwards. Raw logs get another
half second, in which new threads can show up. No event is dropped or repeated,
but some things cannot be known in time:

- Events that come after the others have stopped waiting are printed out of
  order, with a note. Each thread's own order is kept.
- Times are corrected by the clock measurements so far. A later one, such as the
  recorder's in MPI_Finalize, does not reach the rows already printed; a note
  says so.
- *start* and *--relative* count from the first event whose turn comes.
- A *--name* is a glob until a name with that very text is defined.
- The *seq* of a restarted job is as its log has it.

Memory holds one block for each thread. A log that is ahead waits in its file; a
pipe's blocks wait in a temporary file, so its writer is not held up.

The exit status is 0 when all logs are closed and a folder has all the job's
ranks. Give *--expect* if the logs do not state the job's size, or the folder
gets only some of them. After the timeout, damage, or the loss of a writer, all
that is whole is printed, and the status is 2, or 1 with *--salvage*. Without
*--salvage*, the other logs are followed after a loss only until they have been
silent for the *--hold* time. A file whose writer died before it was followed,
or on a file system without locks, runs into the timeout.

# EXAMPLES

```
muster trace cat run.mtr | head
muster trace cat run.mtr --since start+1ms --until start+2ms --rank 0-3
muster trace cat run.mtr --states --name 'MPI_*' --min-duration 10us
muster trace cat run.mtr --relative --columns time,rank,kind,name --to csv
muster trace cat logs/ --follow --kind send,recv --timeout 1h
```

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-find*(1)
