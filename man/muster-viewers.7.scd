muster-viewers(7)

# NAME

muster-viewers - arrays for ParaView and VisIt: XDMF and netCDF

# SYNOPSIS

```
muster array merge ocean.nc.* -o ocean.xdmf
muster array merge dump.*.mar --spacing 0.5,0.25 --origin 0,-8 -o run.xdmf
muster array extract run.mar -v 'T[::2, ::2]' --step last -o small.xmf
```

# XDMF

An output named _NAME_.xdmf or _NAME_.xmf is two files: that one, which describes
grids and times, and an HDF5 file with ".h5" added to its name, which has the
values. They appear together or not at all, and *-f* replaces both. Open the .xdmf file.
ParaView's "XDMF Reader" and its "Xdmf3" readers all read it. It is XDMF 2 over
HDF5 1.8, as VisIt needs, but has not been tried there.

The two can be moved together, but not renamed, since the first names the second.
That name must not have ':', '|' or a control character.

Grids
	Each variable with real numbers on two or three axes is a scalar on the points
	of a grid. Its last axis is x, the one before y, and the one before that z.
	Variables whose points are the same share a grid. Several grids become the blocks
	of one data set.

Times
	They are the values of the variable for time, such as "time", in its own units.
	If there is none, they are the steps' numbers. The numbers are also used, with a
	note, if that variable lacks a step or does not rise. Constants are there at all
	times, and other variables only at their own steps. A netCDF dimension of time
	counts as steps also if it is not unlimited.

Coordinates
	An axis is placed by the variable of its name, by its HDF5 dimension scale, or by
	one along it in the attribute "coordinates". If one of the last two axes has no
	such coordinate, and that attribute names a 2-D longitude and latitude, or a 2-D
	x and y, the grid is curvilinear. Values are used as they are: degrees are not
	projected, and depths are not negated. A coordinate with missing values or masked
	tiles is passed over, with a note.

Values
	Viewers get NaN for fill values and missing values, and packed values unpacked.
	Values outside the valid range become NaN only if they are stored as integers.
	Viewers get uint64 and long double rounded to double.

What is not shown
	Scalars, lists, local variables, text, complex numbers and arrays of more than
	three axes are only in the HDF5 file, and a note says so. An index drops an axis,
	as in *-v* 'T[0, ...]'. If nothing can be shown, that is an error.

# OPTIONS

*merge*, *extract*, *reduce* and *split* take these for axes that have no coordinates.
A region stays where it lies in the whole array.

*--spacing* _X_,_X_..., *--spacing* _AXIS_=_X_,...
	The distance from one cell to the next; 1 by default. One number is for all axes.
	A list has the slowest axis first, as *ls* shows shapes: z, y, x. A variable with
	fewer axes takes the last numbers.

*--origin* _X_,_X_..., *--origin* _AXIS_=_X_,...
	Where the cell with index 0 lies; 0 by default.

A 3-D grid with one spacing and one origin for all axes is an image, which is the
quickest to render as a volume.

# THE HDF5 FILE

It has all that .h5 output has; see *muster-array-formats*(7). muster reads the pair
as one input, by either name, so *--verify* and *--remove-inputs* work. Only the
HDF5 file counts as content: *--spacing*, *--origin* and changes to the XML do not.
Other programs' XDMF is not read.

For the viewers' sake, it differs from .h5 output in three ways. muster undoes them
when it reads.

- Each step of a variable that is shown is a dataset _NAME_.step_N_. The first has
  the attributes, and *muster_first_step*: the count of the steps, their numbers,
  and the name of their axis.
- In floats, a NaN stands for the fill value that *muster_nan_for* has.
- The group *muster_for_viewers* has the places of the grids' points.

That group also has a second copy of each variable that is packed, is an integer with a
fill value, has several missing values, or has a name that XDMF cannot refer to. With
*--unpack*, a packed variable is stored once.

# NETCDF

ParaView's netCDF reader, VTK's vtkNetCDFCFReader, opens .nc output as a grid with time.
The coordinate "step" has the attribute axis = "T" for that, so the times are the steps'
numbers. Steps that came from a netCDF dimension keep it as it was, and the reader takes
it for time only if its coordinate has units of time or that attribute.

The reader shows the variables of one set of dimensions at a time, and none in
groups. That of VTK 9.1 fails if one of them is complex, or an unsigned or 64-bit
integer; *--exclude* leaves it out. XDMF has none of these limits.

# LIMITS

XDMF output may have 32768 fields, or one for each 4 KiB of *--memory* if that is
more; a field is one variable at one step. A coordinate may have 2796202 cells, or
one for each 48 bytes of *--memory* if that is more. A curvilinear grid takes 24
bytes for each point, before compression.

# SEE ALSO

*muster-array-formats*(7), *muster-array-merge*(1), *muster-cf*(7)
