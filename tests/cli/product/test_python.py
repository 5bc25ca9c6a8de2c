"""Runs tests/python in two Pythons, and the package as it is installed."""

import os
import pathlib
import sys

import pytest
from conftest import BIN, CONDA, ROOT, go_without
from manual import code_blocks
from mpi_libraries import Mpi

pytestmark = pytest.mark.skipif(bool(os.environ.get("MUSTER_SANITIZE")), reason="Python lacks the sanitizer's runtime")


@pytest.fixture(name="sh")
def shell_with_package(sh):
    sh.env.update(PYTHONPATH=str(BIN.parent / "python"), PYTHONDONTWRITEBYTECODE="1", MUSTER_BUILD=str(BIN.parent))
    return sh


def python_of(maker):
    python = CONDA / "python/bin/python" if maker == "conda-forge" else pathlib.Path(sys.executable)
    if not python.exists():
        go_without("conda-forge's Python")
    return python


@pytest.mark.parametrize("part", ["arrays", "xarray", "traces"])
@pytest.mark.parametrize("maker", ["Debian", "conda-forge"])
def test_the_package(sh, maker, part):
    sh.env["MUSTER_HAS_PEERS"] = "1" if maker == "conda-forge" else ""
    result = sh.run("{} -m pytest -q --tb=short -p no:cacheprovider --basetemp=files {}", python_of(maker),
                    ROOT / f"tests/python/test_{part}.py", status=None)
    assert result.returncode == 0 and " passed" in result.stdout, result.stdout + result.stderr


@pytest.mark.parametrize("maker, install, folder", [
    ("Debian", "cmake --install $MUSTER_BUILD --prefix first; mv first moved", "moved/lib/python3/dist-packages"),
    ("Debian", "$PYTHON -m pip install --no-index --no-deps --target site $SOURCE", "site"),
    ("conda-forge", "$PYTHON -m pip install --no-index --no-deps --target site $SOURCE", "site")])
def test_an_installed_package_stands_alone(sh, data, maker, install, folder):
    sh.env.update(PYTHON=str(python_of(maker)), SOURCE=str(ROOT / "lib/python"), PYTHONPATH=str(sh.folder / folder))
    # Two installations at once would both write the build's list of them.
    sh(f"flock $MUSTER_BUILD/CMakeCache.txt bash -ec '{install}'")
    (sh.folder / "use.py").write_text(f"""import muster, numpy, xarray
tiles = xarray.open_dataset("{data}/fms/ocean.nc.*", engine="muster", decode_cf=False)
assert numpy.array_equal(tiles["temp"], numpy.load("{data}/fms/expected/temp.npy"))
assert len(muster.open_trace("{data}/clog2/comms6/ranks").ranks) == 6
print(muster.version(), *(line.split()[-1] for line in open("/proc/self/maps") if "libmuster" in line))
""")
    version, library, *_ = sh("$PYTHON use.py").split()
    assert version in sh("muster --version") and library.startswith(str(sh.folder))


def test_the_manuals_examples_run(sh, data):
    (*reading, writing) = [block for block in code_blocks("man/muster-python.3.scd") if block.startswith("import")]
    (sh.folder / "write.py").write_text(writing)
    mpi = Mpi("openmpi")
    sh(f"mkdir dumps; {mpi.run} -n 2 {mpi.python} write.py; muster check dumps")
    sh(f"mkdir output1 logs; cp {data}/fms/ocean.nc.* output1; make-halo mtr 4 1000 logs")
    for block in reading:
        (sh.folder / "read.py").write_text(block)
        sh("{} read.py", python_of("conda-forge"))
