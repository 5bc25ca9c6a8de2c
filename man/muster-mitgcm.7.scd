muster-mitgcm(7)

# NAME

muster-mitgcm - how MITgcm's .meta and .data files are read

# SYNOPSIS

```
muster array merge T.*.meta Depth.*.meta -o run.mar
muster array cat run/ -v 'ETAN[y=4, x=10]'
```

# INPUTS

A pair _PREFIX_[._ITERATION_][._XXX_._YYY_]*.meta* and *.data* is one input, and
either name stands for it. Where there is no .data file, the data may have no
extension, as the model allows. The *dimList* in the .meta file places the tile. The
data must be big-endian, as the model's build options make it.

The ten-digit number in its name is its step: the iteration, or the time if the
model's *rwSuffixType* is 1 to 4. Without one, it is constant.

For the model's netCDF tiles, see *muster-tiles*(7).

# VARIABLES

If *fldList* has a name for each record, each is a variable. A field that comes
under several prefixes is called _PREFIX_/_FIELD_. Otherwise the variable is
_PREFIX_, with a leading axis *record* if it has several: a pickup does not say
how many levels each field has, so its *fldList* is only an attribute. The other
axes are *z*, *y* and *x*.

*missingValue* is the fill value, and also an attribute if float32 rounds it.
*simulation* is an attribute of the file, and the comments in a .meta file are
its variables' *comment*.

*timeInterval*, *timeStepDate* and *timeStepNumber* become attributes that list
their values for all the iterations read. *timeStepNumber* is left out if it is the only
one of them and just repeats the steps. Where it differs from the numbers in the
files' names, the attribute *iteration* lists those.

# WHAT IS NOT CARRIED

A note names each of these, and *--remove-inputs* then deletes nothing:

- any other entry of a .meta file;
- a *simulation* that differs between files, a comment that differs within a
  prefix, or a *timeStepDate* that differs within a step;
- a *missingValue* that only some files of a prefix have;
- a tile that is absent, since nothing tells a blank one from a lost one.

Nor is a file deleted whose name says that it is a tile other than the first, while its
*dimList* says that it is the whole array.

# ERRORS

A .data file that is missing or of the wrong size is an error that names it. So
are tiles of one step that differ in time or in *fldList*. A missing tile is an
error that names its box; for tiles left blank on purpose, give *--fill 0* or
*--partial*.

Tiles that *map2glob* folds, on cubed-sphere and LLC grids, are refused. Whole
files of such grids can be read.

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-tiles*(7)
