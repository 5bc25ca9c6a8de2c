"""The rules of share/doc/architecture.md for the folders and their includes."""

import collections
import graphlib
import re

import pytest

from conftest import ROOT

PUBLIC = ROOT / "lib" / "include"
# Includes point only down this list. Those in one string do not include each other.
LAYERS = ["tools python", "bindings", "record", "mpi", "operations", "plot", "formats", "array trace", "container",
          "base"]
SOURCES = [path for top in ("lib", "tools") for path in (ROOT / top).rglob("*")
           if path.suffix in (".c", ".h", ".cpp", ".hpp")]


def includes(path):
    """Those of the project's own headers. A name that is not there stands as a private header."""
    for name in re.findall(r'^#\s*include\s*[<"](.+?)[>"]', path.read_text(), re.MULTILINE):
        found = [folder / name for folder in (PUBLIC, ROOT / "lib", ROOT / "tools", path.parent)
                 if (folder / name).is_file()]
        if found or name.startswith("muster"):
            yield (found or [ROOT / "lib" / name])[0].resolve()


def layer_of(path):
    parts = path.relative_to(PUBLIC if PUBLIC in path.parents else ROOT).parts
    if parts[0] == "tools" or parts[:2] == ("lib", "python"):
        return parts[parts[0] == "lib"], 0
    name = parts[-1] if len(parts) == 1 else parts[parts.index("muster") + 1]
    name = {"muster.h": "bindings", "muster_mpi.h": "bindings", "base.hpp": "base"}.get(name, name)
    return name, next(depth for depth, names in enumerate(LAYERS) if name in names.split())


def test_a_public_header_includes_only_public_ones():
    pairs = [(header, included) for header in SOURCES if PUBLIC in header.parents for included in includes(header)]
    assert len(pairs) > 15
    assert [pair for pair in pairs if PUBLIC not in pair[1].parents] == []


def test_the_python_package_uses_only_the_public_api():
    python = ROOT / "lib" / "python"
    included = {each for path in SOURCES if python in path.parents for each in includes(path)}
    assert included and [each for each in included if not {PUBLIC, python} & set(each.parents)] == []


def test_includes_point_down():
    # array::Reader takes the options of every format, and the manual gives its header this path.
    allowed = {(PUBLIC / "muster/array/reader.hpp", PUBLIC / "muster/formats/array_formats.hpp")}
    upward = {(path, included) for path in SOURCES for included in includes(path)
              if layer_of(included) != layer_of(path) and layer_of(included)[1] <= layer_of(path)[1]}
    assert upward == allowed


def test_no_folders_include_each_other_in_a_circle():
    needs = collections.defaultdict(set)
    for path in SOURCES:
        needs[path.parent] |= {included.parent for included in includes(path)
                               if PUBLIC not in included.parents} - {path.parent}
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) > 50


@pytest.mark.parametrize("top", ["lib", "tools", "tests", "share"])
def test_a_folder_can_be_taken_in_at_a_glance(top):
    counts = collections.Counter(path.parent for path in (ROOT / top).rglob("*")
                                 if path.is_file() and path.suffix != ".pyc")
    assert {folder: count for folder, count in counts.items() if count > 30} == {}
