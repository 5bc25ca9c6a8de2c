muster-otf2(7)

# NAME

muster-otf2 - reading and writing OTF2 archives

# DESCRIPTION

An archive, as Score-P and EZTrace write it, is _NAME_.otf2, _NAME_.def and the
folder _NAME_. Any of the three stands for it as an input.

```
muster trace merge traces.otf2 -o run.mtr
muster trace extract run.mtr --since 10 --until 12 -o part.otf2
```

Every command reads the whole archive first, so convert one to .mtr before
asking much of it. The module needs libotf2 3.0 or later.

# READING

*Times*
	Counted from the archive's global offset, and rounded to the nearest
	nanosecond. Clock offsets are applied as libotf2 does it, and are listed by
	*muster trace ls*.

*Ranks*
	A rank is a place in MPI's group of locations; other processes follow in the
	order of their ids. The location in that group is thread 0. A process's other
	threads, GPU streams and locations of metrics follow in the order of their ids.

*Communicators*
	Keys are *world*, *self@*_RANK_ and *comm-*_ID_. Peers and roots are world
	ranks. Messages and collectives are numbered in the order of posting, across a
	rank's threads.

[[ *record*
:[ *event*
|  Enter, Leave
:  enter, leave; regions with one name are one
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
:  a counter for each member, scaled by its exponent; *scope* says what it measures
|  ParameterString and the like
:  an instant with the parameter's name, and *value*
|  any other
:  an instant with the record's name, and its fields as attributes

Attributes keep their values, and references become names. Where a key is taken,
*#* and the attribute's id are added. Undefined fields are left out. The *remote*
of a one-sided call stays a rank in its window. Units and modes of metrics are in
the trace's attribute *metrics*.

Regions' source files and roles, the kinds of locations, topologies, properties,
snapshots and markers are not read: written again, every location is a CPU
thread. A command that writes a trace names what it leaves out, and
*--remove-inputs* never removes another program's archive.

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
that the trace lacks get a process without events. If more are missing than
16384, and than are present, the others are counted anew for OTF2's readers.

States are written as they are, even where they do not nest. Of the instants that
came from OTF2, those of MPI requests and parameters, and the beginnings and ends
of programs and threads, become their records again. All other instants, such as
those of OpenMP, one-sided calls and I/O, and all flows, become a _stand-in_: a
ParameterString record of the parameter *event*, whose value is the name.

Other readers pair messages by counting. So a receive that completed out of order
gets a request that is posted in time. A stand-in takes the place of an end whose
partner was cut off, if it would shift the count; of a collective from before
some rank's first; and of a message that has no peer.

Attributes whose names start with *muster:* hold what a record has no field for.
Lists, objects, booleans and null are strings of JSON. The properties
*muster:origin* and *muster:definitions* of the system tree's root hold the time
of the global offset and, in hex, the catalogue of *muster-trace*(5).

*--force* replaces _NAME_.def and _NAME_ only if they are parts of an archive.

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
|  any other that is read
:  192
:  none

A string may take 16 MiB less 1 KiB. Archives in SION containers are not read.

# SEE ALSO

*muster-traces*(7), *muster-trace-formats*(7), *otf2-print*(1)
