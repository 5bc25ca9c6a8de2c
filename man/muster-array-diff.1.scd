muster-array-diff(1)

# NAME

muster-array-diff - tell whether two sets of arrays have the same values

# SYNOPSIS

*muster array diff* [_options_] _A_ _B_++
*muster array diff* [_options_] _A_... *--with* _B_...

# DESCRIPTION

Compares the selected variables by name, and their steps by date or else by number,
whatever the chunks and the formats. Packed values are unpacked, and times are
compared as dates, whatever their units; see *muster-cf*(7). Then the types and bits
must be equal, or the cell must be missing on both sides. A variable, a step or a
cell that only one side has is a difference. A date that only one side has does not
count, however, if all of the variable is missing at it. Of the attributes, only the
units are compared. *--raw* compares what is stored, step by step.

It prints nothing if the sides agree. Otherwise it prints rows whose column *what*
says how a variable differs, and whose columns *a* and *b* say what each side holds:

*variable*, *selection*, *type*, *units*, *calendar*, *steps*, *shape*
	The sides differ in that.

*times*
	Each side shows its first time that the other lacks.

*first*, *largest*
	Values differ. These rows have the *step* and *index* of the first and of the
	largest difference, and the number of *cells* that differ.

A .npy or raw side has no names or steps. It is compared with what *muster array
extract* would write from the other side. So *-v* and *--step* apply only to that
other side, and values are compared as they are stored, unless *--unpack* is given.

# OPTIONS

*--with* _B_...
	Separates the sides, when either has several files.

*--atol* _X_, *--rtol* _X_
	An absolute and a relative tolerance. Numbers of any types agree if |a - b| <=
	atol + rtol \* |b|, or both are NaN.

*--each-step*
	Show when and how fast two runs diverge, with a row for each variable and each
	step that both have, agreeing or not: *name*, A's *step*, its *time* if it has a
	date, the *cells* that differ, the *largest* error and the *rms* error. Other
	differences become notes.

	Tolerances change only *cells* and the exit status. *rms* is over all cells that have
	a finite number on both sides. *largest* is inf if a cell is NaN, infinite or missing
	on one side only.

*-v*, *--variable* _SEL_
	Only this variable, or a region of it. May be repeated. Default: all variables.

*--columns* _A_,_B_
	Print only these columns, in this order.

The options that place pieces, such as *--grid*, apply to the side that has several
inputs, or else to both. *muster*(1) and *muster-arrays*(7) have the details, and the
other options.

# EXIT STATUS

0 if the sides agree; 1 if they differ; 2 otherwise, as when a side has
arrays that muster cannot read and no *-v* is given.

# EXAMPLES

Check that a merged file has the values of its tiles:

```
muster array diff ocean.nc.* --with ocean.nc
```

Compare T in two runs, to one part in a million:

```
muster array diff old.mar new.mar -v T --rtol 1e-6
```

Show how the difference between two runs grows:

```
muster array diff old.mar new.mar --each-step --columns name,step,rms
```

# SEE ALSO

*muster*(1), *muster-arrays*(7)
