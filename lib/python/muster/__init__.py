"""The per-rank files of parallel jobs, in NumPy, xarray, pandas, Polars and DuckDB. See muster-python(3)."""

from ._bridge import Error, Loss, Note, version
from .arrays import Array, Arrays, open_arrays
from .traces import Rows, Trace, open_trace, stuck
from .writer import Writer

__all__ = ["Array", "Arrays", "Error", "Loss", "Note", "Rows", "Trace", "Writer", "open_arrays", "open_trace", "stuck",
           "version"]
