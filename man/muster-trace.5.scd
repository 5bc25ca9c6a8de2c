muster-trace(5)

# NAME

muster-trace - the .mtr file format

# DESCRIPTION

A trace file is a *muster-container*(5) of kind 0x54, and uses that page's
encodings. *muster-traces*(7) says what its events mean.

Bit 0 of the header's flags says which of two forms it has:

raw (0)
	As a job writes it. Each block holds one location, on that rank's own clock.
	Each location's blocks are a _series_; different series interleave freely.

ordered (1)
	Times are final, and all blocks are one series: every event of a block comes
	before every event of the next in the total order. All definitions precede
	the first block, and there are no clock frames.

Bit 1 is set in an ordered file whose index says what each block holds. Files of
version 1 have neither that nor compact blocks.

In a series, no block starts before the previous one ends.

[[ *type*
:< *frame*
:< *base*
:< *payload*
|  16
:  definitions
:  see below
:  a section of records
|  17
:  block
:  its earliest time
:  events
|  18
:  checkpoint
:  its earliest time
:  as a block
|  19
:  clock
:  when it was measured
:  varint rank, signed offset
|  20
:  catalogue
:  0
:  a section; the last frame before the index

# DEFINITIONS

A record is a type byte and its fields. Names are numbered from 1 in the order of
their records, and so are communicators; 0 is the empty name, and no
communicator. Both are defined before a block uses them. The frame's base is the
number of the next name, plus 2^32 times that of the next communicator, so that the
frame can be used when an earlier one is lost. The base may be 0 if no name or
communicator precedes the frame, or if the frame defines none.

1, name
	Four strings: text, colour, category, and the layout that the source gave
	such events' attributes.

2, communicator
	Two strings, key and name; then two rank lists, the members in order and an
	intercommunicator's other group. A rank list is a varint count of ranges, each
	a varint first rank, a signed stride and a varint length. The lists are empty
	if unknown, or if another member's file has them.

3, location
	Varint rank, varint thread, string name, string host. A location may have
	several records, or none; a rank with a record is present, though it may have
	no events.

4, correction
	A byte for the method (0 measurements were applied, 1 events were held, 2 an
	offset was added), a varint of the rank plus 1 (0: all ranks), the signed least
	and most nanoseconds added, and a varint count of measurements or events. It is
	a record of the past: readers apply nothing.

5, job size
	A varint: how many ranks the job had.

6, attributes
	A blob of attributes of the whole trace. The string *muster_run* holds the ids
	of the runs that it comes from, sorted, with a space between.

# BLOCKS

A block's events are stored in _runs_, one for each location, in ascending order
of rank and thread; each run has its location's events in their own order. A
stable sort of the block by time gives the total order. This makes merging a
matter of cutting runs, and compresses better than interleaved events do.

The payload is a varint count of events (1 to 2^22), a varint span from the base
to the latest time, and nine sections. Each is a column, read from front to back
as the events are taken in stored order, and must be used up exactly.

runs
	For each run, three varints: its rank less the previous run's (or less 0), its
	thread, and its count of events, at least 1.

codes
	A byte for each event. Bits 0 to 2 are the kind: enter, leave, instant, send,
	recv, collective, counter, flow. Bit 3: it has attributes. Bit 4: its name is
	implied. The other bits are 0.

names
	A varint for each event whose name is not implied. To find implied names, keep
	a stack, empty at the start of each run, and push the name of every enter. A
	leave with an implied name pops it from the stack. Any other implied name is 0.

gap lows, gap highs, gap rests
	The first two have a byte for each event. If its high byte is 255, add the next
	varint of the rests to that. The gap is then 256 times the high plus the low,
	in nanoseconds since the run's previous event, or since the base.

fields
	For a send, recv or collective, four varints: peer, tag plus 1, communicator,
	and bytes plus 1, with 0 for unknown. A known peer is 1 plus the signed
	encoding of: for a message, the peer less the run's rank; for a collective, the
	root. Then, for a collective, counter or flow, one byte. It is a collective's
	operation (other, barrier, broadcast, gather, scatter, allgather, alltoall,
	reduce, allreduce, reduce_scatter, scan, exscan), a counter's type (int64,
	uint64, double), or a flow's phase (start, step, end), counted from 0.

numbers
	For every kind from send on, a signed difference modulo 2^64 from the number of
	the run's previous event of that kind, or from 0. The number is a message's
	sequence number, a collective's instance, the bits of a counter's value, or a
	flow's id. Then, for a collective, a varint: how long before its time it began.

attributes
	A blob for each event that has them; at most 128 MiB in all.

# COMPACT BLOCKS

A block may go on after its nine sections, with a varint _unit_, a varint _size_,
and five more sections. If the unit is not 0, the first two take the place of the
three columns of gaps. If the size is not 0, the other three take the place of
the attributes, which then have at most so many bytes. Unused columns are empty.
muster writes such blocks in ordered files, except at level 0, and predicts gaps
only where that saves room.

gap widths, gap bits
	A byte for each event gives the width of its _miss_, up to 64 bits. Width 0 is
	a miss of 0. Any other has its highest bit set, and takes the lower ones from
	the next column, lowest first; that column is padded to 4 bytes. The miss is
	the signed encoding of the gap less its prediction, in units and modulo 2^64.

	For predictions, keep 4093 lists of three gaps, all 0 at the start of the block.
	An event's key is 8 times its name plus its kind. Its list is number 1021 times
	the key of the run's previous event (or 0), plus its own, modulo 4093. The
	prediction is that list's median. The gap, or 2^32-1 if that is less, then
	replaces the oldest of the three; or all of them, if all are 0.

shapes
	Blobs of attributes, numbered from 1 in the order of their first use. Each entry
	of type 3 or 4 that is not nested has one byte as its value: the number of a
	column of integers, from 0.

shape choices
	For each event that has attributes, a varint. 0 is the shape of the block's last
	such event whose name is the same modulo 1024, and 1 the first shape that has not
	been used yet. Any other is a shape's number plus 1.

integers
	Up to 128 blobs, the columns; muster gives each key its own while they last. For
	each of its uses, a column has a signed difference modulo 2^64 from its previous
	integer, or from 0.

# ATTRIBUTES

Attributes are entries up to the end of their blob. An entry is a string key, a
type byte, and a value:

[[ 0, 1, 2
:< null, false, true: no value
|  3, 4
:  signed, varint
|  5, 6
:  IEEE float of 4 bytes, of 8
|  7
:  string
|  8, 9
:  object, list: a blob of attributes; a list's keys are empty

# CHECKPOINTS

A checkpoint holds the state of its series after the blocks before it, so that
nobody has to replay those. It has a run for each location that has had events:
the enters that are still open, outermost first, then one instant at the time of
the location's last event. Checkpoints are optional. muster spaces them so that
they take about a fortieth of a file, and writes no more once 2^19 states are open.

# CLOCKS

The measurements of a rank, wherever they lie in the file, apply to all of its
events. Of several at one time, the last counts. Before the first measurement the
offset is that of the first, and after the last it is that of the last. Between two
it is linear, with the change from the earlier one rounded to the nearest
nanosecond, halves away from zero. An event that would then fall before its
location's previous one is held at that one's time.

# CATALOGUE

The catalogue repeats and sums up the other frames, in stored times:

. a blob of all the definition records;
. eight varints: the events of each kind;
. a varint count of the locations that have events; then for each, in ascending
  order, varint rank, thread and event count, its first time as a signed
  difference from the previous location's (or from 0), and a varint span to its
  last time;
. a varint: the bytes of memory that the largest block took muster, as a hint;
. up to the end, each clock frame as its signed base and a blob of its payload.

# INDEX

A series is a rank and a thread in a raw file, and -1 and 0 in an ordered one.
The time in a key is the latest in its frame.

[[ *key*
:< *value*
|  0, 0, 0, 0, 0
:  the catalogue's frame reference
|  1, series, time, sequence number
:  a block's frame reference, its span as a varint, and perhaps its contents
|  2, series, time, sequence number
:  a checkpoint's frame reference

A block's contents are a byte with a bit for each kind that it holds, and two
blobs, for its names and its ranks. In each, bit _n_ of byte _m_ is set if it holds
a number that is 8 _m_ + _n_ modulo 2048. The last byte is not 0.

# SEE ALSO

*muster-container*(5), *muster-traces*(7), *muster-trace*(3)
