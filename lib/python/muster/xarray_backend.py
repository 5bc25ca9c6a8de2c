"""xarray.open_dataset(..., engine="muster")."""

# Parts of xarray's interface for back ends have no types.
# mypy: allow-untyped-calls

from __future__ import annotations

import os
import warnings
from typing import Any, Iterable

import numpy as np
import xarray
from numpy.typing import NDArray
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.backends.common import AbstractDataStore
from xarray.backends.store import StoreBackendEntrypoint
from xarray.core import indexing

from ._bridge import Error, Note
from ._indexing import read_outer, split
from .arrays import Array, Arrays, open_arrays

DECODING = "mask_and_scale", "decode_times", "concat_characters", "decode_coords", "use_cftime", "decode_timedelta"


class LazyArray(BackendArray):
    def __init__(self, array: Array) -> None:
        self.array, self.shape, self.dtype = array, array.shape, array.dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self.read)

    def read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        parts = [split(index, length, axis) for axis, (index, length) in enumerate(zip(key, self.shape))]
        cells = read_outer(self.array.read, [wanted for wanted, _ in parts])
        for axis in reversed(range(len(parts))):
            cells = cells[(slice(None),) * axis + (parts[axis][1], ...)]
        return cells


def variable_of(array: Array) -> xarray.Variable:
    attrs = dict(array.attrs)
    if "_FillValue" in attrs and array.dtype.kind in "iuf":
        attrs["_FillValue"] = np.asarray(attrs["_FillValue"]).astype(array.dtype)[()]
    encoding = {"dtype": str if array.dtype == object else array.dtype, "original_shape": array.shape,
                "preferred_chunks": dict(zip(array.dims, array.chunks))}
    return xarray.Variable(array.dims, indexing.LazilyIndexedArray(LazyArray(array)), attrs, encoding)


class Store(AbstractDataStore):
    def __init__(self, arrays: Arrays, group: str) -> None:
        if group not in arrays.groups:
            raise Error(f"there is no group '{group}'", hint="the groups are " + ", ".join(map(repr, arrays.groups)))
        self.arrays, self.group = arrays, group

    def members(self) -> dict[str, Array]:
        prefix = self.group + "/" if self.group else ""
        return {path[len(prefix):]: array for path, array in self.arrays.items()
                if path.startswith(prefix) and "/" not in path[len(prefix):]}

    def get_variables(self) -> dict[str, xarray.Variable]:
        return {name: variable_of(array) for name, array in self.members().items()}

    def get_attrs(self) -> dict[str, Any]:
        return dict(self.arrays.groups[self.group])

    def get_encoding(self) -> dict[str, Any]:
        return {"unlimited_dims": {array.dims[0] for array in self.members().values() if array.is_unlimited}}

    def close(self) -> None:
        self.arrays.close()


class Backend(BackendEntrypoint):
    description = "Open the per-rank array dumps of a parallel job as if they were merged"
    open_dataset_parameters = ("filename_or_obj", "drop_variables", "group", *DECODING)

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        return isinstance(filename_or_obj, (str, os.PathLike)) and os.fspath(filename_or_obj).endswith(".mar")

    def open_dataset(self, filename_or_obj: Any, drop_variables: str | Iterable[str] | None = None,
                     **keywords: Any) -> Any:
        group = keywords.pop("group", None)
        decoding = {name: keywords.pop(name) for name in DECODING if name in keywords}
        arrays = open_arrays(filename_or_obj, **keywords)
        store = Store(arrays, (group or "").strip("/"))
        if others := sorted({path.rpartition("/")[0] for path in arrays} - {""}) if group is None else []:
            warnings.warn(f"the variables of groups are left out; group= opens one of {others}", Note, stacklevel=3)
        return StoreBackendEntrypoint().open_dataset(store, drop_variables=drop_variables, **decoding)
