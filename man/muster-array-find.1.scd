muster-array-find(1)

# NAME

muster-array-find - find the first NaN, an extreme or a value, and who wrote it

# SYNOPSIS

*muster array find* [_options_] _IN_... [*-v* _SEL_]... *--where* _CONDITION_ [*-n* _N_]

# DESCRIPTION

Prints the first cells that meet a condition. Constants come first, then the steps in
order; within a step the variables, as *ls* or *-v* has them; and within a variable the
cells, as *cat* has them. Variables of text are passed over.

The columns are *name*, *step*, *index* as in 3,17,40, *value*, and the *rank* and the
*file* that wrote the cell.

*--where* _CONDITION_
	One of those below, in any letter case. Quote a comparison, or the shell takes it
	for a redirection.

*-n*, *--count* _N_|*all*
	How many cells; 1 by default.

*--coords*
	Add the time and the cell's coordinates, as *muster-array-cat*(1) does.

The other options are those of *muster*(1) and *muster-arrays*(7).

# CONDITIONS

*nan*, *inf*, *+inf*, *-inf*
	NaNs; infinities of either sign, or of one.

*>*_X_, *>=*_X_, *<*_X_, *<=*_X_, *==*_X_, *!=*_X_
	_X_ is rounded to a float variable's type, so *==0.1* finds what prints as 0.1.
	Fortran's 1D3 will do. No NaN meets a comparison.

*min*, *max*
	The cells that hold a variable's least or greatest value over all that is selected
	of it. Each variable has its own, and _N_ counts for each.

*missing*
	Cells that hold a fill value, or lie outside their valid range.

_A_ *or* _B_
	Either, as in 'nan or inf' or '<0 or >40'. Not with *min* and *max*.

Values are unpacked, as *muster-cf*(7) says, unless *--raw* is given. Fill values are
those of *muster-array-stats*(1), and meet only *missing*, also with *--raw*. Holes meet
nothing. A complex number is NaN or infinite if either part is, and otherwise counts by
its magnitude.

A run that blows up leaves its valid range. So floats outside that range meet every
condition as they are, besides *missing*, though *stats* and *reduce* leave them out.
Integers outside it, packed or not, meet only *missing*.

A NaN with the very bits of the fill value is missing too, so that land is not taken
for a run that blew up. Any other NaN meets *nan*. xarray gives floats such a fill value
by default; 'nan or missing' finds both kinds.

# WHO WROTE A CELL

A .mar file that muster has merged knows the rank and the file of each cell, with the
file's name as the merge was given it. That lasts through further merges and extracts to
.mar. Where inputs overlap, it is the one whose value counts, or the
first if they agree.

Otherwise *file* is the input that holds the cell, and *rank* is empty if that states
none. So it is for a merged file of version 1 or of another format, for cells that *--fill*
has made, and for a variable that was merged from more than 262144 boxes at one step. A
staged file knows the ranks, and names itself as the file.

# WHAT IS READ

The index of a .mar file has each tile's range, and its counts of NaNs, infinities and
missing cells. Only tiles that can hold a match are read. Version 1 lacks the counts, and
other formats have no such index, so their cells are read in order. *min* and *max* read
them all, and then again the few blocks that hold the extreme. If more than eight do,
the search begins anew at the first step that has it.

The search stops at the last cell that it prints. Damage, holes and disagreeing overlaps
are errors only where it has had to look.

# EXIT STATUS

0 if a cell was found; 1 if none was; 2 otherwise.

# EXAMPLES

```
muster array find dump.*.mar --where nan || echo "no NaN"
muster array find run.mar -v T --step last --where max
muster array find ocean.nc.* -v sst --where '<0 or >0.9' -n 10 --coords
```

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-array-ls*(1), *muster-array-diff*(1)
