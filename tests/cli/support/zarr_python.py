"""Runs tests/programs/interop/zarr_peer.py, under the Python that has zarr 3."""

import os
import pathlib

import pytest
from conftest import ROOT

PYTHON = pathlib.Path(os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache")) / "muster/zarr/bin/python"


def peer(sh, arguments):
    if not PYTHON.exists():
        pytest.skip("zarr-python 3 is not set up")
    return sh(f"{{}} -B {{}} {arguments}", PYTHON, ROOT / "tests/programs/interop/zarr_peer.py")
