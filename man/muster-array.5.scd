muster-array(5)

# NAME

muster-array - the .mar file format

# DESCRIPTION

An array file is a *muster-container*(5) of kind 0x41 with no flags, and uses that
page's encodings. *muster-arrays*(7) says what its variables mean. In a frame's
header, _base_ is the number of the variable or origins record, and 0 in all other
frames. This page describes version 2; VERSIONS says what version 1 lacks.

[[ *type*
:< *frame*
:< *payload*
|  16
:  file
:  a section; it comes first, and once
|  17
:  variable
:  a section; variables are numbered from 0 as they come
|  18
:  directory
:  a section that announces boxes
|  19
:  tile
:  an address and a body
|  20
:  small tile
:  the same, in at most 96 bytes; the index repeats its body
|  21
:  commit
:  a section that holds a step
|  22
:  origins
:  a section; origins are numbered from 1 as they come

Variables and origins come before their directories, and a directory before its
tiles. A commit follows the last tile of all the directories before it. The
directories since the last commit belong to its step, or to constants. Steps ascend;
a commit of no step commits constants alone. What has no commit is not part of the
file.

# FIELDS

Numbers are varints unless said otherwise.

_step_
	0 for no step; otherwise the signed number's zigzag code plus 1.

_box_
	An origin, then a shape, each with a number for every axis, slowest first.

_type_
	A byte for the kind, then the size in bytes. The kinds are 0 bool, 1 signed
	and 2 unsigned integer, 3 IEEE real, 4 complex, 5 x87 extended (10 bytes and
	6 of zeros), 6 IEEE binary128, 7 double-double, 8 fixed-width characters and
	9 string. Elements are little-endian. Strings are padded with NULs to the
	size that their directory or attribute gives.

_attributes_
	A count; then for each a string name, a type, 1 for a list or 0 for one
	element, and a blob of the elements.

# RECORDS

file
	The writer's rank plus 1, or 0; the number of writers, or 0; attributes.

variable
	A string name; a type; flags (1 constant, 2 local); the number of axes; a
	count and so many strings for their names; a blob that is empty or the fill
	value; attributes.

directory
	The variable; a step; the array's shape; the _window_, a box that is the part
	of the array which the file is about; a count and so many boxes of holes that
	were accepted; the count of chunks. If there are chunks: the first one's
	number, the element size, and then for each a box, the shape of its tiles,
	and its writer's rank plus 1, or 0. The number of their origins may follow.

origins
	Who wrote the cells of a merged field. First 0 and a list of boxes; or else the
	number of an earlier record that has such a list. Then a file's name for each box:
	how many of its first bytes are those of the name before, and a string with the rest.
	An empty name stands for no file.

	The list is the number of axes; a count of at most 262144; and for each box its
	origin, its shape and a rank, which is -1 if there is none. A box's origin and rank
	are signed differences from those of the box before, or from 0. A cell belongs to the first box
	that holds it, and a box without axes holds all. The names have at most 32 MiB.

A variable may have several directories at one step. Its chunks are numbered
from 0 through all of them. They may overlap. Each block of a local variable is
a chunk with its origin at 0, in a directory of its own shape.

# TILES

A chunk is cut into tiles from its origin on; those at its far edges are
smaller. They are numbered in C order, may come in any order, and hold at most
64 MiB each. muster writes near-cubic tiles of up to 128 KiB, or 256 KiB for
elements of over 4 bytes.

A tile's address is its variable, step, chunk and number. Its body is:

. The _summary_: 32 plus the zstd level that was asked for; a blob with the least
  and the greatest element; and the counts of NaNs, of infinities and of missing
  cells. A cell with the bits of the fill value is missing, and nothing else. A
  complex number is NaN or infinite if either part is. The blob leaves out NaNs and
  missing cells, and is empty if nothing is left or the type has no order.
. A byte for the codec: 1, sections.
. A byte for the filter. With 0, one section follows: the elements in C order.
  With 1, a word size of 1, 2, 4 or 8 follows, then two lags, and then a section
  for each byte of a word, lowest first. These may stop short; the rest is zeros.
  Filter 2, from version 2 on, is for rounded floats.

To undo filter 1, put each word together from its bytes and undo the zigzag
code. Then, for each lag that is not 0, go through the words in order and add to
each the one that lies so many earlier, if there is one, modulo the word's range.

Filter 2 stores each float as the number _n_ of a point on a lattice. It loses
nothing: the summary is that of the elements which it gives back. It has:

. The element size, 4 or 8.
. The kept bits _k_, fewer than the mantissa's _m_ of 23 or 52. If _k_ is 0, the
  _quantum_ follows: a positive, normal float64 in 8 bytes.
. A word size: 4, or the element size.
. The zigzag code of the _base_.
. A count of up to 4, and so many lags.
. A section for each byte of a word, as in filter 1.
. A section of _marks_, a byte for each element. It may stop short; the rest is zeros.
. A section of _literals_, which are elements.

Undo the words as in filter 1, add the base modulo the word's range, and take the
result as a signed _n_. With a quantum, the point is the float64 product of _n_ and the
quantum, rounded to the element's type; all rounding is to nearest, ties to even.
Otherwise its bits are _n_ shifted left by _m_ - _k_; for a negative _n_, they are those
of -1 - _n_, with the sign set. An element whose mark is 255 is the next literal, and none
may be left over. Any other mark is the zigzag code of what to add to the point's
bits, as an integer.

# INDEX

[[ *key*
:< *value*
|  0
:  the file record
|  1, variable
:  its record
|  2, -1
:  the file's steps, as signed differences from the one before, or from 0
|  2, variable
:  its steps, likewise
|  3, variable, step, -1, n
:  its nth directory at that step
|  3, variable, step, chunk, tile
:  a byte 0 and the body; or a byte 1, the summary and a frame reference
|  4, number
:  the frame reference of those origins

In keys and lists of steps, no step is -2^63.

# VERSIONS

Version 1 has no origins. Its summaries have the level without the 32, and no counts.
So a frame can be read without knowing the version of its file.

# SEE ALSO

*muster-container*(5), *muster-array*(3), *muster-arrays*(7)
