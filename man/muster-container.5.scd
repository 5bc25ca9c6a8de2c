muster-container(5)

# NAME

muster-container - the framing that .mar and .mtr files share

# DESCRIPTION

A file is a header, then frames, of which the last are the pages of an index and
a footer. It is written front to back with no seek, and can be read front to back
with no index. So it goes through pipes, and a file that a killed job left reads
up to its last whole frame. Every byte is under a checksum.

# ENCODINGS

Numbers are little-endian. A _checksum_ is XXH3, 64 bits, with seed 0.

[[ _varint_
:< unsigned, up to 64 bits; 7 bits in each byte, lowest first; the high bit says that another byte follows
|  _signed_
:  a varint of 2n for n >= 0, and of -2n-1 for n < 0
|  _blob_, _string_
:  a varint length, then that many bytes; strings should be UTF-8
|  _section_
:  a varint size, then a blob: the content itself if the blob has that size, and otherwise one zstd frame of it
|  _frame reference_
:  three varints: the frame's offset in the file, its sequence number, and its payload's size

# HEADER

[[ *offset*
:< *size*
:< *content*
|  0
:  8
:  89 4D 55 53 54 45 52 0A, which is "\\x89MUSTER\\n"
|  8
:  2
:  kind: 0x41 for arrays, 0x54 for a trace
|  10
:  2
:  version: 2. A reader takes a lower one, and refuses a higher
|  12
:  4
:  flags, which the kind defines. A reader refuses one that it does not know
|  16
:  8
:  the file's id: a random number
|  24
:  8
:  the checksum of bytes 0 to 23

# FRAMES

A frame is a header of 48 bytes, then its payload of at most 256 MiB. The next
frame follows without padding.

[[ *offset*
:< *size*
:< *content*
|  0
:  4
:  9E 4D 46 52, by which a frame can be found after damage
|  4
:  2
:  type
|  6
:  2
:  bit 0: a reader that does not know the type may skip the frame. Other bits are 0
|  8
:  8
:  the file's id, so that stale disk content cannot pass for a frame
|  16
:  8
:  sequence number: 0 for the first frame, and one more for each; a gap is damage
|  24
:  8
:  base: a signed time from which the payload's times count, or 0
|  32
:  8
:  the checksum of the payload
|  40
:  4
:  the payload's size
|  44
:  4
:  the low 32 bits of the checksum of bytes 0 to 43

Moving a frame to another file, or shifting it in time, changes only this header.
Type 1 is the footer and type 2 an index page. Types from 16 are defined by the kind
of file, in *muster-array*(5) and *muster-trace*(5).

# FOOTER

The last 80 bytes of a finished file are a frame whose payload is four 8-byte
numbers: the offset, the sequence number and the payload size of the index's
root page, and the size of the file. The root is the frame just before. A file
without a footer is unfinished, and one with bytes after it is damaged.

# INDEX

The index maps keys to values, and holds nothing that the other frames do not.
A key is five signed 64-bit numbers, compared in turn; the kind defines keys and
values. It is a tree of pages of about 8 KiB, so that a look-up reads a few pages
of a file of any size.

A page's payload is one section. Its content is a varint height, then entries in
ascending order up to its end. An entry is five signed numbers, each the
difference modulo 2^64 from the same part of the previous key in the page (or
from 0), then its value as a blob.

Pages of height 0 hold the map. In a higher page each entry has the first key of
a page that is one lower, and that page's frame reference as its value.

# SEE ALSO

*muster-array*(5), *muster-trace*(5)
