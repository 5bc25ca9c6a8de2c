muster-trace(3)

# NAME

muster-trace - write and read event logs from a program

# SYNOPSIS

```
#include <muster/trace/log_writer.hpp>
#include <muster/formats/trace_formats.hpp>
```

Compile as C++20, and link with *-lmuster*.

# WRITING

Each rank makes one *LogWriter*, which starts no threads and calls no MPI. Each
of the rank's threads takes a *ThreadLog* from it.

```
using namespace muster::trace;

LogWriter writer("log.3.mtr", {.rank = 3, .job_size = 64});
const NameId solve = writer.name("solve");
ThreadLog& log = writer.thread();

log.enter(now(), solve, Attributes().add("step", 7));
log.send(now(), {.peer = 4, .tag = 1, .bytes = 4096,
                 .communicator = LogWriter::world()});
log.leave(now(), solve);
writer.close();
```

Times may come from any clock. *measure_clock* records its offset from the job's
reference clock; readers interpolate between such measurements, and keep the
offset constant before the first and after the last.

Ranks need not agree on ids. Names are unified by their text and category, and
communicators by how they were made: call *derive_communicator* once for each
MPI call that makes one from a parent.

The file is written in place, a block of 4096 events at a time or at *flush*. A
job that is killed leaves those blocks, for *--salvage*. *Overwrite::yes* throws if
another writer of muster's still has the file.

*LogOptions::run* names the run, so that logs of different runs are told apart.
By default it is the launcher's id for the job: PMIX_NAMESPACE, which Open MPI
sets, or else that of the Slurm step.

# READING

*open_trace* presents files of any formats as one *Trace*. Events come in
_slices_: each holds the events of a stretch of time, grouped by rank and thread.
*time_order* lists the events of a slice in the order of time.

```
const muster::Context context;
const std::vector<std::string> paths{"log.3.mtr"};
const Trace trace =
    muster::formats::open_trace(context, muster::list_inputs(context, paths));

for_each_slice(context, *trace.read(), [&](const Slice& slice) {
    for (const Position at : time_order(slice)) {
        const Event& event = slice.events[at.event];
        std::cout << slice.runs[at.run].location.rank << ' '
                  << trace.definitions().names[event.name].text << '\\n';
    }
});
```

The *Context* holds the thread count, the memory budget, and callbacks for notes
and progress. Whatever is opened with a *Context* keeps a copy of it, and a stream
keeps its trace open. *write_trace* writes a trace in any format, and *pump* passes one to a
*Sink* of your own on all threads.

# SEARCHING

A *Cursor*, from <muster/trace/query/cursor.hpp>, seeks to a time by binary
search and steps either way, over all ranks or those of its filter.

```
Cursor cursor(trace, {.window = {.ranks = RankSet::only(3)}});
cursor.seek(1'500'000'000);
while (const EventRow* event = cursor.previous()) { ... }
```

That header also gives the functions that the commands use: *states_at*,
*find_events*, *find_states*, *find_messages*, *extract* and *measure*. *shifted* is
in <muster/trace/clocks/shift.hpp>.

For bindings to other languages, <muster/trace/query/answers.hpp> has the JSON
documents of *stats*, *waits* and *stuck*; <muster/formats/options.hpp> takes the
commands' options by name; and the *GridReader* of <muster/formats/grid_reader.hpp>
shows array dumps as the arrays of their netCDF output.

# ERRORS

The library never prints, exits or touches signals. It throws *muster::Error*,
whose message names the file, the place and the cause, and whose *fault* says
what kind of failure it is.

# SEE ALSO

*muster-traces*(7), *muster-trace*(5), and share/examples/heat.cpp. The headers
state each call's contract.
