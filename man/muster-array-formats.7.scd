muster-array-formats(7)

# NAME

muster-array-formats - arrays in netCDF-4, HDF5 and Zarr 3

# DESCRIPTION

An output named .nc, .h5 or .zarr holds arrays that each have one shape. The
three formats get the same arrays, with the inputs' types, paths, axis names,
fill values and attributes. For .xdmf, see *muster-viewers*(7).

Steps
	They are a leading axis, also if there is only one. It has the name that it
	had in the inputs, or else "step", and is unlimited in netCDF and HDF5. In
	netCDF and Zarr, "step" gets a coordinate with the steps' numbers and axis = "T". A variable
	that has no steps at all is left out, and reported.

Missing steps
	If the steps were an axis in the inputs and have dates, a variable has its fill
	value at the steps that it lacks. If it has no fill value, it gets netCDF's
	default as \_FillValue; an integer variable whose data include that value gets
	the next unused one.

	In all other cases a variable has only its own steps, on an axis such as
	"step_2". So do booleans, enumerations and bytes that have no value to spare for
	a fill value.

Selections
	An integer index drops its axis. A region starts at 0.

Local variables
	The blocks are joined in rank order along their first axis, and NAME_counts
	has each rank's length on it. Blocks that differ in another axis cannot be
	joined.

Changing shapes
	Such a variable, or a local one whose total changes, becomes an array
	NAME.stepN for each step N.

Axis names
	In netCDF and Zarr, an axis without a name gets NAME_dimN, after the first
	variable of its shape in its group; *--axes* gives better names. Axes of one name
	in one group that differ in length, or are different cuts, become "x", "x_2"
	and so on. The one that has the coordinate variable keeps the name.

Fill values
	A fill value is written as \_FillValue, unless that attribute or
	missing_value has it already. Holes get the value of *--fill*, or else the
	fill value; with neither they are an error, unless *--lossy*.

Attributes
	A file attribute GROUP/NAME goes to that group, which is made if need be.
	An empty "filename" or "file_name" becomes the output's name. A note counts the
	attributes that the format has no place for.

A variable whose type or name the format cannot hold is an error, and so is a
path that would be both an array and a group. *--lossy* leaves such variables
out. A note names each variable, axis or attribute that gets another name or
type, and *--remove-inputs* then deletes nothing.

