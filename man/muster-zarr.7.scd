muster-zarr(7)

# NAME

muster-zarr - Zarr 3 stores as inputs and outputs

# DESCRIPTION

*muster-array-formats*(7) says which arrays an output named .zarr gets.

A store is a folder, with consolidated metadata and shards of up to 256 MiB
before compression. Numbers are in Blosc frames. *--force* replaces a folder
only if it holds a store and nothing else. A name cannot be "zarr.json", start
with two underscores, be all dots, or hold a backslash or a control character.

The JSON is strict: NaN and the infinities are strings, and bytes of an
attribute that are not UTF-8 are taken for Latin-1. A float's \_FillValue is in
base64, as xarray wants it.

muster reads a store, a group in it or an array, by the name of its folder. It
has the codecs bytes, vlen-utf8, zstd, crc32c, sharding_indexed, and blosc with
zstd and no bit shuffle. Other codecs, other types and Zarr 2 are errors. The
fill value of numbers is the attribute \_FillValue or missing_value, and not
Zarr's fill_value. Zarr cannot tell a lost chunk file from one that was never
written: both read as fill_value, with a note. Only shard indexes are written
with a checksum.

# MARKS

muster_types
	In Zarr: NAME:TYPE for each attribute whose type JSON does not give.

# SEE ALSO

*muster-arrays*(7), *muster-array-formats*(7)
