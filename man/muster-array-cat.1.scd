muster-array-cat(1)

# NAME

muster-array-cat - print values, a row for each element

# SYNOPSIS

*muster array cat* [_options_] _IN_... [*-v* _SEL_]...

# DESCRIPTION

Prints a row for each cell, with its *step*, a column for each axis, and *value*. The
axis columns have the axes' names, or else *i0*, *i1* and so on, and hold indices in
the whole array. There is a *variable* column if several are selected, and a *rank*
column if one is local, which means that each rank has a block of its own. Holes, the
cells that no input covers, have no row. Packed values are unpacked; see
*muster-cf*(7).

A complex number is written as 1.5-2j, and a boolean as true or false.

# OPTIONS

*--coords*
	Add columns for the time of the step, for the variables that are named after
	the axes, and for those in the attribute "coordinates". Where a coordinate has
	the name of an index column, its column gets \_coord added: *lat* is then the index,
	and *lat_coord* the latitude. Times are shown as dates.

*-v*, *--variable* _SEL_
	A variable, and perhaps a region of it: 'T[0:4, 10]' by position, as in NumPy, or
	'T[y=3]' by the name of an axis. 'sst[lat~-30]' takes the cells nearest to a
	coordinate's value. May be repeated. Default: all variables.

*--step* _STEPS_
	Only these steps: a number, a range such as 0:100:20, *first* or *last*.

*--columns* _A_,_B_
	Print only these columns, in this order.

*--to* *tsv*|*csv*|*json*|*jsonl*|*table*
	The form of the text. Default: a table on a terminal, and otherwise TSV.

*muster*(1) and *muster-arrays*(7) have the details, and the other options.

# EXAMPLES

Print four cells of T at the last step:

```
muster array cat run.mar -v 'T[0:4, 10]' --step last
```

Follow one cell through all steps of a job's dumps, as CSV:

```
muster array cat dump.*.mar -v 'T[y=3, x=7]' --columns step,value --to csv
```

Print the series nearest to 30 S, 150 E, with its dates and coordinates:

```
muster array cat ocean.nc.* -v 'sst[lat~-30, lon~150]' --coords
```

# SEE ALSO

*muster*(1), *muster-arrays*(7)
