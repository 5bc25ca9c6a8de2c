muster-formats(1)

# NAME

muster-formats - list the formats that this installation reads and writes

# SYNOPSIS

*muster formats* [_options_]

# DESCRIPTION

Prints a row for each format: whether it holds arrays or traces, its name for
*--from* and *--to*, whether it is read and written, and its extensions. The
column *needs* names the packages to install, before building again, for a format
whose module is missing. The options are those for text in *muster*(1).

# EXAMPLES

See whether this installation reads netCDF, ADIOS or OTF2:

```
muster formats
```

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-trace-formats*(7)
