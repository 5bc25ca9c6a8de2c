muster-cf(7)

# NAME

muster-cf - times, units and packed values, by the CF conventions

# SYNOPSIS

```
muster array merge jan/ feb/ -o winter.nc
muster array extract ocean.nc -v 'sst[lat~-40:-10, lon~350:10]' --time 1990-02 -o feb.nc
```

# THE TIME OF A STEP

A step's time comes from a variable that has steps, no other axes, and units of time.
That variable has the name of the records' dimension, or the attribute axis = "T", or
a usual name such as time, time_counter, ocean_time or XTIME. A group may have one of
its own. WRF's text variable Times serves only *muster array reduce --by*.

Units such as "hours since 1990-1-1 00:00" make the times dates. The units run
from nanoseconds to weeks; months count only in 360_day. The calendars are
standard, proleptic_gregorian, julian, noleap, all_leap and 360_day, also by
their other names. Dates are shown in UTC, as 1990-02-03T12:00:00. A float is
read to the microsecond, unless its unit is shorter than a second.

A netCDF dimension with dates need not be unlimited, if it comes first wherever
it is used. It becomes the steps when there are several inputs, and with *--time*,
*--step*, *--each-step* or *--concat*; it is then unlimited in the output.
Otherwise it is an axis like the others.

# JOINING BY TIME

Records are put in the order of their times, whatever the order of the inputs,
and are numbered from 0. Steps that are in that order already keep their numbers.
The attributes are those of the earliest file.

- Records of the same time count once if they agree. If not, the error names the time
  and both files, and *--overlap* picks by the order of the inputs.
- A gap in a regular series draws a note.
- Every variable of times, and its bounds, gets the earliest file's units and
  type. If that type cannot hold the times exactly, they become doubles; if doubles
  cannot either, it is an error.
- Different calendars are an error. So is a record without a time, which
  *--salvage* leaves out.

*--concat* puts inputs one after the other, but dates still decide the order. Times
that are no dates, with units such as "s", do not, since they may start again in each
run. If each file has one time and no steps, *--concat* makes each a step, in the
order of the times.

A job's native dumps go by their own step numbers, unless *--concat* is given.
So do all inputs under *--follow*.

# CHOOSING BY DATE

*--time* _T_, *--time* _T1_/_T2_
	The steps whose times lie in that period. A date stands for all of itself:
	1990 is a year, 1990-02 a month, and 1990-02-03T12 an hour. A range has both
	its ends, and either may be left out. May be repeated, or be a list with
	commas. A period without a step is an error. Only the times count, and not
	their bounds.

# VALUES

*cat*, *stats*, *reduce*, *find*, *diff* and *plot* go by what values mean. Commands that copy keep
the stored values, with the attributes that explain them.

*--unpack*
	Apply scale_factor, add_offset and \_Unsigned, and treat values outside
	valid_range, valid_min and valid_max as missing. Unpacked values have the type
	of scale_factor, or are doubles if a float could not hold them. Their missing
	cells are NaN; integers that are not packed keep a fill value. Variables
	without any of these attributes stay as they are.

*--raw*
	Take the values as they are stored, and show times as numbers.

A selected variable whose packing or fill value differs between the inputs is an
error, unless it is unpacked. Units that differ are always an error; muster does
not convert them. UDUNITS tells whether two spellings, such as "m/s" and "m s-1", are
of one unit. If muster was built without UDUNITS, they must be the same text.

*actual_range* is left out of a region and of a choice of steps, of which it would
not be true. It is also left out if the inputs state different ones, and inputs with
different valid ranges need *--unpack*. netCDF inputs are an exception to both; see
*muster-netcdf*(7).

# SEE ALSO

*muster-arrays*(7), *muster-netcdf*(7)
