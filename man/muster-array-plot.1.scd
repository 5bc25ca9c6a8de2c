muster-array-plot(1)

# NAME

muster-array-plot - draw a line or a heat map, in the terminal or as a picture

# SYNOPSIS

*muster array plot* [_options_] _IN_... [*-v* _SEL_] [*-o* _FILE_]

# DESCRIPTION

Draws one variable: a line if the selection has one axis longer than a cell, and
a heat map if it has two, with the last axis running across. *-v* may be left out if one
variable has more axes than all the others, or is the only one with
steps among those that have the most.

The last step is drawn, unless the selection is one cell, which is drawn over all
steps. A range of steps, given with *--step* or *--time*, is one more axis. If the
selection has two axes already, *--time* draws the last step of its period.

Values are unpacked, as *muster-cf*(7) says, and a complex number counts by its
magnitude. Cells that share a pixel show as their mean in a heat map; a line
reaches the least and the greatest of them, so no spike is lost. Missing values,
such as land, are grey. A pixel with a NaN or an infinity is magenta, or *!* in text.

The colours are viridis. If the values reach at least a fifth as far to one side
of zero as to the other, or *--range* is symmetric, they run from blue over white
at zero to red.

An axis is labelled with its coordinate or its dates, if they only rise or only
fall, and otherwise with indexes. Cells are drawn equally wide in either case.
Coordinates rise upward, unless their attribute _positive_ is "down".

# OPTIONS

*--chunks*
	Outline the writers' chunks, and show the holes. Implies *--partial*.

*--range* _LOW_:_HIGH_
	The values at the ends of the scale. Default: the least and the greatest.

*-v*, *--variable* _SEL_
	The variable, and perhaps a region of it, such as 'T[z=0]' or 'T[y=51, x=75]'.

*-o*, *--output* _FILE_
	Write a picture: .png, .svg or .pdf. Default: draw in the terminal.

*muster*(1) and *muster-arrays*(7) have the details, and the other options.

# PICTURES

*--to* *png*|*svg*|*pdf*|*text*
	By default, what the extension of _FILE_ names, with .txt for text; and text
	on standard output. All but text need the module that is built with Cairo.

*--size* _WxH_
	In pixels, 1200x600 by default. For text, in characters: by default the
	terminal's, or 80x24. Each side is at most 4096.

*--color* *auto*|*always*|*never*
	Colours in text. By default a terminal gets them, unless NO_COLOR is set.

# EXAMPLES

Draw the last step of sst in the terminal, straight from the tiles:

```
muster array plot ocean.nc.* -v sst
```

Draw T with the outline of each rank's part:

```
muster array plot dump.*.mar -v T --chunks -o T.png
```

Draw one cell over all steps:

```
muster array plot run.mar -v 'T[y=51, x=75]' -o history.svg
```

# SEE ALSO

*muster*(1), *muster-arrays*(7)
