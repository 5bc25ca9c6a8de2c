muster-otf2(7)

# NAME

muster-otf2 - reading and writing OTF2 archives

# DESCRIPTION

An archive, as Score-P and EZTrace write it, is _NAME_.otf2, _NAME_.def and the
folder _NAME_. Any of the three stands for it as an input. These commands convert an
archive to a native trace, and write two seconds of a trace as an archive:

```
muster trace merge traces.otf2 -o run.mtr
muster trace extract run.mtr --since 10 --until 12 -o part.otf2
```

Every command reads the whole archive first, so convert one to .mtr before
asking much of it. OTF2 support needs libotf2 3.0 or later.

# READING

*Times*
	Counted from the archive's global offset, and rounded to the nearest
	nanosecond. Clock offsets are applied as libotf2 does it, and are listed by
	*muster trace ls*.

*Ranks*
	A process's rank is its position in the archive's group of MPI locations; other
	processes follow in the order of their ids. The location in that group is thread 0.
	A process's other threads, GPU streams and locations of metrics follow in the order
	of their ids.

*Communicators*
	Keys are *world*, *self@*_RANK_ and *comm-*_ID_. Peers and roots are world
	ranks. Messages and collectives are numbered in the order of posting, across a
	rank's threads.

[[ *record*
:[ *event*
|  Enter, Leave
:  enter, leave; regions with the same name share that name, and those that differ from the first have the attribute *region*
|  CallingContextEnter, -Leave
:  the same, for the innermost region; the attribute *stack* has all
|  MpiSend, MpiRecv
:  send, recv
|  MpiIsend, MpiIrecv
:  the same, with *request*; a cancelled send is the instant *MpiIsend*
|  MpiCollectiveBegin and -End
:  one collective; *bytes* is what was sent, and *received* is added if it differs
|  NonBlockingCollectiveComplete
:  a collective that begins at its request
|  Metric
:  a counter for each member, scaled by its exponent; *scope* says what it measures, and *metric* which class it is if that is in doubt
|  ParameterString and the like
:  an instant with the parameter's name, and *value*
|  any other
:  an instant with the record's name, and its fields as attributes

Attributes keep their values, and references become names. Where a key or a name
is taken, *#* and the definition's id are added. Undefined fields are left out.
The *remote* of a one-sided call stays a rank in its window. A BufferFlush has
*duration_ns*. Units and modes of metrics are in the trace's attribute *metrics*.

All global definitions, and what the anchor file says, are packed into the trace's
attribute *otf2:*_CHECKSUM_*@ranks*. A .mtr file keeps it, and an OTF2 output
unpacks it again.

Snapshots, thumbnails and markers are not read. A command that writes a trace
names what it leaves out, and *--remove-inputs* then keeps the archive. It is also kept
if ticks had to be rounded to nanoseconds, as those of Score-P's cycle counters
are.

## Damage

A file that is cut or missing, a stretch of zeros and a time that goes backward
are errors. *--salvage* keeps the events before the fault in each location. It
cannot do without _NAME_.otf2 and _NAME_.def, which a killed job does not write;
the event files that such a job leaves are refused with that reason. A location
whose own .def file is cut or lost is left out.

OTF2 has no checksums, so a changed value that is still possible goes unnoticed.
A location need not have a .def file; the loss of one is noticed only if Score-P
wrote the archive, or if another location has definitions of its own.

# WRITING

Every event is kept, and muster reads the archive back to the same rows. Ticks
are the trace's nanoseconds, moved up if some are negative; the global offset is
the trace's start. A location's id is its thread times 2^32, plus its rank. Ranks
that the trace lacks get a process without events. If over 16384 ranks are missing,
and they outnumber those present, other readers of OTF2 see the present ranks renumbered
without gaps.

States are written as they are, even where they do not nest. Flows, and instants
that did not come from OTF2, become a _stand-in_: a ParameterString record of the
parameter *event*, whose value is the name.

MPI calls get the roles that Score-P gives them. A collective's attributes *sent*
and *received* are its record's sizes; either is its *bytes* by default. A
non-blocking one becomes NonBlockingCollectiveRequest in the call that started it,
and NonBlockingCollectiveComplete. If the trace lacks that call's *request*, the
two stand side by side. Collectives among neighbours are stand-ins.

Other readers pair messages by counting. So a receive that completed out of order
gets a request that is posted in time. These become stand-ins: a send or receive whose
partner was cut off, if it would upset the count; a collective that comes before the
first one that some other rank has; and a message that has no peer.

Attributes whose names start with *muster:* hold what a record has no field for.
Lists, objects, booleans and null are strings of JSON. The properties
*muster:origin*, *muster:definitions* and *muster:count* of the system tree's root
hold the time of the global offset; in hex, the catalogue of *muster-trace*(5); and
the number of definitions.

*--force* replaces _NAME_.def and _NAME_ only if they are parts of an archive.

## Copies and cuts

What came from OTF2, directly or through .mtr, gets all its definitions back under
new ids: regions with their files, lines, roles and paradigms, the system tree,
the kinds of locations, groups, topologies, metrics, windows, files and
properties. Each record becomes the same record again, those of OpenMP, threads,
one-sided calls, I/O and sampling too. These things differ:

- Ticks are nanoseconds, and clock offsets have been applied. A whole copy keeps
  the global offset.
- A part that *extract* has cut out has all locations, some without events. Its properties that end in
  *\_COMPLETE* are false. Regions are entered and left at its edges, but other
  records may lack their partners.
- If only some members of a metric's class are chosen, each gets a class of its
  own.
- A cancelled send is a stand-in. Attributes of MpiCollectiveBegin move to the
  End, as *begin*.

When several archives are merged, each location's events refer to the definitions
of its own archive, and what the archives define alike becomes one. If two have
the same location and define one name differently, its events get a plain
definition or become stand-ins, with a note.

# LIMITS

Each thread has one location open, however many there are. Events, strings, open
requests and the counts of channels wait in *--tmpdir* when they outgrow
*--memory*.

Other definitions stay in memory. An archive is refused, in reading or in
writing, if they take more than half of *--memory* and more than 64 MiB.

[[ *definition*
:< *bytes in reading*
:< *in writing*
|  a member of a group
:  8
:  16
|  a group, an attribute, a metric or a parameter
:  192
:  256, and twice an attribute's key
|  a metric on one location
:  none
:  128
|  any other that events need
:  192
:  none
|  in addition, each definition that another program wrote
:  192, and 8 for each field or member
:  the same
|  each string of such definitions
:  64 and its length
:  64 and twice its length

Packed, an archive's definitions may take 6 MiB, which is some 500,000 regions with
short names. Past that only names, hosts, units and communicators are kept, with a
note. The attributes of all inputs together may take 16 MiB, in which packed
definitions count twice.

A string may take 16 MiB less 1 KiB. Archives in SION containers are not read.

# SEE ALSO

*muster-traces*(7), *muster-trace-formats*(7), *otf2-print*(1)
