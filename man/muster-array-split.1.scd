muster-array-split(1)

# NAME

muster-array-split - write a file for each block of a process grid

# SYNOPSIS

*muster array split* [_options_] _IN_... *--grid* _N_,_N_... *-o* _PATTERN_

# DESCRIPTION

The reverse of *merge*. Each part reads only its own box, and all parts get
their names at the end. In _PATTERN_, *%r* stands for a part's rank, and *%04r*
for that with four digits. All formats but .npy and raw record where a part
belongs, so the parts merge again without options.

*--grid* _N_,_N_...
	Here it describes the outputs. It lies on the last axes of the largest
	variable, which it cuts as numpy.array_split does. Other variables are cut
	along the axes of those names, or along staggered ones in their place; without
	names, along their last axes. What is not cut goes whole to every part, and
	local variables go to part 0.

*--grid-order* *C*|*F*
	Whether the grid's last axis varies fastest with the rank, which is the
	default, or its first.

*-v* chooses whole variables, which must keep their shape over the chosen steps.
The other options are those of *muster*(1) and *muster-arrays*(7).

# EXAMPLES

```
muster array split restart.nc --grid 2,4 -o 'part.%r.nc'
muster array split run.mar -v T --step last --grid 8,1 -o 'T.%04r.npy'
```

# LIMITS

There may be 1048576 parts.

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-array-merge*(1)