[[ *type*
:[ *netCDF*
:[ *HDF5*
:[ *Zarr*
|  bool
:  byte, dtype="bool"
:  enum FALSE, TRUE
:  bool
|  half
:  no
:  yes
:  yes
|  long double
:  no
:  x87 and IEEE
:  no
|  complex
:  compound r, i
:  compound r, i
:  yes
|  characters
:  char
:  fixed string
:  null_terminated_bytes
|  string
:  string
:  variable, UTF-8
:  string, if UTF-8

# CHUNKS AND COMPRESSION

Chunks have up to 1 MiB and cut every axis into about as many parts, whatever the
inputs' pieces were. Their lengths divide the axes, or pad them by at most a 64th.
Small steps share a chunk of up to 128 KiB. *--chunks* sets the shape of global
variables' chunks; see *muster-array-merge*(1). The lengths that it does not give are
chosen for one step and up to 1 MiB. A chunk from *--chunks* may have 16 MiB or an
eighth of *--memory*, and at most 512 MiB. Chunks that span steps wait for their last
step, in memory or in *--tmpdir*, which needs room for that many steps of all
variables.

Chunks are shuffled and compressed on all threads: with deflate in netCDF and
HDF5, where *--level* counts up to 9, and with zstd in Zarr. *--level 0* stores
them raw. At level 1, deflate skips the low bytes of numbers where they are
noise. netCDF and HDF5 do not compress strings.

At level 1, the default, netCDF output instead copies the chunks of netCDF-4 and HDF5
inputs, and takes their shape. Each is still decompressed as a check, so damage is an
error. They stay as small as their own level made them, though the output states
level 1. A variable is copied if at least half of its first step lies in chunks that:

- hold little-endian numbers, shuffled and deflated, with no other filter;
- have one step, and 16 KiB to 16 MiB or a sixteenth of *--memory*;
- lie on one grid from the array's origin, and overlap no other input.

Its other chunks are compressed again. So is all of a variable that is cut, rounded
or converted, and everything under *--chunks* or *--salvage*.

# NETCDF AND HDF5

Both need a library of HDF5 1.8 or later to read. Output to a pipe is first
written to *--tmpdir*. Neither needs a file system that has locks.

In netCDF, characters wider than one byte get a last dimension such as
"string8", and lose their fill value. A \_FillValue of another type than its
variable's is converted. A name starts with a letter, a digit or an underscore,
has no control character or trailing space, and has at most 240 bytes; it is
stored in Unicode's composed form. An axis of length 0 is unlimited.

In HDF5, axis names are the attribute DIMENSION_LABELS.

# MARKS

Names that start with "muster_" are reserved. The following attributes, called
_marks_, keep what the formats have no place for. muster uses them when it reads the
file, and does not show them.

muster_steps
	On an array whose first axis is its steps: their numbers, as *--step* takes
	them. In netCDF it is left out if the steps are 0, 1, 2... along the unlimited axis.

muster_offset, muster_count, muster_shape
	On a piece of *muster array split*: its box, and the whole array's shape,
	without the step axis.

muster_dimensions
	Beside any of those: the names that the array's axes had.

muster_step_numbers
	On the coordinate "step", which muster reads as the steps' numbers and not as a
	variable.

muster_added_axis
	On a variable "step" of the inputs that serves as that coordinate: its attribute
	"axis" is muster's, and is not shown either.

muster_rank, muster_ranks
	On the file of such a piece: its number, and how many there are.

muster_width
	In netCDF, on characters wider than one byte: the width, which is their last
	dimension.

muster_form_of_NAME
	In netCDF: "bool", "list" or "bool list", for an attribute NAME of booleans
	or a list of one value.

Programs such as NCO and xarray copy these attributes when they change an array, so
muster checks them. Steps take their numbers from the coordinate "step", provided
that it ascends. Without that coordinate, they keep their numbers only if their axis
is still the first, and has its old length. A piece keeps its place if the axes that
*split* divided still have their lengths, in any order. Marks that no longer hold are
ignored, with a note; such pieces are merged only if their coordinates place them.

# MARKS THAT TRAVEL

The following keep what an HDF5 or netCDF input has, and muster's arrays lack. They
are ordinary attributes in *ls* and in .mar, and in each format that has no such
thing. An output format that has the feature itself, such as a link or a named type,
gets that in their place.

muster_group
	On a group that has nothing else.

muster_type, muster_type_of_NAME, muster_named_type_NAME
	The type of a variable or of its attribute NAME, and a group's named type.
	Each is lines of text: perhaps "named PATH", and then one of these:

```
number TYPE
bitfield TYPE
enum TYPE COUNT          then COUNT lines of: VALUE NAME
string SIZE|variable nullterm|nullpad|spacepad ascii|utf8
opaque SIZE [TAG]
array LENGTH...          then a type
compound SIZE COUNT      then COUNT times: OFFSET NAME, and a type
```

netCDF output restores only the types that have names. These marks are for netCDF alone:

muster_dimension_NAME
	On a group: "fixed" or "unlimited", for a dimension that is not simply where
	its variables are; or the length of one that no variable uses.

muster_form_of_NAME
	"string", for an NC_STRING attribute with one text.

These are for HDF5 alone:

muster_link_NAME
	On a group, as lines: "soft" or "hard" and a path, or "external", a file and
	a path.

muster_same_as
	On a second name of a dataset: the first.

muster_axes
	Lines that start with the number of an axis: "0 scale PATH", "0 unlabelled",
	"0 limit LENGTH" and "0 unlimited". A scale stays attached only if it has no
	steps, and a selection cuts it as it does the axis.

muster_scale
	On a dimension scale: its name.

muster_unwritten
	HDF5's fill value, if it is not that of \_FillValue or missing_value.

muster_shape_of_NAME
	The shape of the attribute NAME, such as "2,3", or "null".

muster_null_space, muster_comment
	On a dataset with a null dataspace; and an object's comment.

# SEE ALSO

*muster-arrays*(7), *muster-zarr*(7), *muster-viewers*(7),
*muster-array-merge*(1), *muster-array-extract*(1)
