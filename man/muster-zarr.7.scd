muster-zarr(7)

# NAME

muster-zarr - Zarr stores as inputs and outputs

# WRITING

*muster-array-formats*(7) says which arrays an output named .zarr gets.

The output is Zarr 3. It is a folder, with consolidated metadata and shards of up to 256 MiB
before compression. Numbers are in Blosc frames. Each chunk and each shard's
index ends in a crc32c checksum. *--force* replaces a folder only if it holds a
store and nothing else. A name cannot be "zarr.json", start with two
underscores, be all dots, or hold a backslash or a control character.

In attributes, NaN and the infinities are bare words, as zarr-python writes
them; a strict JSON parser refuses those. Bytes that are not UTF-8 become the
text \\xNN, with a note. A float's \_FillValue is in base64, as xarray wants it.

# READING

muster reads Zarr 2 and 3: a store, a group in it or an array, by the name of
its folder. A lone array is called after that folder. Unpack a zipped store
first.

Codecs
	bytes, transpose, vlen-utf8, vlen-bytes, sharding_indexed, zstd, gzip, blosc
	and crc32c. Of numcodecs, also zlib, shuffle, delta, fixedscaleoffset,
	astype, quantize, bitround, packbits, crc32 and adler32. Chunks may have
	either byte order, either separator, and the order F.

Types
	Booleans, integers, floats, complex numbers, bytes and strings. Texts of
	UTF-32 become strings. datetime64 and timedelta64, down to nanoseconds,
	become int64 with the units, calendar and \_FillValue that xarray decodes.

An array with any other codec, setting or type is left out, with a note that
says "too new". So is a node with an extension of Zarr 3 that does not have
"must_understand": false. If that leaves no array, it is an error. Damage to a
node's metadata is an error, and *--salvage* leaves out that node.

The fill value of numbers is the attribute \_FillValue or missing_value, and not
Zarr's fill_value. But in Zarr 2, an array with \_ARRAY_DIMENSIONS is read as
xarray reads it: those name its axes, and its fill_value, unless null, is its
\_FillValue. An attribute that is neither a number, a text, a boolean nor a list
of one of these is shown as its JSON text.

Each node's own metadata counts, and not its consolidated copy. Only where a
file of Zarr 2 is lost does its copy in .zmetadata stand in.

# TIME

A dimension whose coordinate has units such as "days since 2000-01-01" is treated
as a netCDF dimension with dates that is not unlimited; see *muster-cf*(7). So
stores are joined by time, and *--time* also works on a single store.

Of several such dimensions, the one that most arrays begin with is taken. A
store that muster wrote has the steps that it was given, or none.

# WHAT IS KEPT

Written to Zarr again, directly or through .mar, a store keeps its groups, the
exact value of every attribute, its types, fill values and dimension names. An
axis without a name stays so. Chunks, codecs, byte order and the encoding of
strings are chosen anew.

A note names each of these, and *--remove-inputs* then deletes nothing:

- an array that is left out;
- datetime64, timedelta64 and raw bytes, whose types change;
- an extension that need not be understood;
- any file that is not a node's metadata or a chunk within its array's shape;
- one of muster's own attributes that no longer fits, such as muster_steps once steps
  have been appended.

# LOST FILES

Zarr reads a chunk that has no file as fill_value, and zarr-python deletes the
files that hold nothing else. So muster lists, in each array that it writes, the
shards that do hold something. If one of those is gone, or a whole array, the
store is damaged; *--salvage* makes holes of the shard's cells.

The list stays true when zarr-python appends, or writes the same values again.
It is ignored in a copy that is shorter, or has other shards or another
fill_value. A shard that zarr-python has overwritten with nothing but fill_value
looks lost. To accept that, delete the list in Python:

```
del zarr.open_array("run.zarr/T").attrs["muster_written"]
```

In an array without the list, an absent file reads as fill_value, or as zeros if
that is null, with a note.

# LIMITS

A chunk is decoded whole, so it may have 64 MiB or half of *--memory*. Chunks
that span the steps may wait in *--tmpdir*, as *muster-netcdf*(7) describes.

# MARKS

A store has these attributes, beside those of *muster-array-formats*(7). muster
does not show them.

muster_types
	NAME:TYPE for each attribute whose type JSON does not give.

muster_written
	The array's shape when it was written; a checksum of its shards' shape and
	fill_value; and the shards that were blank, as ranges in C order.

Reading a store adds these, as texts of JSON. Other formats keep them as they
are, and Zarr output turns them back.

muster_json\__NAME_
	The exact JSON value of the attribute _NAME_. It is empty if _NAME_ itself holds
	that JSON text.

muster_zarr_attributes
	The attributes whose names would mean something else to muster, such as a
	group's that have a slash.

muster_zarr_fill_value
	The fill_value, unless it is the fill value, or 0 in an array without one.

muster_zarr_dimension_names
	The dimension_names, if one is missing or also stands for something else.

# SEE ALSO

*muster-arrays*(7), *muster-array-formats*(7)
