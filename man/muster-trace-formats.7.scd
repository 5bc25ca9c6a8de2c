muster-trace-formats(7)

# NAME

muster-trace-formats - what muster makes of other programs' event logs

# DESCRIPTION

A time that a format stores as a double is rounded once, to the nearest
nanosecond, and to the even one on a tie.

# CLOG2

The log of MPE2, versions 02.30 to 02.44, in either byte order: the merged
_program_.clog2, or the per-rank files clog2\_XXXXXX\_taskID=N, which MPE keeps
under MPE_DELETE_LOCALFILE=false. Both give the same events.

Times
	In a per-rank file, each record gets the latest time shift before it. A
	merged file has had its shifts. A shift can set a clock back; the events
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

Other records
	A source location is an instant named "source location". Definitions,
	constants, communicator records and shifts are no events.

A job that stopped before MPE finalized leaves unfinished files, which need
*--salvage*. Their last time shift was never measured, and is 0.

CLOG2 has no checksums. A cut, an unknown record or a block of zeros is noticed;
a changed value is not.

# SEE ALSO

*muster-formats*(1), *muster-traces*(7)
