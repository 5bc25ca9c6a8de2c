muster-array-extract(1)

# NAME

muster-array-extract - write regions of variables

# SYNOPSIS

*muster array extract* [_options_] _IN_... *-v* _SEL_... [*-o* _OUT_]

# DESCRIPTION

Writes the selected regions, across any number of chunks and files, and reads
only the parts of the inputs that they touch.

A .mar output keeps the indices of the whole array, so extracts can be read with the
same indices and merged again. Along an axis with a stride, the cells are numbered
anew from 0.

netCDF and Zarr output also gets each variable's coordinates, and what the attributes
*coordinates*, *bounds*, *climatology*, *cell_measures* and *grid_mapping* name. Those
are cut as the variable is, even if *-v* names them whole; *--exclude* leaves them out.
Where two variables are cut differently, the second gets copies such as "lat_2", which
its axes and attributes then name. Where a single index removes an axis, its coordinate
becomes a scalar, and is listed in *coordinates*.

The variables that *ancillary_variables* and *formula_terms* name come only if *-v*
selects them. Otherwise their names are taken out of the first attribute, and the second
is dropped with a note.

In netCDF, HDF5 and Zarr, the attribute *history* gets a line with the inputs and the
selection. It has no date, so equal extracts are equal files.

# OPTIONS

*-v*, *--variable* _SEL_
	A variable, and perhaps a region of it: 'T[0:4, 10]' by position, as in NumPy, or
	'T[y=3]' by the name of an axis. 'sst[lat~-30]' takes the cells nearest to a
	coordinate's value. May be repeated.

*--step* _STEPS_
	Only these steps: a number, a range such as 0:100:20, *first* or *last*.

*-o*, *--output* _OUT_
	The file to write. Its extension chooses the format, such as .mar (muster's own),
	.nc, .h5, .zarr or .npy. Default: .mar data on standard output.

*--tolerance* [_NAME_=]_X_, *--keepbits* [_NAME_=]_N_
	Round floats, so that they compress further; see *muster-rounding*(7).

*--layout*, *--chunks*, *--spacing*, *--origin*, *--follow* and *--timeout* are as in
*muster-array-merge*(1). *muster*(1) and *muster-arrays*(7) have the details, and the
other options.

# EXAMPLES

Save every other column of T's first 64 rows, at the last step, for NumPy:

```
muster array extract run.mar -v 'T[0:64, ::2]' --step last -o corner.npy
```

Pass the first eight rows to another command through a pipe:

```
muster array extract run.mar -v 'T[0:8, ...]' | muster array cat - -v T
```

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-array-merge*(1)
