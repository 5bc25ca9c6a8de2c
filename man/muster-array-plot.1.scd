muster-array-plot(1)

# NAME

muster-array-plot - draw a line or a heat map, in the terminal or as a picture

# SYNOPSIS

*muster array plot* [_options_] _IN_... [*-v* _SEL_] [*-o* _FILE_]

# DESCRIPTION

Draws one variable: a line if the selection has one axis longer than a cell, and
a heat map if it has two, the last of them across. *-v* may be left out if one
variable has more axes than all the others, or as many and steps too.

The last step is drawn, unless the selection is one cell, which is drawn over all
steps. A range of steps, given with *--step* or *--time*, is one more axis. Dates
for which a plane leaves no axis stand for their last step.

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

*--chunks*
	Outline the writers' chunks, and show the holes. Implies *--partial*.

*--range* _LOW_:_HIGH_
	The values at the ends of the scale. Default: the least and the greatest.

The other options are those of *muster*(1) and *muster-arrays*(7).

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

```
muster array plot ocean.nc.* -v sst
muster array plot dump.*.mar -v T --chunks -o T.png
muster array plot run.mar -v 'T[y=51, x=75]' -o history.svg
```

# SEE ALSO

*muster*(1), *muster-arrays*(7)
