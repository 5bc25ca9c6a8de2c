muster-netcdf(7)

# NAME

muster-netcdf - how netCDF files and HDF5 pieces are read

# SYNOPSIS

```
muster array merge ocean.nc.* -o ocean.nc
muster array merge jan/ feb/ -o winter.mar
muster array merge step*.h5 --offset-attr offset --shape-attr global_shape \\
    --step-from 'step%s.*' -o run.mar
```

# NETCDF FILES

Every netCDF format is read. CDF-1, CDF-2 and CDF-5 need no library; netCDF-4
needs the HDF5 module. *--from hdf5* shows a netCDF-4 file as plain HDF5.

The records become steps 0, 1, 2..., and the file attribute *muster_step_axis* names
their dimension. Other variables are constant. Groups become paths, and a group's
attributes become the file's, as _group_/_name_. A char variable keeps all its
dimensions. An unlimited dimension is an ordinary axis, and not the steps, if no
variable but its coordinate has it first. So it is in a single input that has no
records.

The rest of a file's structure is kept in the muster\_ attributes of
*muster-array-formats*(7), and is restored in netCDF output: empty groups, each
dimension with its group and whether it is unlimited, NC_STRING attributes, and
enumerated, compound and opaque types. Variables of a vlen type are left out.

Records that a variable lacks hold its fill value, also in NC_NOFILL mode.

The fill value is *\_FillValue*, or else *missing_value*. For times and packed
values, see *muster-cf*(7).

Where inputs state different *valid_min*, *valid_max*, *valid_range* or
*actual_range* for a variable, the result has the range that spans them all. Such an
attribute is left out if only some inputs have it. A cell that the wider range would
turn from missing to valid is an error; *--unpack* applies each input's own range.

The tiles of FMS, NEMO, XIOS, ROMS, CROCO, WRF and MITgcm place themselves; see
*muster-tiles*(7).

# TILES WITHOUT A CONVENTION

netCDF or HDF5 files, or Zarr stores, in which a variable lies on different stretches
of a 1-D coordinate are tiles, and need no options. A coordinate is a variable that
is named like its axis, or an HDF5 dimension scale. The tiles may come in any order,
be uneven, overlap where they agree, and cover several stretches of time. Axes may
rise or fall; if each file has just one value of an axis, it is taken to rise. An
axis such as "x_stag" that has no coordinate, and is as long as "x" or one longer,
starts where "x" does.

Values of a coordinate that differ only by rounding count as equal, and a note says so.
Longitudes may wrap around within a tile. *--ghost* trims halos that do not
agree. Under *--concat* and *--step-from*, a grid that moves from step to step is
not taken for tiles.

These are errors:

- A missing tile, or a gap in a coordinate that is regular, changes smoothly or
  has bounds. *--partial* and *--fill* go on; a regular axis then gets the missing
  cells. On other axes, a step twice as wide as its neighbours draws a note.
- Coordinates that interleave, are shifted by part of a cell, have other units or
  directions, or neither rise nor fall.

Nothing shows a missing row or column at an edge, so *--remove-inputs* needs
*--expect* with the number of tiles.

*--grid* places netCDF and HDF5 tiles by their order instead. Its numbers go with the
axes of the largest variable that has that many axes, or with the axes that it names,
as in *--grid y=2,x=4*. Other variables follow by the names of their axes, and so
does *--ghost*. An axis of another name that has the same position, and whose length
differs by at most 2, is taken for a staggered one. Neighbours share its edge if its
coordinate says so, or if it is the longer of the two axes in every tile. Files with
other variables or other times make sets of their own.

However tiles are placed, a variable without a divided axis must be the same in
each. A scalar that differs becomes local, unless it is a netCDF file's time or a
coordinate.

# HDF5 FILES

Each dataset is a constant variable, named by its path. Axis names come from
dimension labels or scales, or from *--axes*. A whole file needs no options. Several
files with the same datasets and no coordinates to place them are an error until an
option says whether they are steps or pieces.

*--offset-attr* _NAME_, *--shape-attr* _NAME_
	Looked for on each dataset, and then on the groups around it up to the root,
	where they apply to datasets with that many axes. A dataset may be one longer
	on one axis than a group's shape or *--shape*, as on cell faces. Without a
	shape, the array ends where its pieces do, and a root attribute *nranks* or
	*nprocs* above the number of different offsets is an error. The attributes
	that have placed something are dropped.

