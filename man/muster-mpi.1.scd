muster-mpi(1)

# NAME

muster-mpi - merge traces and arrays on many processes, and stage a running job

# SYNOPSIS

*mpirun -n* _P_ *muster-mpi trace merge* [_options_] _IN_... *-o* _OUT_++
*mpirun -n* _P_ *muster-mpi array merge* [_options_] _IN_... *-o* _OUT_++
*mpirun -n* _P_ *muster-mpi array reduce* [_options_] _IN_... _METHOD_ _AXES_ *-o* _OUT_++
*mpirun -n* _M_ _PROGRAM_ *: -n* _N_ *muster-mpi array stage* [_options_] *-o* _OUT_

# DESCRIPTION

The merges take the options of *muster-trace-merge*(1) and *muster-array-merge*(1),
and give the same content on any number of processes. *--memory* and *-j* count
for each process; by default a node's CPUs are shared among its processes.
*array stage* merges the steps of a job while that runs; see STAGING.

In a merge, an error on any process ends all of them with that one message, and leaves no
output. If a process is killed, the others remove the unfinished file when the
launcher stops them.

*-o*, *--output* _OUT_
	Where to write, in the format that the extension names.

*--usage*
	Print each process's CPU time, its bytes sent and the most of *--memory* that it
	used, as TSV on standard error.

# TRACES

The files are shared out by size. Those of one rank go to one process. There is no
*--rank*: give the files of the ranks that you want, and *--partial*.

*--plan* *tree*
	The default. Each process merges its own files with its children's streams,
	and passes batches up. Only process 0 writes, in any format, so no shared file
	system is needed.

*--fan-in* _K_
	The children of each process in the tree. Default 4.

*--plan* *slices*
	The processes cut the next stretch of time into slices, trade events, and each
	compresses and writes its slices, into one file through MPI-IO. Output that is
	no native file, and the inputs of a restarted job, go up the tree instead,
	with a note.

*--local*
	Each process lists the inputs by itself, and each file is read by one of those
	that see it. This is for logs on the nodes' own disks: it is enough if an input
	exists on one node. Start a process on each node, as *--ntasks-per-node* 1 does for
	*srun*.

# ARRAYS

Every process reads the indexes of all the inputs and plans the whole merge. Then
each reads, rounds and compresses its share of the chunks. Who writes them depends
on the output:

*.mar*
	Every process, into one file through MPI-IO. No values cross the network.

*netCDF*, *HDF5*, *XDMF*
	Process 0, to which the others send their compressed chunks. This needs no
	parallel HDF5, and only process 0 has to see the output's folder.

*Zarr*
	Each process writes its own shards, and process 0 the metadata. A shard has up
	to 1,024 chunks or 256 MiB of values. Where shards are too few to go round,
	several processes compress one, and send the chunks to its writer. If some
	process cannot see the output's folder, process 0 writes all shards, with a note.

netCDF, HDF5 and Zarr get the chunks, shards and metadata that *muster* gives them
with the same options. A process whose chunks have to wait for their writer holds up
to an eighth of *--memory* or 64 MiB of them, and then waits too.

Process 0 alone makes all other formats, and a .mar that goes to a pipe. It also
does all the reading for *--verify* and *--remove-inputs*.

*--keepbits* _N_
	Round floats to _N_ bits of mantissa, so that they take less room; see
	*muster-rounding*(7).

*--write independent*|*collective*
	How MPI-IO is called for a .mar. Each process writes runs of some MiB, so the default is
	*independent*, which lets some compute while others write. Try *collective*
	where many writers to one file contend for locks.

# REDUCTIONS

*array reduce* takes the options of *muster-array-reduce*(1), and gives the same bits.
For example, *--mean* _AXES_ averages over those axes, and *--by* *month* does so for each
month apart.

The processes share out the chunks of the output, as in a merge, and each reads only
the cells that its own chunks need. So an output of few chunks, such as one mean of
everything, keeps few processes busy. In netCDF, HDF5 and Zarr, small steps share a
chunk; *--chunks step=*_N_ shares out such a series. A table is computed by process
0 alone: to share that work, write a .mar file and *cat* it. *--remove-inputs* is
refused.

# STAGING

A program that writes through *Staging* of *muster-mpi*(3) hands each step to the
_stagers_, the processes that run *array stage*, and goes on computing. Each part of
an array goes, uncompressed, to the stager that owns its region. When all writers
have ended the step, the stagers compress it and write it to one native file, in
place. The file can be followed while it grows, and keeps its whole steps for
*muster recover* if the job is killed. On NFS, one stager writes for all.

