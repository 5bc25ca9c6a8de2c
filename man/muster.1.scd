muster(1)

# NAME

muster - merge and query the per-rank files that parallel jobs leave behind

# SYNOPSIS

*muster array* _COMMAND_ [_options_] _IN_...++
*muster trace* _COMMAND_ [_options_] _IN_...++
*muster check* _IN_...++
*muster recover* _IN_ *-o* _OUT_++
*muster formats*

# DESCRIPTION

The *array* commands work on array dumps, in which each rank wrote its boxes of
global arrays; see *muster-arrays*(7). The *trace* commands work on event logs,
in which each rank wrote what it did and when; see *muster-traces*(7). Every
command that reads takes many files and sees them as merged. The _native_ formats are
muster's own: .mar for arrays, and .mtr for traces.

This page has the rules that all commands share. Each command has a page of its
own, such as *muster-trace-merge*(1), and a *--help* that ends with examples.
*muster --version* names the release.

If you are new to muster, begin with a guide. Each goes through a whole job: a model
run, a slow or hung MPI job, PyTorch ranks, or dumps from your own code. They are in
share/doc/guides of the source, and in share/doc/muster/guides once installed.

# INPUTS

Formats are recognised by content, and may be mixed. An _IN_ is one of:

_FILE_
	A file or a pipe. Write ./-x or ./@x for a name that starts so.

*-*
	Standard input. A pipe that cannot be read as it comes is first copied to
	the *--tmpdir*.

*@*_LIST_
	A file of names, one on each line, without quoting; *@-* reads them from
	standard input. Use it when the names outgrow the command line.

_FOLDER_
	The files in it, other than hidden ones and the output. Subfolders, and
	files of no known format, are reported and left out. An empty file is an
	error, since it is what a killed rank leaves. A subfolder with a name such as
	rank3 stands for its .json and .json.gz files.

A BP or Zarr folder, a .meta file with its .data, an XDMF output, and an OTF2
archive are each one input.

A folder's files are taken in natural order: r2 before r10. Names on the command line
are put in that order too, if they differ only in one whole number and come as a
shell sorts them. With both *--grid* and *--step-from*, that is done within each
step. Any other order is kept, such as that of t0.25 and t0.5. Where the order
decides the result, and may not be the one meant, a note says which was taken.

*--from* _FORMAT_
	The format of all the inputs, as *muster formats* names it.

*--expect* _N_
	Fail unless there are _N_ ranks.

*--salvage*
	Use what is whole in each input, report what was lost, and exit 1; see
	*muster-recover*(1). Without it, a damaged or unfinished input is an error that
	names the file and the offset.

# OUTPUT

*-o*, *--output* _FILE_
	Where to write; by default, standard output. A file appears whole or not at
	all: it is written under a hidden name beside its place, synced, and renamed.
	An input is never the output.

*-f*, *--force*
	Replace _FILE_ if it exists. Its permissions are kept. A folder is replaced only
	if it is an output of the same format. A file that is still being written is
	never replaced. A file in an input _FOLDER_ may be an input itself. So a merge
	replaces it only if the new output holds all that it does. Other commands refuse
	to if its name differs from an input's only in numbers.

*--to* _FORMAT_
	The format; by default, the one that the extension of _FILE_ names. Data on
	standard output is native, and is refused on a terminal. Only Chrome JSON and
	text can have the extension .gz, which compresses them.

*--level* _N_
	The level of compression, up to 19; 0 stores raw. Default 1.

*--lossy*
	Leave out values or events that the format cannot hold, which are otherwise
	an error.

Whatever the inputs hold and the output does not is named in a note, be it a
record that muster does not know or a colour that the format has no place for.

# REMOVING THE INPUTS

Both *merge* commands, and *array extract*, take these:

*--verify*
	Sync the output, read it back, and compare it with a second reading of the
	inputs, all before it gets its name. Arrays must have the same cells in the
	same order, and traces the same event rows; the comparison is by 64-bit hashes.
	Cells that were rounded must be within their bound.
	A name, step, type or attribute that does not read back is noted. It fails too
	if a part of an input has changed meanwhile.

