muster-trace-plot(1)

# NAME

muster-trace-plot - draw a timeline, in the terminal or as a picture

# SYNOPSIS

*muster trace plot* [_options_] _IN_... [_FILTER_] [*-o* _FILE_]

# DESCRIPTION

Draws a row for each rank and thread, with time running to the right, in the
colour of the innermost state. Threads are labelled by number and name. A thread with
no state or message gets no row, unless its whole rank has none. The span that
PyTorch's profiler puts around a whole profile is left out. The axis counts from the
trace's start, as *--since start+*_T_ does.

The eleven names with the most time get a colour each; the others are grey. The
legend gives each name's share of the time shown, averaged over the ranks. If the name
with the most time runs on more threads than there are ranks, the shares are averaged
over those threads.

Time is summed for each pixel, so any size of trace stays legible. Where several
states share a pixel's column, a tall row stacks them by their shares, and a thin
row shows the longest. Ranks share a row if they outnumber the pixels.

Events outside any state show as marks. In the terminal, each name also has a letter.

*-o*, *--output* _FILE_
	Write a picture, in the format that the extension names: .png, .svg or .pdf.
	Without it, the plot is drawn as text.

*--since* _TIME_, *--until* _TIME_
	Draw only this window of time. A _TIME_ is in seconds or has a unit,
	and may count from the first or last event: 1.5, 250ms, start+10ms, end-1s.

*--name* _GLOB_
	Draw only the states whose name matches. May be repeated.

*--depth* _D_
	Draw states that are nested deeper than level _D_ as the one around them. The outermost
	level is 0.

*--arrows* _N_
	Draw the messages, from send to receive, if there are no more than _N_.
	Default 300. Text has no arrows.

*--to*, *--size* and *--color* are as in *muster-array-plot*(1).
_FILTER_ stands for the options that choose events by time, rank, thread, name or
kind; *muster-traces*(7) has them all. The other options are those of *muster*(1).

# EXAMPLES

Draw the whole run in the terminal.

```
muster trace plot run.mtr
```

Make a picture of the second millisecond.

```
muster trace plot run.mtr --since start+1ms --until start+2ms -o part.png
```

Draw only the MPI calls, straight from a folder of logs.

```
muster trace plot logs/ --name 'MPI_*' -o mpi.pdf
```

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-report*(1), *muster-perfetto*(7)
