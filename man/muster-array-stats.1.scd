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

*fills*, *nans* and *holes* count the cells that are left out of those. A fill
value is the variable's own, or one in its attributes \_FillValue and
missing_value; for a float with none, netCDF's default. Holes are an error unless
*--partial* is given or the input records them. Masked land counts as holes where
*merge* would write zeros for want of a fill value.

*--each-step*
	A row for each step, with a column *step*, and *time* if it has a date.

*--json*
	{"variables": [...]}, with the columns as keys.

The other options are those of *muster*(1) and *muster-arrays*(7).

# EXAMPLES

```
muster array stats ocean.nc.* -v sst --time 1990-02
muster array stats run.mar -v 'T[y=0]' --each-step --columns step,max
```

# SEE ALSO

*muster*(1), *muster-arrays*(7)
