muster-python(3)

# NAME

muster-python - array dumps and event logs in NumPy, xarray, pandas, Polars and DuckDB

# INSTALLING

The package needs Python 3.9 or later, and NumPy. One build serves all Pythons of the machine,
also conda's. Any of these makes *import muster* work:

- *pip install ./lib/python*, in muster's sources. It builds muster if need be, and
  packs the library with the package.
- *. build/env*, after a build. It sets PATH, PYTHONPATH and MANPATH in that shell.
- PYTHONPATH=_PREFIX_/lib/python3/dist-packages, after *cmake --install*. Under /usr,
  Debian's Python needs no PYTHONPATH. The CMake option MUSTER_PYTHON_DIR names another folder.

# INPUTS AND OPTIONS

An input is a path, a glob, or a list of those, as a command takes them. Keywords are
the commands' options, with underscores: *grid=(2, 4)*, *step_from="step%s.\*"*,
*fill={"T": 0}*, *partial=True*, *memory="512M"*. *--from* is *format*.

Errors are *muster.Error*, with the command's *message* and *hint*, and a *fault* such as
"usage" or "damaged". Notes are warnings of the class *muster.Note*; what *salvage=True*
gives up is a *muster.Loss*. Every call releases the GIL, so other threads run meanwhile.

# XARRAY

```
import xarray

ocean = xarray.open_dataset("output*/ocean.nc.*", engine="muster")
print(ocean["temp"].isel(yh=3, xh=5).values)
lazy = xarray.open_dataset("output*/ocean.nc.*", engine="muster", chunks={})
```

The result is what xarray makes of the file that *muster array merge -o* _OUT_.nc would
write, and only what is indexed is read. Every input of the array commands works.
xarray decodes times, packing and fill values as usual. *group* opens a group, such as
"fields" for "fields/T".

With dask, *chunks={}* follows the inputs' pieces. A chunk has as many steps as make
16 MiB, and pieces of over 128 MiB are cut. A dataset can be pickled; each worker then
opens the files once.

# NUMPY

```
import muster

T = muster.open_arrays(["dumps/"], fill=0)["T"]
print(T.dims, T.shape, T[-1, 0:64, ::2].mean())
```

*open_arrays* gives a mapping of variables, with the file's *attrs* and those of its
*groups*. It takes the options of *muster-arrays*(7), and *variable*, *exclude*, *step*
and *time*. Values are as they are stored, unless *unpack=True*.

A variable has *shape*, *dtype*, *dims*, *attrs*, *chunks* and *steps*, which lists the
numbers of the steps along its first axis. Indexing follows NumPy's rules, and reads the
values from the files. Local variables and changing
shapes are as in *muster-array-formats*(7).

# TRACES

```
import duckdb, muster

trace = muster.open_trace("logs/")
states = trace.states(name="MPI_*", rank="0-3")
print(states.to_pandas().head())
print(duckdb.sql("select name, sum(duration) from states group by 1"))
print(trace.waits()["findings"][0])
```

*states*, *events* and *messages* give the rows of *muster trace cat*, and take its
filter and *columns*, *depth* and *min_duration*; see *muster-traces*(7). Times are
int64 nanoseconds. In a keyword that takes a time, an integer is nanoseconds, a
float is seconds, and a string is as on the command line, such as "start+1s". Names
are dictionary-coded, and *attrs* is JSON text; leaving that column out saves time.
A flow's id is in *seq*. A counter's *value* is a float64, so an integer that this would
round is an error: ask for the column *value_text* in its place.

Rows are read in batches each time they are asked for, through Arrow's C stream
interface: by DuckDB, *polars.DataFrame(rows)*, *pyarrow.table(rows)* and others.
*to_pandas* needs no Arrow library.

*stats(by=...)* and *waits(by=...)* take a filter too, and return the commands' JSON
documents as dictionaries. So does *muster.stuck(inputs)*, which also reads the logs of a
job that runs or has died. A trace has *ranks*, *start*, *end*, *event_count* and *attrs*.

# WRITING DUMPS

```
import muster, numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
with muster.Writer("dumps/dump.{rank}.mar", comm=world) as dump:
    dump.define("T", "f8", (64 * world.size, 32), dims=("y", "x"), attrs={"units": "K"})
    for step in range(3):
        with dump.step(step):
            dump.put("T", numpy.full((64, 32), 280.0 + step), offset=(64 * world.rank, 0))
```

*Writer* takes *comm*, or *rank* and *writers*; and *attrs*, *level*, *threads* and
*overwrite*. *define* takes *fill*, *constant*, *local*, *tolerance* and *keepbits*, and *put*
takes *ghost*, all as in *muster-array*(3). An array whose values the variable's type would
change is an error. An exception leaves the file as a crash would, with the steps that
have ended.

# SEE ALSO

*muster*(1), *muster-arrays*(7), *muster-traces*(7), *muster-array*(3), *muster-trace*(3)
