"""Makes the words of a command line of paths and keywords."""

from __future__ import annotations

import glob
import os
from typing import Any, Iterable, Mapping, Union

import numpy as np

from ._bridge import Error

Path = Union[str, "os.PathLike[str]"]
Paths = Union[Path, Iterable[Path]]

SYNONYMS = {"format": "from", "from_": "from", "variables": "variable"}
# A list stands for these options given several times. For the others it is one value with commas.
REPEATED = {"variable", "exclude", "fill", "name", "category", "thread", "as-rank"}
FLAGS = {"salvage", "lossy", "concat", "partial", "unpack"}


def inputs_of(paths: Paths) -> list[str]:
    """As a shell expands them. They are absolute, since a worker may open them again in another folder."""
    found = []
    for path in map(os.fsdecode, [paths] if isinstance(paths, (str, bytes, os.PathLike)) else paths):
        mark = "@" if path.startswith("@") else ""
        path = os.path.expanduser(path[len(mark):])
        matches = [] if os.path.lexists(path) else sorted(glob.glob(path))
        found += [mark + os.path.abspath(match) for match in matches or [path]]
    return found


def text_of(name: str, value: Any) -> str:
    if name in ("manifest", "tmpdir"):
        return str(os.path.abspath(value))
    if name == "dtype" and not isinstance(value, str):
        return str(np.dtype(value).str)
    if name in ("since", "until", "min-duration") and isinstance(value, (int, np.integer)):
        return f"{value}ns"
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def options_of(keywords: Mapping[str, Any]) -> list[str]:
    """Names and values in turn. None leaves an option out, and so does False a flag."""
    words = []
    for keyword, value in keywords.items():
        name = SYNONYMS.get(keyword, keyword).replace("_", "-")
        if value is None or name in FLAGS:
            words += [name, ""] if value else []
            continue
        if isinstance(value, Mapping):
            items = [f"{os.path.abspath(key) if name == 'as-rank' else key}={each}" for key, each in value.items()]
        else:
            is_list = isinstance(value, Iterable) and not isinstance(value, (str, type))
            items = [text_of(name, each) for each in (value if is_list else [value])]
        if not items:
            raise Error(f"{keyword}: is empty")
        for item in items if name in REPEATED else [",".join(items)]:
            words += [name, item]
    return words
