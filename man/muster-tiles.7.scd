muster-tiles(7)

# NAME

muster-tiles - how the netCDF tiles of ocean and atmosphere models are joined

# SYNOPSIS

```
muster array merge ocean.nc.* -o ocean.nc
muster array split restart.nc --grid 2,4 --as fms -o 'restart.nc.%04r'
```

# PLACING

A tile is the file that one process wrote. These models' tiles need no options: the
table shows the attributes that say where each belongs, and how many there are.
*muster-array-split*(1) makes such tiles. For the tiles of other programs, see
*muster-netcdf*(7).

[[ *Model*
:< *Placed by*
:< *Counted by*
|  FMS (MOM, SIS, FV3)
:  domain_decomposition
:  NumFilesInSet
|  FMS's land
:  the coordinate with compress
:  NumFilesInSet, if present
|  FMS's icebergs
:  the file's number
:  NumFilesInSet, if present
|  NEMO, XIOS, IOIPSL
:  DOMAIN_position_first, less halos
:  DOMAIN_number_total
|  XIOS with several grids
:  ibegin_GRID, jbegin_GRID
:  nothing
|  UCLA ROMS
:  partition, globaldims
:  partition
|  CROCO
:  partition_ucla, or partition
:  the same
|  WRF
:  WEST-EAST_PATCH_START_STAG...
:  NTASKS_TOTAL, if present
|  MITgcm (MNC)
:  tile_number, or exch2_tBasex...
:  nSx, nSy, nPx, nPy

The attributes that place a tile are dropped, except WRF's, which are rewritten for
the whole domain. A file that another tool has joined, and that still has those
attributes, is read as a whole file. FMS's *filename* and NEMO's *file_name* become
the name of a netCDF output, and are empty in other formats. *history*, *uuid* and
time stamps are the first tile's. Another tile's history that differs in more than
the tile's own name is kept in *muster_other_histories*.

A _set_ is the tiles whose names differ only in their last number. It may be
spread over folders; but if a tile then comes twice, each folder has a set of its
own. Sets with different variables are joined. Sets with the same ones are
joined by their times; without times they need *--concat* or *--step-from*.

# MASKED LAND

When a set of FMS, NEMO, ROMS, CROCO or MITgcm has as many tiles as its attributes
state, the cells that none covers are masked land. They get the variable's fill
value, or else 0, and one note says so. *--fill* gives them another value. Another
input that has those cells, such as a whole grid file, supplies their values.

Some tiles do not state the size of the grid: those of MITgcm's exch2, and those
of ROMS with neither *globaldims* nor a *partition_ucla* of six numbers. If all
their eastern or northern tiles are masked, the result ends where the others do,
and a note says so.

# FMS

Land files are compressed by gathering. The points of all tiles are sorted by
their index, as by combine-ncc, and those with a negative one are dropped. A point
that two tiles have is an error.

Lists of icebergs follow one another along *i*, as with iceberg_comb. That
dimension stays unlimited, and is an axis like any other. *--concat* makes it the
steps instead.

One file of either kind can be read by itself. Other files that state the size of
their set, but no place in a grid, are joined by *--concat*; a missing one is an
error there too.

# NEMO, XIOS AND IOIPSL

*DOMAIN_type* is "box" or "apple"; any other is an error. An apple is a run of
cells: its start halo lies in its first row, and its end halo in its last.

The tiles of an XIOS _zoom_ state the number of all the servers, and the size of the
whole model. The result is the zoom alone; *zoom_ibegin* and *zoom_jbegin* say how
many columns and rows of the model come before it, if any do. Each server has a band
of rows, so a zoom that ends inside a band is known to be whole. If it ends at a
band's last row, give the number of its files as *--expect*.

With several grids in a file, each is as large as the tiles reach. If its first
*ibegin* or *jbegin* is not 0, that is kept as in *zoom_ibegin_grid_T*.

# MITGCM

*Xp1* and *Yp1* have the cells' faces, and *Xwh* and *Ywh* the overlaps. A cell
that two tiles hold is taken from the one that computes it, as by gluemncbig.

On cubed-sphere and LLC grids, each face is a group: *face1/Temp*, *face2/Temp*
and so on. For .meta and .data files, see *muster-mitgcm*(7).

# ERRORS

Each of these names a file:

- A tile is missing, or lacks a variable. *--partial* and *--fill* go on, and *ls*
  only notes it. Where XIOS's or FMS's files do not state how many there are, one
  counts as missing if their numbers have a gap, or if the file with the next number
  lies in their folder and was not given.
- A tile is truncated, or has fewer records than another. *--salvage* keeps the
  records that all have.
- Tiles differ in their times, or in the times' units, whatever is selected.
  The times are the record coordinate, small undivided variables with "time" in their
  names, and NEMO's *kt*.
- Two tiles differ in a selected variable that both hold, such as a scalar or a
  shared staggered edge. *--overlap* picks one.
- A tile comes twice, or states another count or shape than the others.

# WHAT KEEPS THE INPUTS

Besides what *muster-netcdf*(7) lists, *--remove-inputs* deletes nothing if:

- nothing counts the files of XIOS with several grids, or of FMS's land or
  icebergs, since the last may be lost. Give *--expect*;
- the only input is one of several files that have no place in a grid.

Halos, and a tile's own *uuid*, time stamp and ranges, are not content.

# LIMITS

These are left out with a note: WRF's fire subgrid, ROMS's *xi_coarse* and
*eta_coarse*, and a NEMO grid of another size than the tile states.

A compressed dimension may have one point for each 64 bytes of *--memory*, and 2
million in any case. A variable may have one such dimension. Points in a random
order, unlike those of FMS, are slow: each tile is then read many times.

Tiles of two runs with the same layout, names and times cannot be told apart,
unless an attribute differs, which is noted.

# SEE ALSO

*muster-netcdf*(7), *muster-arrays*(7), *muster-array-merge*(1)