*--remove-inputs*
	Verify, and then delete the inputs with all their parts; other files in their
	folders stay.

The output is written, but nothing is deleted and the exit status is 1, if:

- anything is left out: by a selection, *--skip*, *--skip-records*, *--overlap*,
  *--partial*, *--fill* or *--salvage*; by rounding; by the output's format; because the
  inputs' attributes differ; or because muster does not know it, as with a file
  of no known format in a folder. Ghost cells and the layout of storage, such as
  chunks, do not count.
- a rank is missing, or nothing states that the set is complete though the
  result depends on that. The message names the option that states it.
- a process has an input open for writing. muster sees which files your own processes
  on this node have open. It also sees file locks from other nodes, if the file
  system shares them; muster's own writers and libhdf5 hold a lock. A job on another
  node that holds no lock shows only if it writes during the command.

An earlier output may be all that is left of earlier inputs. So with
*--remove-inputs*, *--force* replaces it only if the new output holds all that it
does. Otherwise the exit status is 2, and nothing changes.

While inputs are deleted, a hidden file ._FILE_.removing lists them. If the command
is stopped then, run it again: it deletes the rest, provided that they and the
output are unchanged.

# TEXT

Text is an aligned table on a terminal, and tab-separated values under a header line
anywhere else. *--to* chooses *tsv*, *csv*, *json*, *jsonl* or *table*, and so does
the extension of _FILE_. The extension of any other format, such as .nc or .parquet,
is an error. *json* gives the same document as *--json*, if the command has that
option and *--columns* is not given; otherwise it gives an array of rows. Floats have
the fewest digits that read back exactly.

A terminal's table is fitted to its width: empty columns are left out, summaries and
coordinates are rounded, and long texts lose their middles. If it is still too wide,
minor columns are left out, and a last line names them. With *--to* or *--columns*,
every cell is whole.

*--columns* _A_,_B_
	The columns to print, in that order.

*--no-header*
	Leave out the line of column names.

*--json*
	For reports: print one JSON document.

Text that comes from files stays text:

- TSV quotes nothing. It writes tab, newline, carriage return and backslash as
  \\t, \\n, \\r and \\\\, and other control characters, and bytes that are not
  UTF-8, as \\xNN.
- CSV follows RFC 4180. A text that a spreadsheet would run as a formula gets an
  apostrophe in front.
- JSON has null for a cell that does not apply, and the strings "NaN",
  "Infinity" and "-Infinity". Integers are exact, though some readers round
  those above 2^53; so times are also given as strings. A byte that is not UTF-8
  becomes the text \\xNN.
- The characters that override the direction of text, U+2028 and U+2029 count
  as control characters.
- Messages escape control characters and newlines. CSV has no escapes, so it
  keeps them as they are, except on a terminal.
- No name becomes a path outside a Zarr store. *--remove-inputs* follows no link
  within a store or an archive.

# RESOURCES

*-j*, *--threads* _N_
	Default: the CPUs that the process may use. The result is the same for any
	number.

*--memory* _SIZE_
	The budget, such as 512M; units are powers of 1024. Default 1G. What does not
	fit goes to *--tmpdir*. On top come the program itself, a few KiB for each
	input, and less than 1 KiB for each rank and thread.

*--report-memory*
	In the end, say on standard error the most of *--memory* that was in use at one
	time.

*--tmpdir* _DIR_
	For spooled pipes and for what does not fit the budget. Default $TMPDIR, or
	/tmp. Its files have no names, and go when the command ends.

*-q*, *--quiet*
	No notes, and no progress bar. The bar appears after a second, and only if
	standard error is a terminal.

The limit on open files (*ulimit -n*) does not limit the number of inputs. muster keeps
up to half that many open, and reopens the others when it reads them. To spare the file
system, such a file of up to 128 KiB is opened at most three times, and then cached in
memory or in *--tmpdir*. Of a larger file, three pieces of that size are cached.

# LIMITS

Input past a limit is refused with a message that names it. Each length and
count in a file is checked against these, and against the file's size, before
it is used. Limits of one format or command are on its own page.

