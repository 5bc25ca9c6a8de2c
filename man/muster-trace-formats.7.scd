muster-trace-formats(7)

# NAME

muster-trace-formats - what muster makes of other programs' event logs

# DESCRIPTION

This page is about MPE's and MPICH's logs. The formats of today's tools have
pages of their own: *muster-otf2*(7), *muster-chrome*(7), *muster-perfetto*(7).

A time that a format stores as a double is rounded once, to the nearest
nanosecond, and to the even one on a tie.

[[ *format*
:[ *read*
:[ *written as*
|  clog2
:  merged or per-rank
:  .clog2, merged
|  clog
:  yes
:  no
|  rlog
:  yes
:  .rlog
|  irlog
:  yes
:  no
|  alog
:  yes
:  .alog

None of these has checksums. A cut, an impossible record or a stretch of zeros
is noticed; a changed value that is still possible is not. With *--salvage*, a
bad value in CLOG, RLOG, IRLOG or ALOG costs only its own record.

# WHAT IS LOST IN READING

A command that writes a trace names these in a note, and *--remove-inputs* then keeps the
inputs.

[[ *format*
:[ *not carried*
|  all
:  all but the last definition of an id; all but one colour of a name
|  all
:  which negative value a peer, tag or size had
|  CLOG2, CLOG, ALOG
:  the logged time of an event that is held (see *muster-traces*(7))
|  CLOG2
:  unknown titles in the preamble; peers that no input identifies
|  CLOG
:  source locations, communicators, constants and time shifts
|  RLOG, IRLOG
:  levels that are out of order or skip a number; unknown sections

What only serves the format does not count as a loss: ids, the times at which
definitions and the making and freeing of communicators were logged, and the stale
memory after a string or the values that a CLOG2 event carries, its _cargo_. Clock
measurements are applied to the times, and only their count and the least and
greatest offset are kept.

# CUT LOGS

A log that is cut, or whose tail a crash has turned to zeros, is an error that
names the file and the byte. *--salvage* keeps the events of the records that
are whole, says how many those are and up to what time, and exits 1. This holds
for Chrome JSON, OTF2 event files and event tables too, with these limits:

- A record that ends in zeros just where a zeroed tail starts is left out, since
  nothing tells whether the zeros are its own.
- Names that were defined after the cut are lost, and such events go by their
  numbers. MPE's own MPI states keep their names.
- A cut that leaves a valid file is no error: between the events of a Chrome
  array, at the end of a table's row or within its last cell, or in an ALOG file
  after the time at which its header ends the run. A missing bracket or line end,
  or too few events, still makes *--remove-inputs* keep the file.
- Zeros within the last 64 bytes of an RLOG file, and no others, may go unnoticed.
- A file that is cut within its first few bytes is in no known format.

# CLOG2

The log of MPE2, versions 02.30 to 02.44, in either byte order: the merged
_program_.clog2, or the per-rank files clog2\_XXXXXX\_taskID=N, which MPE keeps
under MPE_DELETE_LOCALFILE=false. Both give the same events.

Times
	In a per-rank file, each record is moved by the latest time shift, which is MPE's
	clock correction, before it. In a
	merged file, MPE has applied the shifts. A shift can set a clock back; the events
	after it are then held.

Names
	A definition may come anywhere, and in any rank's file; a rank's own counts
	first, then the lowest rank's. An id without one gets the name that MPE's
	wrappers give it, such as MPI_Send, or else becomes an instant named "event
	N". So does an MPI state's id that a finished job never pairs with its
	partner.

Cargo
	Each token of the definition's format is an attribute, keyed by the label
	before it: "step=%d" gives *step*, and a token without a label *value1*,
	*value2* and so on. %x and %X give strings in hex. Without a format that
	fits, a C string is *text*, and other bytes are *cargo*, in hex.

Communicators
	Keys are *world*, *self@*_RANK_, *comm-*_HASH_ and *inter-*_HASH_. Peers and
	roots are world ranks; outside the world communicator, a peer is unknown if
	its own file is not among the inputs. Two intercommunicators between the same
	two groups count as one, since a merged file does not tell them apart.
	A state or an instant that was logged outside the world has that key as its
	attribute *communicator*; for an intercommunicator, it is the local group's.

Other records
	A source location is an instant named "source location". Definitions,
	communicator records and shifts are no events. Constants become the trace's
	attribute *clog2\_constants*.

A job that stopped before MPE finalized leaves unfinished files, which need
*--salvage*. Their last time shift was never measured, and is 0.

muster writes a merged log of version 02.44. MPI calls have MPE's own ids, and
other names get new ones. Attributes become cargo if they fill the format that
their name was read with, or are a *text* of up to 32 bytes. Communicators keep
their members, and keys of up to 20 bytes; a message without a communicator is in
the world. A name without events is defined as a state. Records of clock
corrections are constants named muster0 to muster2, which only muster decodes.

# RLOG AND IRLOG

MPICH2's function timing, in either byte order: logN.irlog from each rank,
or the .rlog that irlog2rlog makes of them.

States
	Each interval is an enter and a leave. Times decide what nests in what, since
	real logs state wrong levels of nesting; levels count only among equal times. A colour
	becomes #rrggbb. An id without a name is "event N".

Messages
	There are no communicators. At one time on one rank, receives come first, then
	leaves and enters, then sends. In an IRLOG, the _n_-th send is paired with the _n_-th
	receive of each sender, receiver and tag. Those that irlog2rlog drops are kept; a wildcard is
	an unknown peer or tag. *bytes* is what MPICH logged: a count of elements,
	which for a receive in an IRLOG is the room in its buffer.

Searching
	Opening a file reads it through once, since nothing else shows whether its
	levels are in order. A search then decodes only the states that it needs, by
	binary search in each level. The states of an IRLOG, and of a rank whose
	levels are out of order, are regrouped first, in *--tmpdir* if need be.

An RLOG has no end marker. It counts as cut if its highest rank has no section.

muster writes little-endian files with ordered levels. A state that is never closed
ends with the trace. A message, which RLOG calls an arrow, has its send's size. The
states of one rank, and all the arrows, are limited to 2 GiB each, even with
*--lossy*.

# ALOG AND CLOG

ALOG is Upshot's text log, from p4, the first MPE or clog2alog. Lines may end in
LF, CRLF or CR, and blank lines and a byte order mark are passed over. CLOG is
the binary log of MPICH 1, with blocks of either size.

Events
	An id that starts or ends a state is an enter or a leave, and one that ends a
	state and starts another is both. Any other is an instant, named "event N" if
	it has no name. In CLOG, MPI states that lack their definitions get MPE's
	names, and source locations are no events.

Attributes
	An event's integer is *data* and its text is *text*. Zero and an empty text
	are left out.

Order
	Each rank's events keep their order in the file. One that would go back in
	time is held.

An ALOG has no end marker, and real headers miscount. It counts as cut if it
stops before the header's end time, and either has fewer events than the header
says or lacks its last line end. A wrong count alone draws a note.

An ALOG's definitions become the trace's attribute *alog\_definitions*. So when
it is written back, even by way of a native file, its events have their old ids.
The creator and header lines of unknown types go with them. A start or an end of
the run that is neither 0 nor that of the events becomes *alog\_start\_ns* or
*alog\_end\_ns*, and is not written back.

# WHAT IS LOST IN WRITING

These are errors. With *--lossy* they are left out, cut or rounded, and counted
on standard error.

[[ *format*
:[ *cannot hold*
|  all three
:  counters and flows
|  CLOG2
:  names of over 31 bytes; roots across an intercommunicator
|  RLOG
:  names of over 39 bytes; instants; leaves that close nothing
|  RLOG
:  sends and receives without a partner
|  ALOG
:  times between whole microseconds; empty, padded or multi-line names
|  RLOG, ALOG
:  collectives; threads other than 0
|  CLOG2, RLOG
:  sizes of 2 GiB and more; nanoseconds beyond some 97 days from time 0
|  CLOG2, ALOG
:  messages whose _n_-th send does not belong to the _n_-th receive of their channel

The last happens when a trace was cut with messages in flight. Times since 1970
fit once *muster trace shift --zero* has moved them.

Details that a format has no place for are named on standard error. They are no
error, but *--remove-inputs* then keeps the inputs. Of what a trace has besides its
events, a format holds only these:

[[ *format*
:[ *holds*
|  all three
:  colours, and names that no event has
|  CLOG2
:  layouts, hosts, members, unused communicators, clock corrections
|  CLOG2, RLOG
:  ranks without events
|  CLOG2, ALOG
:  the size of the job

# LIMITS

These pass through *--tmpdir* when they outgrow *--memory*: any output other than
CLOG2, since it has to wait for its header; sends and receives that wait
for their partners; the counts of channels; and the members of communicators in
writing CLOG2.

An RLOG is refused if the levels of all its ranks, at 384 bytes each, take more
than half of *--memory* and more than 64 MiB. The same limit holds, in an RLOG or an
IRLOG, for the states that one rank starts at exactly the same time, at 128 bytes each.

The definitions of the inputs stay in memory. Those of one format are refused if
together they take more than half of *--memory* and more than 64 MiB.

[[ *definition*
:< *bytes*
|  a name; in CLOG2 and IRLOG, once for all ranks that give it
:  400 to 1000
|  an id that a rank uses, or in CLOG2 defines
:  12, or 192 if no id near it is; up to 90 more for each file that uses it
|  a communicator of CLOG2
:  512, and 192 for each file that has it
|  a member of one
:  112, and 64 if it is a peer or a root

Writing RLOG has the limit on open states of *muster*(1).

# SEE ALSO

*muster-formats*(1), *muster-traces*(7)
