muster-trace-extract(1)

# NAME

muster-trace-extract - write a part of a trace as a trace

# SYNOPSIS

*muster trace extract* [_options_] _IN_... [_FILTER_] [*-o* _OUT_]

# DESCRIPTION

Writes the events that the filter chooses. A state that is open at *--since*
gets an enter at that time, with its attributes, and one that is open at
*--until* gets a leave at that time. A state that ends just at *--since* is left
out.

Messages keep their sequence numbers, so those that the window holds whole still
pair rightly, and those that it cuts stay as lone ends. Ranks keep their numbers.

*--every* _TIME_
	Write a file for each stretch of this length, from *--since* or the first
	event. In _OUT_, *%n* stands for its number, from 0, and *%04n* for that with
	four digits. A stretch in which nothing happens or is open gets no file. All
	files get their names at the end; there may be 100,000.

*--min-duration* _TIME_
	Leave out the states that last less. That is judged before a window clips them.

*--depth* _D_
	Leave out the states below this level of nesting. The outermost level is 0.

Those two make a trace that a viewer can take. They keep all other events, and read
the chosen ranks whole. Those may have one thread for each kilobyte of *--memory*.

The other options are those of *muster*(1) and *muster-traces*(7).

# EXAMPLES

```
muster trace extract run.mtr --since start+1ms --until start+2ms -o part.mtr
muster trace extract run.mtr --rank 0-1 -o two.mtr
muster trace extract run.mtr --min-duration 10us --depth 2 -o coarse.json
muster trace extract run.mtr --every 10s -o 'part-%n.json'
```

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-formats*(7)
