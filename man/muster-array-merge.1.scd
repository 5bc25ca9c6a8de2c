muster-array-merge(1)

# NAME

muster-array-merge - join per-rank arrays into one file

# SYNOPSIS

*muster array merge* [_options_] _IN_... [*-o* _OUT_]++
*muster array convert* [_options_] _IN_... [*-o* _OUT_]

# DESCRIPTION

Joins the inputs' variables by name and their steps by time or number, and writes
each value once. Missing cells, missing ranks and overlaps that disagree are errors
unless an option of *muster-arrays*(7) accepts them. *convert* is another name for
*merge*.

"Native" means muster's own format, .mar. When everything is
selected, every byte of a native input is checked against its checksums.

A native output records which rank and file each cell came from, for
*muster-array-find*(1). So it holds the inputs' names, as they were given.

# OPTIONS

*-o*, *--output* _OUT_
	The file to write. Its extension chooses the format, such as .mar (muster's own),
	.nc, .h5, .zarr or .npy. Default: .mar data on standard output.

*--remove-inputs*
	Read the output back, and delete the inputs if it holds all that they do.

*--grid* _N_,_N_...
	For files that do not say where they belong: they are, in order, the blocks of a
	process grid of this shape.

*--manifest* _TABLE_
	Take the inputs from a table, which gives each one's *file* and *offset*.

*--dtype* _TYPE_
	The element type of raw files, as NumPy spells it: f4, f8, i4...

*--fill* [_NAME_=]_X_
	Accept missing ranks and cells, and give those cells this value.

The next three options say how the output is cut into chunks; *--layout* is for
native output. However large a native chunk is, it is stored as small tiles, so that
reading a part of it stays quick.

*--layout* *coalesce*
	The default. Chunks that share a whole face are joined until none do, and
	chunks that exactly fill their bounding box become that box.

*--layout* *keep*
	The writers' chunks, sorted by offset.

*--chunks* _N_,_N_..., *--chunks* _AXIS_=_N_,...
	A regular grid, also in netCDF, HDF5 and Zarr. A plain list has a length for each
	axis but the steps, and applies to the variables that have that many axes. A list
	with names, as in time=90,lat=10, applies to every variable that has one of those
	axes. "time" and "step" can name the steps, though a native chunk always has just
	one.

*--spacing* [_AXIS_=]_X_,..., *--origin* [_AXIS_=]_X_,...
	In XDMF output, where the cells lie on axes without coordinates; see
	*muster-viewers*(7).

*--follow*
	Merge native dumps step by step while the job writes them. A step is taken when
	every writer has ended it. An _IN_ may be a FIFO, may not exist yet, or may be a
	folder, whose .mar files count as they appear. The output is native, is written
	in place, and can be followed in turn. Scalars keep each rank's value. With *-f*,
	an earlier output stays until the first step has proved good.

*--timeout* _TIME_
	How long to wait for a step: 30s, 10m, 2h. By default there is no limit while a
	writer holds its file's lock or a pipe, and otherwise it is 10m. A writer that
	dies is noticed at once where the file system has locks. A timeout or a dead
	writer is an error. The output is then left unfinished, and *muster recover* can
	save its whole steps. With *--salvage*, the output is finished after the last
	whole step instead.

*--tolerance* [_NAME_=]_X_, *--keepbits* [_NAME_=]_N_
	Round floats, so that they compress further; see *muster-rounding*(7).

*muster*(1) and *muster-arrays*(7) have the details, and the other options.

# EXIT STATUS

0 when done; 1 if *--salvage* left something out, or *--remove-inputs* kept the
inputs; 2 otherwise.

# EXAMPLES

Join a model's netCDF tiles, and delete them once the result is verified:

```
muster array merge ocean.nc.* -o ocean.nc --remove-inputs
```

Join the native dumps of all ranks:

```
muster array merge dump.*.mar -o run.mar
```

Do the same while the job is still writing into a folder:

```
muster array merge dumps/ --follow -o run.mar
```

Join 32 NumPy files that are the blocks of a 4 x 4 x 2 process grid:

```
muster array merge T.*.npy --grid 4,4,2 -o T.npy
```

Join raw files of doubles that a table places, with NaN where none lies:

```
muster array merge --manifest pieces.csv --dtype f8 --fill nan -o run.mar
```

# LIMITS

Values and indexes stay within *--memory* whatever the array's size, and the
rest waits in *--tmpdir*. Definitions that native dumps have alike are kept once.
On top come about ten bytes for each step of each variable.

*--chunks* may cut a variable into 4194304 chunks. In a native file they also count
against the limit on boxes in *muster*(1).

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-array-extract*(1)
