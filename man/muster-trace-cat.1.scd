muster-trace-cat(1)

# NAME

muster-trace-cat - print events, states or messages as text, in time order

# SYNOPSIS

*muster trace cat* [_options_] _IN_... [_FILTER_] [*--states*|*--messages*]

# DESCRIPTION

Prints the rows of *muster-traces*(7) that the filter chooses. From a native or
an RLOG file it decodes only what they need.

States come in the order of their starts. With *--since*, those that began
earlier and reach into the window come first, with their true times. Messages
come in the order of their later end, which must lie in the window; the other
end is found wherever it is.

The rows of events are an input format; see *muster-trace-table*(5).

The options are those of *muster*(1) and *muster-traces*(7).

# EXAMPLES

```
muster trace cat run.mtr | head
muster trace cat run.mtr --since start+1ms --until start+2ms --rank 0-3
muster trace cat run.mtr --states --name 'MPI_*' --min-duration 10us
muster trace cat run.mtr --relative --columns time,rank,kind,name --to csv
```

# SEE ALSO

*muster*(1), *muster-traces*(7), *muster-trace-find*(1)
