muster-array-stats(1)

# NAME

muster-array-stats - count, range, mean and deviation, without fill values

# SYNOPSIS

*muster array stats* [_options_] _IN_... [*-v* _SEL_]...

# DESCRIPTION

Prints a row for each variable, over all the selected steps: *name*, *count*,
*min*, *max*, *mean* and *std*, the deviation of the population. Cells are not
weighted by area. A complex number counts by its magnitude. Values are unpacked,
and those outside their valid range are fills; see *muster-cf*(7).

*fills*, *nans* and *holes* count the cells that are left out of those figures. A
fill value is the variable's own, or one in its attributes \_FillValue and
missing_value; for a float with none, netCDF's default. Holes are cells that no input
covers. They are an error unless *--partial* is given or the input records them. The
cells of land tiles that a model did not write count as fills, or as holes if the
variable has no fill value.

# OPTIONS

*--each-step*
	A row for each step, with a column *step*, and *time* if it has a date.

*--json*
	{"variables": [...]}, with the columns as keys.

*-v*, *--variable* _SEL_
	A variable, and perhaps a region of it: 'T[0:4, 10]' by position, as in NumPy, or
	'T[y=3]' by the name of an axis. May be repeated. Default: all variables.

*--time* _T_[/_T2_]
	Only the steps in this period, such as 1990-02 or 1990/1995; see *muster-cf*(7).

*--columns* _A_,_B_
	Print only these columns, in this order.

*muster*(1) and *muster-arrays*(7) have the details, and the other options.

# EXAMPLES

Sum up sst over February 1990:

```
muster array stats ocean.nc.* -v sst --time 1990-02
```

Print the maximum of T's first row at each step:

```
muster array stats run.mar -v 'T[y=0]' --each-step --columns step,max
```

# SEE ALSO

*muster*(1), *muster-arrays*(7)