[[ *what*
:< *most*
|  axes of a variable
:  16
|  an array at one step
:  2^61 bytes
|  an element or a string
:  16 MiB
|  a name of a variable, axis or array attribute
:  4096 bytes
|  a name of an event
:  1 MiB
|  a rank
:  2^31 - 1 in arrays, 2^31 - 2 in traces
|  a thread's number
:  2^32 - 1
|  a time
:  292 years to either side of 0
|  an event's attributes
:  16 MiB, nested 64 deep
|  a native frame, packed or unpacked
:  256 MiB
|  boxes of one variable at one step
:  one for each KiB of *--memory*, or 131072 if that is more
|  a native tile
:  64 MiB
|  a chunk of Zarr, unpacked
:  half of *--memory*, or 64 MiB if that is more
|  states open at one time
:  one for each 64 bytes of *--memory*; for each 256 where they are listed
|  events at the very time of *--since*
:  a quarter of *--memory*
|  names and communicators of a trace
:  one for each 640 bytes of *--memory*
|  a row of a table
:  64 MiB

The limits on states, events and names are reckoned as follows:

- A *--memory* below 128M counts as 128M.
- Each 64 bytes of a state's attributes count as one more state. Merging native logs
  has no limit on states.
- A communicator counts as two names.
- Beyond the first 32 bytes of a name's text, each 128 bytes count as one more name.
- If an input's names differ from those of the input before it, each 64 of them count as
  one more name.

Three limits keep a small file that claims a great deal from taking long:

Cells that are not stored
	Holes, masked land and chunks that were never written take no room in a file. A
	command goes through at most 65536 bytes of cells for each byte that is stored,
	plus 1 GiB or *--memory*, whichever is more. A chunk counts as 4 KiB at least. In
	an array past this limit, smaller regions can still be read, and *array ls*
	leaves out the range.

Steps
	In netCDF, HDF5 and Zarr, a variable may have 2^26 steps, and all variables
	together 2^18 plus 64 for each byte of the file. In Zarr, each chunk of strings
	counts as one step.

States that cross
	A state may end while states that began later on its thread are still open. Each of
	those is one crossing. A thread may have 2^28 crossings, plus 4096 for each of its
	states. Properly nested states have none.

# EXIT STATUS

*0*
	Done.

*1*
	The answer is no, as when *find* finds nothing or *diff* finds a difference; or
	the output holds only part of a damaged input or of a job; or *--remove-inputs*
	has kept the inputs.

*2*
	Anything else went wrong. No output file is left.

*141*
	The reader of a pipe has gone, as *head* does. Nothing is printed.

# SEE ALSO

*muster-array-ls*(1), *muster-array-merge*(1), *muster-array-extract*(1),
*muster-array-cat*(1), *muster-array-stats*(1), *muster-array-find*(1),
*muster-array-reduce*(1),
*muster-array-diff*(1),
*muster-array-plot*(1), *muster-array-split*(1), *muster-array-pack*(1),
*muster-trace-ls*(1), *muster-trace-plot*(1),
*muster-trace-merge*(1), *muster-trace-cat*(1), *muster-trace-extract*(1),
*muster-trace-find*(1), *muster-trace-shift*(1), *muster-trace-stats*(1),
*muster-trace-sync*(1), *muster-trace-record*(1), *muster-trace-stuck*(1),
*muster-trace-waits*(1), *muster-trace-report*(1), *muster-trace-diff*(1),
*muster-check*(1), *muster-recover*(1), *muster-promises*(7),
*muster-formats*(1), *muster-mpi*(1), *muster-array*(3), *muster-trace*(3),
*muster-python*(3), *muster-container*(5), *muster-arrays*(7), *muster-traces*(7),
*muster-cf*(7), *muster-netcdf*(7), *muster-tiles*(7), *muster-adios*(7),
*muster-mitgcm*(7), *muster-rounding*(7),
*muster-array-formats*(7), *muster-zarr*(7), *muster-viewers*(7),
*muster-trace-formats*(7), *muster-otf2*(7),
*muster-chrome*(7), *muster-perfetto*(7)
