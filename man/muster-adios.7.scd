muster-adios(7)

# NAME

muster-adios - how ADIOS sets (BP3, BP4, BP5) are read

# SYNOPSIS

```
muster array merge run.bp -o run.mar
muster array extract run.bp -v 'T[0:2, ...]' --step last -o T.npy
```

# INPUTS

A set is a folder with *md.idx* (BP4, BP5), or a file whose name ends in *.bp*
and perhaps its *.bp.dir* (BP3, from ADIOS 1 or 2). The name of any of its files
stands for the whole set. Steps count from 0, so a restarted run's sets need *--concat*.

Reading needs ADIOS2 2.9 or later when muster is built; *share/setup* takes it
from conda-forge if the system has none and *micromamba* is on the PATH. The
library runs in a process of its own, *read-adios*. It describes the blocks and
decodes compressed ones; muster reads the others itself, on all threads, and
only the part that is wanted.

# VARIABLES

[[ *In ADIOS*
:[ *In muster*
|  global or joined array
:  an array, with a chunk for each block
|  local array
:  a local variable
|  local value
:  an array of one axis, over the writers
|  global value
:  a scalar; local if the ranks differ
|  attribute _VAR_/_NAME_
:  attribute _NAME_ of _VAR_; \_FillValue is its fill value
|  other attributes
:  the file's

A Fortran writer's axes are reversed, and *char* is int8. ADIOS 1's bookkeeping
is kept; *--exclude '\*\_\_adios\_\_/\*'* drops its variables.

An attribute _NAME_ that changes has its last value; in BP3, its first. Three
more attributes keep all its values:

[[ muster_values\__NAME_
:[ the values, end to end
|  muster_since\__NAME_
:  the step of its set that gave each
|  muster_counts\__NAME_
:  how many elements each has

Cells that no rank wrote get the variable's fill value, or 0, and are reported;
*--fill* and *--partial* override that. Among several sets without *--concat*
they are an error, since each set may be one rank's part. Overlapping blocks
follow *muster-arrays*(7).

For inputs larger than *--memory*, *array ls* shows the min and max that the writer
recorded for integer arrays, and says so. It does not trust those of floats, which a
NaN can spoil; *--ranges all* reads the values.

# WHAT IS NOT CARRIED

A note names each of these, and *--remove-inputs* then deletes nothing:

- the fact that no rank wrote a cell, where it becomes 0. *--partial* keeps it a hole;
- structs, a variable that changes its type, and a derived one's expression;
- any other variable or attribute that the set's metadata has and ADIOS2 does
  not show;
- what follows a NUL in a string;
- the covered values where compressed blocks of BP3 or BP4 overlap;
- other files in the set's folder.

The blocks' layout and operators, the step in which an attribute first appears,
and the writer's *profiling.json* do not count as contents.

# DAMAGE

Every file's length is checked against the index on opening. A cut or missing
file is an error that names it, as is a set whose writer is running or was
killed. *--salvage* reads the steps that are complete, unless the metadata of a
finished set is cut. BP has no checksums, so changed bytes may go unnoticed.

# LIMITS

- Each *read-adios* holds a set's metadata in memory. It also holds a whole block
  that is compressed or, in BP5, overlaps another or is local with several axes.
  With an ADIOS2 older than 2.12, that may be any block of BP5. If four times the
  metadata and three times such a block are more than both *--memory* and 128 MiB,
  the read is refused.
- A variable whose operator this ADIOS2 lacks is an error; the others can be
  read. conda-forge's build has bzip2, zfp and png, but not blosc, SZ or MGARD.
- Where compressed blocks of BP3 or BP4 overlap, ADIOS2 gives only the last one's
  values, and a note says so.
- BP3 and BP4 do not record a block's rank, so it is found from the data files.
  If ranks that share a file are not consecutive, that can fail; local blocks
  are then numbered in order, with a note.
- Big-endian sets, BP versions 1 and 2, and ADIOS 1's transforms are not read.

# SEE ALSO

*muster*(1), *muster-arrays*(7)
