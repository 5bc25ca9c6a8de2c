muster-array-extract(1)

# NAME

muster-array-extract - write regions of variables

# SYNOPSIS

*muster array extract* [_options_] _IN_... *-v* _SEL_... [*-o* _OUT_]

# DESCRIPTION

Writes the selected regions, across any number of chunks and files, and reads
only the tiles that they touch. It takes *--layout*, *--chunks*, *--spacing*,
*--origin*, *--follow* and
*--timeout* as *muster-array-merge*(1) does.

Native output keeps global coordinates, so extracts can be read with the same
indices and merged again. Along an axis with a stride, the cells are numbered
anew from 0.

netCDF and Zarr output also gets each variable's coordinates, and what the attributes
*coordinates*, *bounds*, *climatology*, *cell_measures* and *grid_mapping* name. They
are cut in the same way, even if *-v* names them whole; *--exclude* leaves them out.
Where two variables are cut differently, the second gets copies such as "lat_2", which
its axes and attributes then name. The coordinate of an index becomes a scalar, and is
listed in *coordinates*.

In netCDF, HDF5 and Zarr, the attribute *history* gets a line with the inputs and the
selection. It has no date, so equal extracts are equal files.

*--tolerance* [_NAME_=]_X_, *--keepbits* [_NAME_=]_N_
	Round floats, so that they compress further; see *muster-rounding*(7).

The other options are those of *muster*(1) and *muster-arrays*(7).

# EXAMPLES

```
muster array extract run.mar -v 'T[0:64, ::2]' --step last -o corner.npy
muster array extract run.mar -v 'T[0:8, ...]' | muster array cat - -v T
```

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-array-merge*(1)
