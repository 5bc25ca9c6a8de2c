muster-recover(1)

# NAME

muster-recover - save everything that is whole in a cut or damaged file

# SYNOPSIS

*muster recover* [_options_] _IN_ *-o* _OUT_

# DESCRIPTION

Writes what is whole in _IN_ as a finished file with a new index. It says which bytes
are lost, and which times, steps or boxes went with them. In a native file (.mar or
.mtr) it goes on past the damage; other formats' pages say what is kept of them.

*--salvage* makes any other command read its inputs in the same way, so a whole
job's files need no copies.

# ARRAYS

A step is kept only if all of it is whole, and so is a constant. The output is a
.mar file, and stays one rank's dump.

If the index is lost too, a step that directly follows a stretch of lost
frame headers is left out, since it may have begun within that stretch.

*--partial*
	Also keep the sound tiles of the other steps and constants. Such a step may
	lack whole variables or local blocks. Reading a variable with lost cells then
	needs *--partial* or *--fill*.

# TRACES

Every whole block of events is kept. The states that are open where events are
lost are ended at their thread's last event before the loss, so that no later leave
event can close them by mistake. The leave events that muster adds have the attribute
_recovered_. If a state's true leave event survives, it closes nothing.

*recover* closes the states that are open at the end in the same way. *--salvage*
leaves those open, so that *muster trace find --at end* shows where each rank was.

A log of *muster-trace-record*(1) gets its last calls from the journal file beside it,
if there is one.

Names and clock measurements are stored twice. If both copies of a name are lost, its
events are called "(lost name _N_)". If both copies of a measurement may be lost,
that is reported, and *muster-trace-sync*(1) can repair the times.

# OPTIONS

*-o*, *--output* _OUT_
	The file to write. _IN_ is not changed.

*--from* mar|mtr
	The format of _IN_. Needed if the start of the file is gone.

The other options are those of *muster*(1).

# EXIT STATUS

0 if the file was sound; 1 if it was not; 2 if nothing was written.

# EXAMPLES

Save what is whole in one rank's log:

```
muster recover log.3.mtr -o saved.3.mtr
```

Merge a killed job's logs as they are, without recovering each first:

```
muster trace merge --salvage log.*.mtr -o all.mtr
```

# SEE ALSO

*muster*(1), *muster-check*(1), *muster-promises*(7)
