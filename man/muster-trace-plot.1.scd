muster-trace-plot(1)

# NAME

muster-trace-plot - draw a timeline, in the terminal or as a picture

# SYNOPSIS

*muster trace plot* [_options_] _IN_... [_FILTER_] [*-o* _FILE_]

# DESCRIPTION

Draws a row for each rank and thread, with time running to the right, in the
colour of the innermost state. Threads go by their numbers and names. Those with no
state or message to draw get no row, unless their rank has only other events. The
span that PyTorch's profiler puts around all is left out. The axis counts from the
trace's start, as *--since start+*_T_ does.

The eleven names with the most time get a colour each; the others are grey. A share
in the legend is of the time shown, on the average rank. If the first name runs on
more threads than there are ranks, it is on the average one of those.

Time is summed for each pixel, so any size of trace stays legible. Where several
states share a pixel's column, a tall row stacks them by their shares, and a thin
row shows the longest. Ranks share a row if they outnumber the pixels.

With *--name*, only those states are drawn. Events outside any state show as
marks. In text, each name also has a letter.

*--depth* _D_
	Draw states below this level of nesting as the one around them. The outermost
	level is 0.

*--arrows* _N_
	Draw the messages, from send to receive, if there are no more than _N_.
	Default 300. Text has no arrows.

The options of a picture are those of *muster-array-plot*(1): *--to*, *--size* and
*--color*. The others are those of *muster*(1) and *muster-traces*(7).

# EXAMPLES

```
muster trace plot run.mtr
muster trace plot run.mtr --since start+1ms --until start+2ms -o part.png
muster trace plot logs/ --name 'MPI_*' -o mpi.pdf
```

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-report*(1), *muster-perfetto*(7)
