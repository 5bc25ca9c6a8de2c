muster-array-find(1)

# NAME

muster-array-find - find the first NaN, an extreme or a value, and who wrote it

# SYNOPSIS

*muster array find* [_options_] _IN_... [*-v* _SEL_]... *--where* _CONDITION_ [*-n* _N_]

# DESCRIPTION

Prints the first cells that meet a condition. Variables without steps come first,
then the steps in order. Within a step, variables come in the order of *-v*, or else
of *muster array ls*. Within a variable, the last axis varies fastest. Variables of
text are passed over.

The columns are *name*, *step*, *index* as in 3,17,40, *value*, and the *rank* and the
*file* that wrote the cell.

# OPTIONS

*--where* _CONDITION_
	One of those below, in any letter case. Quote a comparison, or the shell takes it
	for a redirection.

*-n*, *--count* _N_|*all*
	How many cells; 1 by default.

*--coords*
	Add the time and the cell's coordinates, as *muster-array-cat*(1) does.

*-v*, *--variable* _SEL_
	Only this variable, or a region of it. May be repeated. Default: all variables.

*--step* _STEPS_
	Only these steps: a number, a range such as 0:100:20, *first* or *last*.

*muster*(1) and *muster-arrays*(7) have the details, and the other options.

# CONDITIONS

*nan*, *inf*, *+inf*, *-inf*
	NaNs; infinities of either sign, or of one.

*>*_X_, *>=*_X_, *<*_X_, *<=*_X_, *==*_X_, *!=*_X_
	_X_ is rounded to a float variable's type, so *==0.1* finds what prints as 0.1.
	Fortran's 1D3 will do. No NaN meets a comparison.

*min*, *max*
	The cells that hold a variable's least or greatest value over all that is selected
	of it. Each variable has its own extreme, and *-n* applies to each separately.

*missing*
	Cells that hold a fill value, or lie outside their valid range.

_A_ *or* _B_
	Either, as in 'nan or inf' or '<0 or >40'. Not with *min* and *max*.

Values are unpacked, as *muster-cf*(7) says, unless *--raw* is given. Fill values are
those of *muster-array-stats*(1), and meet only *missing*, also with *--raw*. Holes,
the cells that no input covers, meet no condition. A complex number is NaN or
infinite if either part is, and otherwise counts by its magnitude.

A run that blows up leaves the range that attributes such as valid_range state. So
floats outside that range meet *missing*, and are also tested by their values, though
*stats* and *reduce* leave them out. Integers outside it, packed or not, meet only
*missing*.

A NaN with the very bits of the fill value is missing too, so that land is not taken
for a run that blew up. Any other NaN meets *nan*. xarray gives floats such a fill value
by default; 'nan or missing' finds both kinds.

# WHO WROTE A CELL

A .mar file that muster has merged knows the rank and the file of each cell, with the
file's name as the merge was given it. That lasts through further merges and extracts to
.mar. Where inputs overlap, that is the input whose value was taken, or the
first if they agree.

Otherwise *file* is the input that holds the cell, and *rank* is empty if that input
states none. This is the case for a merged file of .mar version 1 or of another
format, for cells that *--fill* has made, and for a variable that was merged from
more than 262144 boxes at one step. A file that *muster-mpi array stage* wrote knows
the ranks, and names itself as the file.

# WHAT IS READ

A .mar file stores its values in small tiles. Its index has each tile's range, and
its counts of NaNs, infinities and missing cells. Only tiles that can hold a match
are read. Version 1 lacks the counts, and other formats have no such index, so their
cells are read in order. *min* and *max* read them all, and then again the few blocks
that hold the extreme. If more than eight do, they read again from the first step
that has the extreme.

The search stops at the last cell that it prints. Damage, holes and disagreeing overlaps
are errors only where it has had to look.

# EXIT STATUS

0 if a cell was found; 1 if none was; 2 otherwise.

# EXAMPLES

Find the first NaN in a job's dumps, and the rank that wrote it:

```
muster array find dump.*.mar --where nan || echo "no NaN"
```

Find where T is greatest at the last step:

```
muster array find run.mar -v T --step last --where max
```

List the first ten cells outside 0 to 0.9, with their dates and coordinates:

```
muster array find ocean.nc.* -v sst --where '<0 or >0.9' -n 10 --coords
```

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-array-ls*(1), *muster-array-diff*(1)
