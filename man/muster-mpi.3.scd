muster-mpi(3)

# NAME

muster-mpi - merge a job's logs before it ends, and stage its steps

# SYNOPSIS

```
#include <muster/mpi/logs.hpp>
#include <muster/mpi/merge.hpp>
#include <muster/mpi/staging.hpp>
```

Compile as C++20, and link with *-lmuster-mpi -lmuster*. It needs MPI 3.

# DESCRIPTION

Every rank of the communicator makes each call. If one fails, all throw its
*muster::Error*, and no output is left. Threads are used only if MPI was started
with MPI_THREAD_SERIALIZED or more.

```
LogWriter log("", {.rank = rank, .job_size = size});
muster::mpi::measure_clock(MPI_COMM_WORLD, log);
...
muster::mpi::measure_clock(MPI_COMM_WORLD, log);
muster::mpi::merge_logs(MPI_COMM_WORLD, log, "run.mtr");
MPI_Finalize();
```

*measure_clock*
	Records each rank's offset from the clock of rank 0, by the quickest of 16
	round trips. The error is at most half that trip. Two calls correct drift as
	well. Rank 0 serves one rank at a time.

*merge_logs*
	Closes the logs, and merges them up a tree into one file. A log without a path
	stays in memory, and moves to a temporary file when it outgrows
	*LogOptions::memory*; it does not outlive a killed job.

*merge_traces*, *merge_arrays*
	The commands of *muster-mpi*(1), on files. They write to a *Destination*, and
	*Afterwards* may verify it or remove the inputs.

# STAGING

In staging, the _writers_ send their steps through MPI to other processes of the same
job, the _readers_, and not to files. The readers are *muster-mpi array stage* or a program
of your own.

Every process of the job makes one *Staging*, as a writer or as a reader, and uses
its *communicator* in the place of MPI_COMM_WORLD.

```
const muster::mpi::Staging staging(muster::mpi::Staging::Role::writer);
Writer dump = staging.has_partners() ? staging.open_writer() : Writer(path, options);
```

*has_partners* is false if the job was started without readers. Either way, *dump* is
the *Writer* of *muster-array*(3). Its calls copy the values and return,
unless the queue is full. *close* waits until the readers have taken everything. With
*muster-mpi array stage* it waits until this writer's steps are in the file, so the
other writers must end those steps too. A writer that is destroyed, or reaches
MPI_Finalize, without *close* counts as lost.

Once the readers have failed or gone, *open_writer* and the writer's calls throw
an *Error* of *Fault::io* with their reason. MPI stays usable. Ranks may hear of
it at different steps, so they should agree before they open files of their own;
see *Dumps* in share/examples/heat.cpp. Nobody waits with a time limit unless
*QueueLimits::timeout* sets one.

*open_reader* gives a *StepReader*, for a program that analyses the steps in the
place of *muster-mpi array stage*. All readers call *wait* and *release* together,
and get the same answers. Each may read any box. Each reader has a thread that serves its
region to the others, so several readers must start MPI with
MPI_THREAD_MULTIPLE. When one reader goes, the others throw rather than wait for
it. *give_up* tells them and the writers why.

# SEE ALSO

*muster-trace*(3), *muster-array*(3), and share/examples/heat.cpp
