muster-check(1)

# NAME

muster-check - verify that files are finished and sound

# SYNOPSIS

*muster check* [_options_] _IN_...

# DESCRIPTION

Checks each input by itself, arrays and traces alike, and prints a row for each:
its _file_, _format_ and _state_. The state is *ok*, *unfinished* (cut short, or
its writer was killed), *damaged* or *unreadable*. Standard error says where each
fault is, and what *muster-recover*(1) would keep.

In a native file (.mar or .mtr) it verifies every checksum, decodes every tile and
block, and compares the index and every stored summary, such as a tile's range, with
the data itself. A file of another format is read in full. Most of those have no
checksums, so a changed value that is still possible goes unnoticed.

# OPTIONS

*--quick*
	Only ask whether each file was finished. Of a native file it reads the header,
	the footer and a few pages of the index.

*--expect* _N_
	Also exit 1 unless the inputs hold _N_ ranks. An input that states no rank counts as
	one rank. Without this, a missing file is not noticed.

*--json*
	Print {"ok", "files": [{"file", "format", "state", "problems"}]}.

The other options are those of *muster*(1).

# EXIT STATUS

0 if all are sound; 1 if any is unfinished or damaged; 2 if any is unreadable.

# EXAMPLES

Check every byte of an array file and a trace:

```
muster check run.mar run.mtr
```

Ask whether all eight ranks finished their logs:

```
muster check --quick --expect 8 log.*.mtr
```

# SEE ALSO

*muster*(1), *muster-recover*(1), *muster-promises*(7)
