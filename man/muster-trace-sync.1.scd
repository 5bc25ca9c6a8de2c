muster-trace-sync(1)

# NAME

muster-trace-sync - repair the clocks, so that nothing is received before it is sent

# SYNOPSIS

*muster trace sync* [_options_] _IN_... [*-o* _OUT_ | *--dry-run*]

# DESCRIPTION

Finds each rank's offset and drift from the trace's own communication, against
the clock of the lowest rank, the _reference_, and writes the corrected trace. A
message is _backward_ if it was received before it was sent. A trace in which no
receive or collective is too early comes out unchanged, and so does any rank whose
clock could be right. If two clocks cannot both be right, the rank that moves is the one
that has backward messages with the greater share of its partners.

The report is a row for each rank, on standard output unless the trace goes
there:

[[ *offset*
:< seconds added at the rank's first event
|  *drift_ppm*
:  how fast the offset grows, in microseconds a second
|  *uncertainty*
:  how far the bounds would let the offset move; empty if the rank cannot be placed (see METHOD)
|  *basis*
:  what the offset rests on: "reference", "traffic" in both directions, GPU "kernel ends", traffic "one way" only, or "nothing"

*-o*, *--output* _OUT_
	Where to write, in the format that the extension names. Default: a native trace
	on standard output.

*--dry-run*
	Print the report, and write no trace.

*--json*
	One document: *messages*, *backward_before*, *backward_after*,
	*early_collectives_before*, the logical clock's *jumps*, *largest_delay_ns* and
	*cycles*, the *unplaced* ranks, and *ranks* with *rank*, *offset_ns*,
	*drift_ppm*, *uncertainty_ns* and *basis*.

*--save-offsets* _TABLE_
	Write the offsets and drifts for *muster trace shift --offsets*.

The other options are those of *muster*(1) and *muster-traces*(7).

# METHOD

*Bounds.* Each message and collective limits how far two clocks can differ. A receive
follows its send. In a barrier, all-reduce, all-gather or
all-to-all nobody ends before all have begun; in a broadcast or scatter, before
the root has; and the root of a reduce or gather ends after all have begun. A
collective that does not block begins when it is posted. Left
out are calls that move no data or whose begin is unknown, the "v" and "w"
variants, and collectives on intercommunicators or on ones whose members are
unknown. In a text table, only the members of the *comm* "world" are known.

*The fit* takes the bounds of all pairs together, and picks the centre of the
region in which they hold: with constants if those will do, and otherwise with
drifts, which stay within 200 ppm unless the bounds demand more. Clocks that could
be right are then held still, and the others are centred between them. Where the
bounds cannot all hold it breaks them least, so one wrong match does not spoil it.
A latency that differs between the two ways cannot be seen, and
gives an error of half the difference. Times are only as good as the tightest
bounds: a few messages that were long awaited say little. If no drift was needed,
the uncertainty assumes that there is none.

Ranks whose traffic does not lead both to the reference and back cannot be
placed. They are fitted among themselves, and moved only as far as their messages
demand.

*The logical clock* mends what remains. An event that is too early is put off,
and the later events of its thread move with it. A message then takes as long as the
trace's quickest, or a microsecond if that is less. The delay fades by 1 part in 100,000 of
the time that passes, or 1 in 100 where delays pile up. Earlier events do not
move, so the wait before such a receive grows. Messages that wait for each other
in a circle are wrongly matched: the most backward one is left as it is, and
the exit status is 1.

*PyTorch profiles* have no messages. Their ranks get a constant from the median
gap between the ends of NCCL's all-reduce, all-gather and reduce-scatter kernels,
matched by process group and *Seq*, or by count where the counts are equal. It is
an estimate, whose uncertainty is the gaps' scatter; a smaller gap moves nothing.

# EXIT STATUS

0 when done; 1 if backward messages remain; 2 otherwise.

# EXAMPLES

Merge a folder of logs and repair their clocks.

```
muster trace sync logs/ -o run.mtr
```

Only work out the offsets of an OTF2 archive, and save them as a table.

```
muster trace sync traces.otf2 --dry-run --save-offsets offsets.csv
```

# LIMITS

The trace is read at least twice, and once or twice more for the logical clock.
The logical clock sorts the messages through *--tmpdir*, at 48 bytes each.

The fit keeps 4 KiB for each pair of ranks that communicate. Once the pairs fill a
quarter of *--memory*, a further pair is used only for a rank with fewer than 8
partners, and a note says so.

# SEE ALSO

*muster*(1), *muster-trace-shift*(1), *muster-trace-stats*(1)
