muster-arrays(7)

# NAME

muster-arrays - variables, selections, and how pieces are placed and joined

# VARIABLES

A variable has a path such as /fields/T, an element type, up to 16 axes, and
perhaps axis names, a fill value and attributes. Axes are always shown slowest
first: a Fortran writer's are reversed, and its bytes are not transposed.

Values belong to _steps_, which carry the writer's own numbers. A variable may
be absent from a step or a rank, and its shape may change between steps. A
_constant_ has no step. A _local_ variable has a block for each rank and no
global shape; a scalar on which the ranks differ becomes local.

A _piece_ is what one rank wrote of an array, and a _hole_ is a part that no piece
covers. _Native_ files are those of muster's own format, .mar.

The types are bool, integers of 8 to 64 bits, half, float, double, long double,
both complex types, fixed-width characters and strings.

The options below belong to every array command that reads.

# SELECTION

*-v*, *--variable* _SEL_
	May be repeated. A name is a full path, or a last part that is unique; a glob
	picks several. A region follows in brackets, as in NumPy, by position or by axis
	name. A list by position must give every axis, or *...* for the rest. It never
	includes the step. A range past the array's end is an error. With a glob, each
	variable is cut along those of the named axes that it has.

	netCDF, Zarr and XDMF output gets the variables' coordinates too; see
	*muster-array-extract*(1).

```
-v T   -v 'T[0:64, 10, ::2]'   -v '/ocean/T[-1, ...]'   -v 'T[z=10, x=0:64]'
```

_NAME_~_VALUE_, in the place of _AXIS_=_INDEX_, picks the cell at which the
variable _NAME_ is nearest to _VALUE_, and reports it. *lat* and *lon* also find
coordinates by their units; given together, they work on curved grids.
Longitudes wrap. A point more than a cell outside the grid is an error, unless
the grid has only one cell. So is a place whose coordinates change between the selected
steps, as in a moving nest: select one step at a time.

_NAME_~_LOW_:_HIGH_ takes the cells at which _NAME_ lies in that range, both ends
included, in the order in which they are stored. An end may be left out.
Longitudes run eastward from _LOW_, past 360 or 180 degrees if need be, and keep their
stored values. On a curved grid it takes the box around such cells. A range
without cells is an error.

```
-v 'sst[lat~-30, lon~150]'   -v 'T[depth~500, y=3]'   -v 'sst[lon~350:10]'
```

*--exclude* _GLOB_
	Leave out these variables.

*--step* _STEPS_
	*30*, *0:100:20*, *first* or *last*, or several with commas between them.
	Default: all. A step that is absent is an error. Numbers do not count from the
	end.

*--time*, *--unpack* and *--raw* are in *muster-cf*(7). *--tolerance* and
*--keepbits*, for commands that write arrays, are in *muster-rounding*(7).

# PLACING PIECES

Tiles with coordinates or a model's convention place themselves; see
*muster-netcdf*(7). These options are for other netCDF and HDF5 files, and for raw,
.npy and Fortran ones. Shapes, counts and offsets leave out ghost cells, and
offsets start at 0. A shape that muster infers is reported.

*--name* _NAME_
	The variable. Default: the files' names without their numbers, so p_\*.npy and
	u_\*.npy hold two. Files such as nw.npy and ne.npy, whose names all differ and
	which are each given a different place, hold one variable called "data".

*--axes* _NAME_,_NAME_...
	Names for the axes of the pieces that have that many axes and no names. A 1-D
	variable with one of these names is that axis's coordinate.

*--dtype* _TYPE_
	Of raw data, as NumPy spells it: f4, float32, '>f8' (big-endian), S8.

*--shape* _N_,_N_...
	Of the whole array.

*--order* *C*|*F*
	With F, the first axis is the fastest, and the lists of *--shape*, *--grid* and the
	like are typed in that order.

*--skip* _BYTES_
	A header to pass over in each file.

*--ghost* _N_[,_N_...]
	Cells to trim from both sides of each piece.

*--grid* _N_,_N_..., *--grid* _AXIS_=_N_,...
	Each variable's files, in order, are the blocks of this process grid. Pieces
	that know their extent may be uneven. Raw ones split *--shape* as
	numpy.array_split does. Where axes have names, they are matched by name;
	see *muster-netcdf*(7).

*--grid-order* *C*|*F*
	Whether the grid's last or first axis varies fastest. Default: as *--order*.

*--manifest* _TABLE_
	A table, as in *muster-trace-table*(5), with the columns *file* and *offset*, and
	as needed *count*, *name*, *step*, *dtype* and *skip*. Write a list as 0x64x128
	or "0,64,128". File names are relative to the table's folder, or to the current
	one if the first file is not there. No _IN_ is needed.

*--offset-attr* _NAME_, *--shape-attr* _NAME_
	The attributes of HDF5 pieces, on each dataset or on the root, that hold the
	offset and the whole shape.

*--records* _NAME_:_TYPE_[:scalar],...
	The files are Fortran unformatted sequential, and these records repeat for
	each step. The markers' width and byte order are found from the file; a
	_TYPE_ without < or > has the markers' order.

*--skip-records* _N_
	Records to pass over before the first step.

# STEPS

Inputs with times are joined by those; see *muster-cf*(7). Others are joined by
their steps' numbers, or as these options say.

*--step-from* _PATTERN_
	Take each file's step from its name, as in 'step%s.\*'. The pattern matches
	the whole name; %s stands for the step's digits.

*--concat*
	Put sets that each start at step 0 one after the other. A new set begins with the
	first input that repeats a variable of the same rank. Its steps are numbered on
	at the spacing of the set before. Where different variables have files of their
	own, and that rule would give them different steps, it is an error: join each
	variable's files first.

# OVERLAPS AND HOLES

Overlapping cells must have the same bits. Cells that no piece covers, and ranks
that a set says it has but lacks, are an error. Attributes that differ keep the
first value, and are reported; but see *muster-cf*(7) for those that say what
values mean.

*--overlap* *first*|*last*
	Which input wins where they disagree.

*--partial*
	Accept what is missing. Native output records the holes, and reads and
	merges again without the option. Other formats need a fill value for them.

*--fill* [_NAME_=]_X_
	Accept what is missing, and give those cells this value. May be repeated.

With *--salvage*, a step that some rank did not finish is left out whole, unless
*--partial* or *--fill* is given.

# .NPY AND RAW OUTPUT

These hold one variable, little-endian and in C order. An integer index drops
its axis. Steps are a leading axis, unless *--step* names one. A local
variable's blocks are joined along their first axis, in rank order.

# SEE ALSO

*muster*(1), *muster-cf*(7), *muster-array*(3), *muster-array*(5)
