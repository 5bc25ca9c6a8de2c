muster-array-pack(1)

# NAME

muster-array-pack - make a native dump of one raw or .npy piece

# SYNOPSIS

*muster array pack* [_options_] _IN_ [*-o* _OUT_]

# DESCRIPTION

Compresses one piece of an array into a .mar file and records where it belongs, so
that a job script can pack each rank's output on its node and merge the dumps later
with no options.

# OPTIONS

*-o*, *--output* _OUT_
	The dump to write. Default: standard output.

*--name* _NAME_
	The variable that the piece belongs to.

*--shape* _N_,_N_...
	The shape of the whole array.

*--offset* _N_,_N_...
	Where the piece starts, from 0. Without it, the piece is the whole array.

*--count* _N_,_N_...
	The shape of a raw piece, without ghost cells.

*--step* _N_
	The piece's step. Without one, the variable is a constant.

*--rank* _N_, *--ranks* _N_
	Who wrote it, and how many ranks write. With both, a lost dump is noticed.

*--tolerance* [_NAME_=]_X_, *--keepbits* [_NAME_=]_N_
	Round floats, so that they compress further; see *muster-rounding*(7).

*--dtype*, *--order*, *--skip*, *--ghost* and *--axes* are as in *muster-arrays*(7).
The other options are those of *muster*(1).

# EXAMPLES

Pack a piece that starts at row 32 of the 64 x 64 array T, at step 10:

```
muster array pack part.npy --name T --shape 64,64 --offset 32,0 --step 10 -o dump.2.mar
```

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-array-merge*(1)