*--mode pass*|*sort*|*aggregate*
	How the writers' chunks are stored: in the order of the writers, sorted by offset,
	or joined into larger boxes, which is the default.

*--queue-size* _SIZE_, *--queue-steps* _N_
	What each writer may have on its way: by default 256M and 2 steps. Beyond that
	it waits, and nothing is dropped. A stager holds its share of two steps, and of
	one compressed. What its *--memory* cannot spare for them waits in *--tmpdir*.

*--timeout* _TIME_
	How long the stagers wait for a step, and a writer for the stagers, before that
	is an error. By default there is no limit: the job may compute for as long as it
	likes, and the stagers sleep meanwhile.

*-v*, *--exclude*, *--partial*, *--fill*, *--salvage*, *--level*, *--tolerance*,
*--keepbits* and *--write*
are as for *array merge --follow*. So is *-f*: an earlier _OUT_ stays until the
first step is ready, and one that is still being written is refused.

A step is synced before it is marked as whole, so a crash or a reader on another
machine never meets a part of one.

The writer starts no thread. So a step travels while it computes only if MPI can
move it alone, as with shared memory and RDMA; and even then a step of hundreds of
tiles may stop partway. The rest goes when the writer next calls MPI or muster.

## When the stagers fail

A bad option, a full disk, conflicting data or the timeout stops the stagers and
not the job. Each writer gets an error, at the latest when it closes, and can go
on with a file of its own as share/examples/heat.cpp does. The message names the
last step in _OUT_, which *--salvage* and *muster recover* read. Steps that were
on their way, up to *--queue-steps* and two more, are in no file.

The stagers exit with 2, and so does *mpirun*, but only after every writer has
reached MPI_Finalize and those on the same machine have exited. If ranks on other
machines work on after MPI_Finalize, tell the launcher not to kill them then:
*--mca orte_abort_on_non_zero_status 0* for Open MPI 4.

A stager that is killed ends the job, as any process does. A stager that is stuck
keeps MPI_Finalize from returning; with *--timeout*, the job is aborted once all
writers have waited there for so long.

# CHOOSING A PLAN

share/doc/performance.md has each process's CPU time and bytes sent, for 20
million events on 16 processes. What follows is reckoned from those; muster has
not been run on a large machine.

In the *tree*, every event passes through process 0, which handles about 24
million a second on one core, and takes in 4.6 bytes for each. More processes
take reading and decoding off it, but do not raise that limit. So 100,000 ranks
of a million events each take over an hour, however many processes there are.

With *slices*, every process does an equal share, at about 6 million events a
second on one core, and sends each event once. The same trace takes some 20
seconds on 1,000 processes, if the file system can read and write 200 GB in that
time. Each round ends with an all-to-all exchange, so beyond a few thousand
processes give each more threads rather than adding processes.

For *arrays*, the shares are equal too. For a .mar only index entries are sent.
netCDF and HDF5 gain until process 0 is busy with writing alone; beyond that, write
Zarr or .mar. In all cases each process holds a few KiB for every input and opens
each once: for 100,000 dumps, use few processes with many threads.

In both trace plans, process 0 surveys the definitions of all ranks, and every
process holds the result.

Use plain *muster* while one node is quick enough, *slices* on a shared file
system, and the *tree* for node-local output, pipes and foreign formats.

# EXAMPLES

Merge a folder of dumps on 64 processes.

```
mpirun -n 64 muster-mpi array merge dumps/ -o run.mar
```

Do the same into Zarr, keeping 12 bits of each float.

```
mpirun -n 64 muster-mpi array merge dumps/ --keepbits 12 -o run.zarr
```

Take monthly means straight from a model's tiles.

```
mpirun -n 64 muster-mpi array reduce ocean.nc.* --mean time --by month -o monthly.nc
```

Merge logs on a shared file system, with all processes writing; or merge logs that lie
on the nodes' own disks, with one process on each node.

```
mpirun -n 64 muster-mpi trace merge logs/ --plan slices -o run.mtr
srun --ntasks-per-node 1 muster-mpi trace merge --local $TMPDIR/logs -o run.mtr
```

share/examples/merge.sbatch merges the dumps and logs of a Slurm job once it has ended.

# SEE ALSO

*muster*(1), *muster-mpi*(3)
