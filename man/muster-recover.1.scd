muster-recover(1)

# NAME

muster-recover - save what lies before the first damage in a file

# SYNOPSIS

*muster recover* [_options_] _IN_ *-o* _OUT_

# DESCRIPTION

Reads a cut, unfinished or damaged file from its start, and writes what is whole
as a finished file: a trace's events, or an array dump's committed steps. It says
where it stopped and what it kept. The options are those for output in
*muster*(1).

# EXIT STATUS

0 if nothing was lost; 1 if something was; 2 if nothing was written.

# EXAMPLES

```
muster recover log.7.mtr -o saved.7.mtr
```

A whole job's files need no copies:

```
muster trace merge --salvage log.*.mtr -o run.mtr
```

# LIMITS

Nothing after the first damage is read. States that were open stay open.

# SEE ALSO

*muster*(1)
