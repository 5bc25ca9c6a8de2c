muster-promises(7)

# NAME

muster-promises - what muster guarantees of your data, and how that is tested

# DESCRIPTION

Each promise names its tests, which are in the source tree under _tests_.

## Damage is noticed

Every byte of a native file (.mar or .mtr) is under a checksum, which is verified
before the byte is used. A read gives the true data or an error that names the file
and the offset. *muster-recover*(1) and *--salvage* give exactly what is whole.

_unit/\*/damage_test.cpp_ cut small files of each kind at every byte, flip every
byte, zero stretches, drop frames, and replace tails with zeros and garbage.

Zarr stores that muster writes have checksums too, and show a lost shard. Other
formats mostly have none, so a changed value in one cannot be seen. muster does
notice when a log of such a format is cut short, except where zeros replace the last
64 bytes of an RLOG. A table whose last row has no line end draws a note.
_cli/safety/test_cut_logs.py_ cuts each kind at seeded places, or at every byte if
MUSTER_EVERY_BYTE is set.

## Output is whole or absent

After a failure the status is 2, the inputs and any earlier output are as they were,
and no temporary is left. That holds for folders, and for sets of files, which are
all new or all old. What a pipe has received by then is the start of the true output.
Short and interrupted reads and writes change nothing.

_cli/safety/test_faults.py_ fails the Nth read, write, sync, rename and close of
*merge*, *extract*, *split* and *shift --in-place*; MUSTER_THOROUGH adds the slow
cases. ADIOS input and *muster-mpi* are not tested call by call;
_cli/mpi/test_mpi_faults.py_ damages inputs and kills processes, and
_cli/mpi/test_mpi_gridded.py_ fails the writes of single processes.

SIGINT, SIGTERM, SIGHUP and SIGXCPU leave no temporary either. SIGKILL may leave
one, whose name starts with .muster-, or a set that is partly replaced; but never
a part of a file under its final name. _cli/safety/test_signals.py_ sends each signal
at each system call that matters.

The library, *record*, *stage* and *--follow* write in place instead, so that a
killed job leaves what it had written.

## Inputs go only after a check

muster lists all that each input holds, and counts whatever it does not understand
as missing from the output. *--remove-inputs* deletes nothing unless nothing is
missing, and the synced output reads back as the inputs do. It leaves the files
of a running job alone, and never replaces an output that holds more than the new
one. See *muster*(1).

_cli/safety/test_deleting_\*.py_ convert real and generated files with every kind of
object. Whenever the inputs were deleted, the format's own reader must find in the
output all that it found in them. _cli/safety/test_reruns.py_ kills the command while it
deletes, and _cli/safety/test_running_jobs.py_ holds inputs open and changes them.

## No file takes muster down

Input past the limits of *muster*(1) is refused quickly, and no false header
makes a command run away in time or memory. _cli/safety/test_limits.py_ goes to each
limit and past it.

_fuzz/run_ feeds each of muster's own parsers from libFuzzer under ASan and UBSan,
also with the checksums corrected after each mutation. The inputs that broke one are
replayed by _cli/safety/test_fuzz.py_. The script _sanitize_ runs the whole suite
under ASan and UBSan, and under TSan.

libhdf5 and ADIOS2 parse in helper processes, whose crash, endless loop or runaway
allocation is an error that names the file. Their limits count processor time, so
a slow disk trips none. _cli/safety/test_array_hdf5_damage.py_ flips bits in HDF5's
structures. libotf2 runs in muster's own process, after muster has checked the
framing of its files, and is not fuzzed.

## Names stay text

No name in a file steers a terminal, breaks JSON or SVG, becomes a formula in
CSV, or leads to a path outside its store. _cli/safety/test_names.py_ puts such names
through each command and format.

## Files stay readable

Each release reads what earlier ones wrote. _data/native_ has a file of each
kind and version, with its content, which _cli/safety/test_recovery.py_ compares.

# SEE ALSO

*muster*(1), *muster-check*(1), *muster-recover*(1), *muster-container*(5)
