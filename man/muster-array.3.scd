muster-array(3)

# NAME

muster-array - write and read array dumps from a program

# SYNOPSIS

```
#include <muster/array/writer.hpp>
#include <muster/array/reader.hpp>
#include <muster/formats/array_formats.hpp>
```

Link with -lmuster. Failures throw *muster::Error*, whose message names the file
and the cause. The library never prints or exits. The headers give each call's
contract.

# WRITING

Each rank writes a file of its own, in place. A job that is killed leaves every
step that it ended. The writer calls no MPI, and starts no thread unless its
options ask for some.

```
using namespace muster::array;
Writer writer(path, {.rank = rank, .writers = ranks});
const VariableId T = writer.define({.name = "T",
                                    .type = type_of<double>(),
                                    .shape = {ny, nx},
                                    .axis_names = {"y", "x"}});
for (int step = 0; step < steps; ++step) {
    writer.begin_step(step);
    writer.put(T, {.origin = {y0, x0}, .shape = {my, mx}}, values, /*ghost*/ {1, 1});
    writer.end_step();
}
writer.close();
```

All ranks begin and end the same steps, in ascending order. A rank may put any
number of boxes of a variable, or none. A *Definition* can also make a variable
constant or local, give it a fill value and attributes, or take its lists in
Fortran order. *reshape* changes a shape between steps. Without *close*, the
file stays marked as unfinished. Even with *Overwrite::yes*, the constructor throws if
another muster writer still has the file open.

Right after *define*, *set_tolerance*(_T_, 1e-3) lets a float's values be off by that
much, and *set_keepbits*(_T_, 12) rounds their mantissas. Either makes the file
smaller; see *muster-rounding*(7). The caller's values are not changed.

# READING

A *Reader* takes files of any array format: a merged one, or a job's pieces as if
they were merged. Its options place pieces as the commands' do. It reads any box
whatever the chunks are, and is safe on several threads at once.

```
const Reader reader({"run.mar"});
const Step last = reader.steps("T").back();
const std::vector<double> row =
    reader.read("T", last, {.origin = {10, 0}, .shape = {1, nx}}).as<double>();

std::vector<double> column(ny / 2);   // every other cell, with no second copy
reader.read_into(column, "T", last, {{0, 1}, {ny / 2, 1}}, /*strides*/ {2, 1});
```

Between reads it keeps where the pieces lie and the tiles that it has decoded,
within the memory of its *Context*.

A *StepReader*, from <muster/array/live/step_reader.hpp>, reads a job's growing
files or FIFOs while it runs. *wait* answers *ready*, *not_yet*, *ended* or
*writer_lost*. A step is ready when every writer has ended it, and its *arrays*
are a *Reader* with the variables that any writer has defined so far. Without a
timeout, *wait* goes on while a writer holds its file's lock or a pipe, and for ten
minutes while none does.

```
StepReader steps({"dumps"});
while (steps.wait() == StepStatus::ready) {
    const Values row = steps.arrays().read("T", steps.step(), box);
    steps.release();
}
```

# CONVERTING

*formats::open_arrays* makes a *Dataset*, *select* chooses from it, and *copy*
writes the choice to a *Sink*, as the commands do.

```
const muster::Context context;
const Dataset dataset = muster::formats::open_arrays(
    context, muster::list_inputs(context, std::vector<std::string>{"dumps"}));
copy(dataset, select(dataset, {.variables = {"T[:4, :]"}, .steps = "last"}),
     *muster::formats::create_array_sink(context, {.path = "corner.npy"}));
```

# SEE ALSO

*muster-arrays*(7), *muster-array*(5), *muster-trace*(3)
