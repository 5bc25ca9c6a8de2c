muster-trace-table(5)

# NAME

muster-trace-table - events as TSV, CSV or JSON Lines

# DESCRIPTION

The event rows of *muster-traces*(7) are a format like any other. So a trace can
go through awk or a spreadsheet, and a program can log by printing.

```
time,rank,kind,name
0.25,0,enter,solve
1.5,0,leave,solve
```

Only those four columns are needed. Rows may come in any order and any number:
they are sorted within *--memory*, and those of one location and time keep their
order. A bad row is an error that names its line; *--salvage* leaves out rows
with a bad cell.

*time*
	Seconds, or a time with a unit. An exponent form that has lost its digits, as
	awk's 1.7e+09 has, is refused: start from *cat --relative*.

*kind*
	In any letter case. *begin*, *end*, *exit* and *receive* are understood too.

*peer*, *tag*, *bytes*
	Unknown if empty or negative.

*value*
	A counter needs one. A flow needs its id here, and its phase as the *tag*.

*seq*
	Without it, each channel's sends and receives are numbered in time order, and
	so pair first with first. To edit a trace that was cut with messages under
	way, print it with *merge --to tsv*, which unlike *cat* writes every column.

*op*
	What a collective does, such as broadcast. Without it, that is taken from the name.

Other columns, and cells that do not apply to their row's kind, become
attributes. Such a cell is a number if muster would print that number in the same
way, and otherwise text: 3.1 is a number, and 3.10 is not. The lines above the
header become the trace's attribute *title*.

Reading a table loses the following. A note names them, and *--remove-inputs* then
keeps the table: digits below a nanosecond, capitals in the name of a column that
becomes an attribute, a column without a name unless it counts the rows, negative
values other than -1, an *op* that muster spells otherwise, and in JSON Lines
comments and repeated keys.

A table that muster writes has events only. A note names what it
leaves out, such as colours, hosts and the title.

# SYNTAX

This holds for every table that muster reads, *--offsets* and *--manifest* too.

Text is UTF-8, with or without a byte order mark. Lines end in LF, CRLF or CR.
Cells are separated by tabs, commas or semicolons, and may be quoted as in RFC
4180. Column names may have any letter case. Titles above the header, empty
rows, Markdown fences and repeats of the header are passed over.

With tabs, the escapes of *muster*(1) are decoded. If such a file also starts
with its header and has LF line ends, quotes and spaces in it are plain text,
unless the quotes hold doubled ones, a tab or a line end.

Numbers may have a decimal comma or separators of thousands, and whole ones may
end in ".0". One that could be read both ways, such as 1,234 for a time, is
refused unless the cells are separated by semicolons. There, 1.234 is refused if
other cells have decimal commas.

A last row counts as cut off if it lacks both its line end and some cells that all
other rows have. So does one that ends in NULs or within quotes. If a row of events
lacks only its line end, it is read with a note, since its last cell may be cut
short, and *--remove-inputs* keeps the file.

In JSON Lines, each line is an object whose keys are the columns; lines that
start with # or // are passed over. A trace without events would be
an empty file in this format, which is no valid input.

# SEE ALSO

*muster-traces*(7), *muster-trace-cat*(1)
