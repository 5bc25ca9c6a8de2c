muster-array-split(1)

# NAME

muster-array-split - write a file for each block of a process grid

# SYNOPSIS

*muster array split* [_options_] _IN_... *--grid* _N_,_N_... *-o* _PATTERN_

# DESCRIPTION

The reverse of *merge*: cuts the arrays into parts, and writes a file for each. The
files appear together, once all are written. All formats but .npy and raw record
where a part belongs, so the parts merge again without options.

# OPTIONS

*-o*, *--output* _PATTERN_
	The parts' names. *%r* stands for a part's rank, and *%04r* for that with four
	digits. The extension chooses the format.

*--grid* _N_,_N_...
	How many parts to make along each axis. The numbers go with the last axes of the
	largest variable, which is cut as by numpy.array_split. Other variables are cut
	along the axes of those names, or along their staggered counterparts; if axes
	have no names, along their last axes. What is not cut goes whole to every part, and
	local variables go to part 0.

*--grid-order* *C*|*F*
	Whether the grid's last axis varies fastest with the rank, which is the
	default, or its first.

*--as* *fms*|*nemo*|*roms*
	Write netCDF tiles as that model reads them. *--grid* is then its processes
	along y and along x.

*--north-fold* _ROWS_
	For a global NEMO grid, whose northern tiles are smaller. _ROWS_ is the fewest
	that they may have: nn_hls + 2 with a T pivot, and nn_hls + 1 with an F pivot.

*-v*, *--variable* _NAME_
	Only this variable, and all of it. It must keep its shape over the chosen steps.

*--step* _STEPS_
	Only these steps: a number, a range such as 0:100:20, *first* or *last*.

*--spacing* [_AXIS_=]_X_,..., *--origin* [_AXIS_=]_X_,...
	For XDMF output; see *muster-viewers*(7).

*--tolerance* [_NAME_=]_X_, *--keepbits* [_NAME_=]_N_
	Round floats, so that they compress further; see *muster-rounding*(7).

*muster*(1) and *muster-arrays*(7) have the details, and the other options.

# ATTRIBUTES

An input that another tool has joined may still have the attributes that placed its
tiles, such as NumFilesInSet. Those are dropped. In netCDF parts, WRF's patch
attributes and *actual_range* are those of the part; finding *actual_range* takes one
more reading of its variable. HDF5 and Zarr parts lack both. A .mar part is a window
on the whole variables, and keeps their attributes.

# TILES FOR A MODEL

With *--as*, the parts are placed by the model's own attributes and not by muster's.
_X_ and _Y_ are the numbers of processes along x and y. The parts merge again as
*muster-tiles*(7) says.

*fms*
	Cut as by mpp_compute_extent, for a run whose *layout* and *io_layout* are
	both _X_,_Y_; name them _NAME_*.nc.%04r*. The divided dimensions are those
	whose coordinates have *cartesian_axis* or *axis* X or Y, or else the last two
	of the largest variable. Each needs a coordinate variable. Where a staggered
	dimension is one point longer, neighbours share the point between them.

*nemo*
	Cut as by NEMO 4.2 and later, without halos, for *jpnj* = _Y_ and *jpni* = _X_;
	name them _NAME_*\_%04r.nc*.

*roms*
	Cut as by the partit of UCLA ROMS; CROCO divides its grid in the same way. Name
	them _NAME_*.%r.nc*, with as many digits as the model expects.

Every tile is written, so the run must not drop those that are all land.

# EXAMPLES

Cut a file into 2 x 4 parts, part.0.nc to part.7.nc:

```
muster array split restart.nc --grid 2,4 -o 'part.%r.nc'
```

Cut it into the restart tiles that an FMS model reads:

```
muster array split restart.nc --grid 2,4 --as fms -o 'restart.nc.%04r'
```

Cut the last step of T into eight slabs for NumPy:

```
muster array split run.mar -v T --step last --grid 8,1 -o 'T.%04r.npy'
```

# LIMITS

There may be 1048576 parts.

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-tiles*(7), *muster-array-merge*(1)
