"""Replays the fuzz targets' seeds, and every input that once broke one."""

import importlib.util

import pytest

from conftest import ROOT, go_without, is_built

spec = importlib.util.spec_from_file_location("seeds", ROOT / "tests" / "fuzz" / "seeds.py")
seeds = importlib.util.module_from_spec(spec)
spec.loader.exec_module(seeds)


@pytest.mark.parametrize("target", seeds.TARGETS, ids=lambda target: target.__name__)
def test_no_kept_input_breaks_its_target(sh, data, target):
    if target is seeds.otf2 and not is_built("otf2.so"):
        go_without("libotf2")
    seeds.write_seeds(target, sh.folder / "seeds")
    paths = [*(sh.folder / "seeds").iterdir(), *(data / "fuzz").glob(f"{target.__name__}/*")]
    line = f"TMPDIR=. MUSTER_FUZZ_ALL=1 MUSTER_FUZZ_TARGET={target.__name__} fuzzer" + " {}" * len(paths)
    assert len(sh(line, *paths).splitlines()) == len(paths) > 4
