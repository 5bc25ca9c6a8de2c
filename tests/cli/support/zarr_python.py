"""Runs tests/programs/interop/zarr_peer.py, under the Python that has zarr 3."""

import pytest
from conftest import CONDA, ROOT

PYTHON = CONDA / "zarr/bin/python"


def peer(sh, arguments):
    if not PYTHON.exists():
        pytest.skip("zarr-python 3 is not set up")
    return sh(f"{{}} -B {{}} {arguments}", PYTHON, ROOT / "tests/programs/interop/zarr_peer.py")
