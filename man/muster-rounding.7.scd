muster-rounding(7)

# NAME

muster-rounding - smaller arrays, within an error bound

# DESCRIPTION

Most of the bits in a model's floats are noise, and no lossless coding shrinks
those. Every command that writes arrays can round them away first, in any format.
The bound holds for every cell, and the values do not depend on the pieces, the
chunks, or the number of threads or processes.

*--tolerance* [_NAME_=]_X_
	Each value may be off by at most _X_, in the variable's own units. 0 keeps it
	exact. In netCDF, HDF5, Zarr, .npy and raw files it becomes a multiple of a power of
	two, which any reader opens and any compressor shrinks. A .mar file can use all
	of the tolerance, and predicts each cell from its neighbours; it is mostly a half
	to two thirds of the size of the netCDF file.

*--keepbits* [_NAME_=]_N_
	Each value is rounded to the nearest with _N_ explicit bits of mantissa, ties to
	even, so its relative error is at most 2^-(_N_+1). _N_ is from 1 to 23 for float32,
	and to 52 for float64. Three decimal digits need 10. This suits values that span
	many magnitudes.

_NAME_ is a variable or a glob, or several with commas. Both options repeat, and take
lists such as '0.1, T=0.01, u,v=1e-4'. If several entries match a variable, its name
wins over a glob, a glob over a bare number, and otherwise the last entry wins. It is
an error if the two options match a variable equally well, or if one finds nothing to
round.

# WHAT STAYS EXACT

These variables are never rounded, and to name one is an error:

- all but float32 and float64
- packed ones, unless *--unpack* is given
- coordinates: the time, a variable named after an axis, and one that the attribute
  coordinates, bounds, climatology or edges of another names

These are rounded only by their own names, and not by a glob or a bare number:

- scalars, also those with a value at each step
- what cell_measures, formula_terms or grid_mapping names
- what looks like a coordinate: it has an attribute axis, or units of latitude,
  longitude or dates; is an HDF5 dimension scale; or is called lat, lon, latitude,
  longitude, nav_lat, nav_lon, nav_lev, time, \*\_bnds or \*\_bounds

In a rounded variable, NaN, infinities, fill and missing values, the value of
*--fill*, and values outside the valid range keep their bits. No other value is
rounded into one of those: it stays as it is, or stops at the end of the valid range.
A value also stays if its rounded form could exceed the bound, as a denormal's could
under *--keepbits*.

# WHAT IS RECORDED

Attributes state the bound: a stored value differs from the true value _x_ by at most
_A_ + _R_ |_x_|.

[[ *attribute*
:< *meaning*
|  muster_tolerance
:  _A_, if it is not 0
|  muster_relative_tolerance
:  _R_, if it is not 0
|  muster_quantum
:  the values are multiples of this, as a hint for coding them again
|  quantization, quantization_nsb
:  from *--keepbits*, as in section 8.4 of CF 1.12

In netCDF, HDF5 and Zarr, quantization names the variable muster_bitround, which
names the algorithm and muster's release. That release of muster hides the variable
when it reads the file. actual_range is dropped. Raw and .npy files have no place for
any of this.

Rounding again adds to _A_ and _R_. _R_ starts from what the netCDF library or another
program has recorded of its own quantization. Copying, cutting and converting add no error,
and a .mar file stays as small. Joined inputs get the largest _A_ and _R_ that any has.

# VERIFYING AND DELETING

*--verify* checks each cell against its bound. The exact values are then in the inputs
alone, so *--remove-inputs* keeps them and exits with 1. Delete them yourself.

# IN A SIMULATION

The library's writer rounds a variable as it is put, in files and in staging; see
*muster-array*(3). It rounds any float that it is told to, coordinates too. The
program's rounding mode and floating-point traps do not affect it.

# EXAMPLES

Keep sst within 0.005 of its values, and check every cell of the result:

```
muster array merge ocean.nc.* --tolerance sst=0.005 --verify -o small.nc
```

Keep T within 0.001, and 12 bits of mantissa in the other floats:

```
muster array merge dump.*.mar --keepbits 12 --tolerance T=1e-3 -o small.mar
```

# LIMITS

Where inputs overlap, they must agree as stored, so pieces that were rounded in
different ways need *--overlap*. Tiles that are cut anew from inputs with different
tolerances keep their values, but may take more room than before.

# SEE ALSO

*muster-array-merge*(1), *muster-arrays*(7), *muster-cf*(7), *muster-array*(5)
