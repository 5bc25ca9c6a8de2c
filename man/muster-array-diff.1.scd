muster-array-diff(1)

# NAME

muster-array-diff - tell whether two sets of arrays have the same values

# SYNOPSIS

*muster array diff* [_options_] _A_ _B_++
*muster array diff* [_options_] _A_... *--with* _B_...

# DESCRIPTION

Compares the selected variables by name, and their steps by date or else by number,
whatever the chunks and the formats. Values are unpacked, as *muster-cf*(7) says,
and times are compared whatever their origins. Then types and bits must be equal,
or the cell must be missing on both sides. A variable, a step or a cell that only
one side has is a difference, but for the dates at which all of a
variable is missing. Of the attributes, only the units are compared.
*--raw* compares what is stored, step by step.

It prints nothing if the sides agree. Otherwise the column *what* says how a
variable differs: *variable*, *selection*, *type*, *units*, *calendar*, *steps*,
*times* or *shape*; or, with its *step* and *index*, the *first* and the *largest*
of so many *cells*. The columns *a* and *b* have what each side holds; for *times*,
the first that the other lacks.

*--atol* _X_, *--rtol* _X_
	Numbers of any types agree if |a - b| <= atol + rtol \* |b|, or both are NaN.

*--each-step*
	Show when and how fast two runs part, with a row for each variable and each step that
	both have, agreeing or not: *name*, A's *step*, its *time* if it has a date, the
	*cells* that differ, the *largest* error and the *rms* error. Other differences
	become notes.

	Tolerances change only *cells* and the exit status. *rms* is over all cells that have
	a finite number on both sides. *largest* is inf if a cell is NaN, infinite or missing
	on one side only.

A .npy or raw side has no names or steps. It stands for what *extract* would
write from the other side: so *-v* and *--step* choose there alone, and values
are compared as they are stored, unless *--unpack* is given.

The options that place pieces apply to the side that has several inputs, or
else to both. The others are those of *muster*(1) and *muster-arrays*(7).

# EXIT STATUS

0 if the sides agree; 1 if they differ; 2 otherwise, as when a side has
arrays that muster cannot read and no *-v* is given.

# EXAMPLES

```
muster array diff ocean.nc.* --with ocean.nc
muster array diff old.mar new.mar -v T --rtol 1e-6
muster array diff old.mar new.mar --each-step --columns name,step,rms
```

# SEE ALSO

*muster*(1), *muster-arrays*(7)
