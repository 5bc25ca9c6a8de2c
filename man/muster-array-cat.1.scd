muster-array-cat(1)

# NAME

muster-array-cat - print values, a row for each element

# SYNOPSIS

*muster array cat* [_options_] _IN_... [*-v* _SEL_]...

# DESCRIPTION

Prints *step*, a column for each axis, and *value*. The axis columns have the
axes' names, or else *i0*, *i1* and so on, and hold indices in the whole array.
There is a *variable* column if several are selected, and a *rank* column if one
is local. Holes have no row. Values are unpacked, as *muster-cf*(7) says.

A complex number is written as 1.5-2j, and a boolean as true or false.

*--coords*
	Add columns for the time of the step, for the variables that are named after
	the axes, and for those in the attribute "coordinates". One whose name is taken
	by an index column ends in \_coord. Times are shown as dates.

The other options are those of *muster*(1) and *muster-arrays*(7).

# EXAMPLES

```
muster array cat run.mar -v 'T[0:4, 10]' --step last
muster array cat dump.*.mar -v 'T[y=3, x=7]' --columns step,value --to csv
muster array cat ocean.nc.* -v 'sst[lat~-30, lon~150]' --coords
```

# SEE ALSO

*muster*(1), *muster-arrays*(7)
