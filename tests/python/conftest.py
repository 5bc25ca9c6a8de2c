"""These tests run inside the Python under test. tests/cli/product/test_python.py starts them."""

import importlib
import os
import pathlib
import subprocess

import pytest

DATA = pathlib.Path(__file__).resolve().parents[1] / "data"


@pytest.fixture
def sh(tmp_path, monkeypatch):
    """Runs a command line in the test's own folder, which is also the current one."""
    monkeypatch.chdir(tmp_path)
    return lambda line: subprocess.run(["bash", "-c", line], check=True, text=True, stdout=subprocess.PIPE).stdout


def peer(name):
    """A package that only conda-forge's Python has."""
    return importlib.import_module(name) if os.environ.get("MUSTER_HAS_PEERS") else pytest.importorskip(name)