*--grid* _N_,_N_...
	Places the datasets that have that many axes, if those have no names.

*--manifest* _TABLE_
	A row places the dataset that it names, or else all those with as many axes
	as its offset.

*--ghost*, *--shape* and *--order* apply as in *muster-arrays*(7); with
*--order F* the attributes too are read fastest axis first. The same options place
netCDF files that follow none of the conventions.

The types are integers, IEEE floats, long double, h5py's bool and complex, and
both kinds of string. An enumeration is its numbers. A compound, array or opaque
element is its bytes, as characters of a fixed width. Files whose types differ
in their members are not joined. A string of fixed size ends at its first NUL,
or before its trailing spaces, if its type says so; HDF5 output pads it again.

A file may begin with a user block of any size. One of over 2 KiB needs
*--from hdf5* in a pipe or a manifest.

HDF5's fill value is only what unwritten cells hold. It does not make a cell
missing, as *\_FillValue* and *missing_value* do.

The rest of a file's structure is kept in the muster\_ attributes of
*muster-array-formats*(7), and is restored in HDF5 output: empty groups, types and
their names, dimension scales, fill values, maximum shapes, links, comments, null
dataspaces, and the types and shapes of attributes. Soft and external links are not
followed. Each name of a dataset is a variable.

# VIRTUAL DATASETS

A virtual dataset is read through to its sources, so merging it makes a file that
needs none of them. They are looked for as libhdf5 does it: at an absolute path, in
the folders of *HDF5_VDS_PREFIX*, beside the file that has it, and in the current
folder. Cells that nothing is mapped to are unwritten.

Reading cells whose source is missing, damaged or too small is an error.
*--salvage* gives them HDF5's fill value, names the source, and exits 1. Among
sources that are numbered by %b, a gap of up to 64 counts as missing.

If the sources are given as inputs too, and their datasets' names clash, they are
read only through the virtual dataset. One whose sources are virtual too is left out.

# WHAT KEEPS THE INPUTS

These do not reach the output. A note names each, and *--remove-inputs* deletes nothing:

- Datasets, attributes and named types that have references or sequences of
  variable length, or strings of variable length inside another type.
- Externally stored datasets, and the mappings of virtual ones.
- A user block, and bytes other than zeros after the end of a file.
- The attributes of a named type, a group's attribute with a slash in its name,
  and an attribute that has the name of one of muster's own, but not its form.
- In a netCDF-4 file, what only HDF5 can add to it, such as links and comments.
- An attribute that differs between the files.

Inputs also stay if nothing shows that they are all there:

- Pieces are placed by *--offset-attr* or *--manifest*, and have no stated shape
  or *nranks*. Give *--shape*, *--shape-attr* or *--expect*.
- Tiles are placed by their coordinates. Give *--expect*.
- *--concat* makes steps of files that have none. Give *--expect*.
- An external link leads to an input.

Chunking, compression, byte order, the order of names, and the kind of netCDF file
are not content.

# LIMITS

Shuffle, deflate and Fletcher checksums are undone on all threads. Metadata,
strings, virtual datasets and other filters go through helper processes, at most
one for each thread. *--salvage* leaves out a file whose metadata is damaged, and
gives an unreadable chunk the fill value, or else zeros.

Steps are read one after the other, so a chunk that spans them waits, decoded, in
memory or in *--tmpdir*. That needs room for up to twice the steps of one chunk,
of each variable. Such chunks are decoded about once, and those of the first steps
perhaps twice. About 500 of them can wait for each MiB of *--memory*; any
more are decoded again at each step. A very large chunk is inflated in
pieces, for which *--tmpdir* needs twice its size.

These are refused, with the hint to raise *--memory*:

- A chunk that only the HDF5 library can decode, such as one with LZF, and that
  is larger than both 64 MiB and half of *--memory*.
- Inputs with too many variables. Each takes 1 KiB in each file, and together they
  may not take more than both 96 MiB and three quarters of *--memory*.
- A netCDF output of more than 3,000 variables, if at 40 KiB each they take
  more than half of *--memory*. The netCDF library's time grows with the square
  of their number; that for HDF5 and Zarr output does not.

Classic files have no checksums, nor has the metadata of most plain HDF5 files.
Damage there may go unnoticed. The HDF5 library parses in a helper process, so
damage that makes it crash or spin is an error that names the file.

# SEE ALSO

*muster-arrays*(7), *muster-tiles*(7), *muster-array-merge*(1)
