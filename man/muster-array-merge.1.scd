muster-array-merge(1)

# NAME

muster-array-merge - join per-rank arrays into one file

# SYNOPSIS

*muster array merge* [_options_] _IN_... [*-o* _OUT_]++
*muster array convert* [_options_] _IN_... [*-o* _OUT_]

# DESCRIPTION

Joins the inputs' variables by name and their steps by time or number, and
writes each value once. Missing cells, missing ranks and overlaps that disagree are errors
unless an option of *muster-arrays*(7) accepts them. When everything is
selected, every byte of a native input is verified.

A native output records which rank and file each cell came from, for
*muster-array-find*(1). So it holds the inputs' names, as they were given.

A native output is cut into chunks in one of three ways. However large a chunk
is, it is stored as small tiles, so that reading a part of it stays quick.

*--layout* *coalesce*
	The default. Chunks that share a whole face are joined until none do, and
	chunks that exactly fill their bounding box become that box.

*--layout* *keep*
	The writers' chunks, sorted by offset.

*--chunks* _N_,_N_..., *--chunks* _AXIS_=_N_,...
	A regular grid, also in netCDF, HDF5 and Zarr. Numbers alone leave out the steps,
	and are for the variables with so many axes. Names, as in time=90,lat=10, are for
	every variable that has one of those axes. "time" and "step" stand for the steps
	too, which native chunks never span.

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
	dies is noticed at once where the file system has locks. Either is an error that
	leaves the output unfinished, with its whole steps for *muster recover*; with
	*--salvage* it is finished there.

*--tolerance* [_NAME_=]_X_, *--keepbits* [_NAME_=]_N_
	Round floats, so that they compress further; see *muster-rounding*(7).

The other options are those of *muster*(1) and *muster-arrays*(7).

# EXIT STATUS

0 when done; 1 if *--salvage* left something out, or *--remove-inputs* kept the
inputs; 2 otherwise.

# EXAMPLES

```
muster array merge ocean.nc.* -o ocean.nc --remove-inputs
muster array merge dump.*.mar -o run.mar
muster array merge dumps/ --follow -o run.mar
muster array merge T.*.npy --grid 4,4,2 -o T.npy
muster array merge --manifest pieces.csv --dtype f8 --fill nan -o run.mar
```

# LIMITS

Values and indexes stay within *--memory* whatever the array's size, and the
rest waits in *--tmpdir*. Definitions that native dumps have alike are kept once.
On top come about ten bytes for each step of each variable.

*--chunks* may cut a variable into 4194304 chunks. In a native file each is a box,
and *muster*(1) has a limit for those.

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-array-extract*(1)
