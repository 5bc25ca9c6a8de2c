muster-array-reduce(1)

# NAME

muster-array-reduce - means, sums, extremes and deviations over axes and periods

# SYNOPSIS

*muster array reduce* [_options_] _IN_... [*-v* _SEL_]... _METHOD_ _AXES_ [*-o* _OUT_]

# DESCRIPTION

Reduces the selected variables over some of their axes, in one pass over the
inputs, which need not have been merged. It writes any array format, or a table.

Values are unpacked, and those that are missing, NaN or outside their valid range are
left out; see *muster-cf*(7). A cell that has no values at all is missing, in a sum
too. Holes, the cells that no input covers, are an error. They are left out instead
if *--partial* is given, or if the input records them as holes. *--raw* reduces the
stored numbers, without the fill values.

Sums are kept in doubles, in an order that the indices alone decide. So the result
has the same bits however the input is tiled, and for any *-j*, *--memory* and number
of processes of *muster-mpi*(1).

# OPTIONS

*--mean*, *--sum*, *--min*, *--max* or *--std* _AXES_
	The method, and a list of axes such as time,lat,lon. *--std* is the deviation of
	the population, which divides by the sum of the weights, as in xarray and in
	CDO's timstd. For two methods, pipe one command to the next.

*-v*, *--variable* _SEL_
	Only this variable, or a region of it: 'sst[lat~-30:30]' takes the cells whose
	latitude lies in that range. May be repeated. Default: all variables.

*-o*, *--output* _OUT_
	The file to write; its extension chooses the format. Default: standard output,
	which gets a table on a terminal, and otherwise .mar data.

*--by* _PERIOD_
	A result for each *day*, *month*, *season* or *year* that has steps, in the input's
	calendar. The seasons begin in December, March, June and September, so a December
	goes with the next year's January. Periods that are not complete count too.

	*month-of-year* and *season-of-year* take the steps of all years together, for a
	climatology. It begins with January, or with the winter.

*--weights* _VAR_[,_VAR_...]
	Weigh the cells by a variable, which may be in another input file and may have
	steps. It is matched by the names of its axes, in any order, or without names by
	their lengths. Each variable gets the product of those weights whose axes it has,
	so area_t,area_u,dz serves a staggered grid. A variable on a grid that has no
	weights is left out with a note, or is an error if *-v* names it.

	A sum adds value times weight, and multiplies the units. A weight of 0 leaves a cell
	out, also for *--min* and *--max*. A weight that is missing where there is a value is
	an error, and so is a negative one for *--std*. Without this option all cells weigh alike, whatever their latitude.

*--equal-steps*
	Let all steps weigh alike, as *ncra* and CDO's timmean do.

*--to* *tsv*|*csv*|*json*|*jsonl*|*table*
	Print the reduced variables as *muster-array-cat*(1) does, with its *--coords*,
	*--columns* and *--no-header*. *--by* implies *--coords*. A table is also the default on
	a terminal, and for an _OUT_ with such an extension.

*--coords*
	In a table, add columns for the date and the coordinates.

*--verify*
	Read the output back, and compare it with a second reduction.

It takes *--layout*, *--chunks*, *--spacing*, *--origin*, *--tolerance* and
*--keepbits* as *muster-array-merge*(1) does. The last two round the results, which
do not inherit the error bounds of their inputs. *muster*(1) and *muster-arrays*(7)
have the details, and the other options.

# AXES

*time* and *step* are the steps. Other axes go by their names, in any letter case.
If none has that name, *lat* and *lon* stand for every axis whose coordinate is a
latitude or a longitude, such as yt_ocean and yu_ocean. On a curvilinear or
unstructured grid, *lat,lon* together stand for the axes of the latitudes and
longitudes that the attribute coordinates names, such as WRF's XLAT and XLAT_U. Axes without names go by
position: 0 is the first after the steps, and -1 the last.

Each variable is reduced over those of the axes that it has, and one that has none
is copied. An axis that no selected variable has is an error. Text, complex
numbers, enumerations and local variables are left out with a note, or are an error
if *-v* names them.

# TIME

In a mean or a deviation, a step weighs by the distance between its time bounds, if
there are any: so a year's mean from monthly means counts each month by its days. In
a sum, each step counts once. A step belongs to the period in which the middle of
its bounds lies, or without bounds to that of its time. It is never divided.

If a coordinate has no attribute *bounds*, a variable such as time_bnds or lat_bounds
with two ends for each cell is taken for its bounds.

If no variable has the dates as numbers, *--by* reads them from WRF's text variable
*Times*. The output then has a CF time coordinate in its place. Several such files in
sequence need *--concat*.

The output's steps count from 0. Without *--by* there is one, which has no axis in
.npy and raw output. Its bounds run from the first bound or time of its steps to the
last, and its time lies in their middle. A climatology has CF's *climatology* bounds
instead, and all its times lie in one year.

# OUTPUT

Reduced axes are gone, and indices count from 0. Floats of up to 32 bits give
float32, and all else float64, but the least and greatest of integers keep their type
if that type has a value to mark a missing cell with. A fill value stays if no result
is likely to equal it, as with 1e20, and otherwise becomes NaN. Nothing is packed:
variables that are copied are as *--unpack* gives them.

Tables, .npy and raw files get only the reduced variables, with NaN for what is
missing. The other formats also get this:

- The coordinate of a reduced axis becomes a scalar, with bounds that span the axis.
  One with several axes is left out if any of those is reduced.
- *cell_methods* gets an entry, and *history* a line.
- What *cell_measures* names is summed over the reduced axes. Any other weight is
  reduced as data is, without weights.
- *ancillary_variables* loses the names of variables that are left out.
  *formula_terms* goes if its own axis is reduced, or a term is left out or reduced
  other than by a mean.
- FMS's average_T1, average_T2 and average_DT span each period.

# LIMITS

Steps that are taken together must have one shape. The least or greatest of
integers is refused if it lies past 2^53.

# EXAMPLES

Take monthly means straight from a model's tiles:

```
muster array reduce ocean.nc.* --mean time --by month -o monthly.nc
```

Average each calendar month over all the years of several files:

```
muster array reduce jan/ocean.nc feb/ocean.nc --mean time --by month-of-year -o climate.nc
```

Print the area-weighted mean of the tropics at each date:

```
muster array reduce ocean.nc -v 'sst[lat~-30:30]' --mean lat,lon --weights area --coords
```

Take each cell's maximum over time, and then the zonal mean of that, as CSV:

```
muster array reduce ocean.nc --max time | muster array reduce - --mean lon --to csv
```

Save how much each cell of T varies over the steps:

```
muster array reduce dump.*.mar -v T --std step -o spread.npy
```

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-cf*(7), *muster-array-stats*(1), *muster-mpi*(1)
