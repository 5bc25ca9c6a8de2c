muster-array-ls(1)

# NAME

muster-array-ls - list variables with their types, shapes, steps and ranges

# SYNOPSIS

*muster array ls* [_options_] _IN_... [*--chunks*] [*--json*]

# DESCRIPTION

Prints a row for each variable: *name*, *dtype*, *shape*, *axes*, *steps*, *chunks*,
*coverage*, *min*, *max* and *attributes*. A row named / has the file's attributes.
*chunks* is the number of boxes that the inputs hold, over all steps. *coverage* is
the share of cells that have a value, so holes and missing ranks are no error here.
*min* and *max* leave out NaNs and the fill value.

If any variable is known to have NaNs or infinities other than its fill value, the
columns *nans* and *infinities* count them; *muster-array-find*(1) says where they are.

If the steps have dates, *time* has the first and the last. Types and ranges are
those of the stored values.

# OPTIONS

*--ranges* *stored*|*all*
	By default no values are read but the times, so ranges and NaN counts are empty
	unless the file stores them, as a .mar file does. *all* reads the values to find
	them. So does naming those columns in *--columns*; *--json* does so for *min* and
	*max*.

*--chunks*
	Print a row for each box instead: *name*, *step*, *offset*, *count*, the
	*rank* that wrote it, and its *file*. No values are read.

*--json*
	One document with *format*, *steps*, *attributes* and *variables*. Each
	variable has *name*, *dtype* as NumPy names it, *shape*, *axes*, *constant*,
	*local*, *steps*, *chunks*, *coverage*, *min*, *max*, *fill*, *attributes*,
	*nans* and *infinities*; *shapes* if its shape changes; *time*, as two dates; and *boxes* with *--chunks*.

*-v*, *--variable* _SEL_
	Only this variable, or a region of it. May be repeated. Default: all variables.

*--step* _STEPS_
	Only these steps: a number, a range such as 0:100:20, *first* or *last*.

*muster*(1) and *muster-arrays*(7) have the details, and the other options.

# EXAMPLES

List the variables of a file:

```
muster array ls run.mar
```

Show which rank wrote which box of T at the last step:

```
muster array ls dump.*.mar --chunks -v T --step last
```

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-array-find*(1)
