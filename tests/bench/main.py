"""Makes the workloads, times muster beside each baseline, and prints a Markdown table."""

import argparse
import importlib
import pathlib
import tempfile

from harness import ROWS, Bench

HERE = pathlib.Path(__file__).resolve().parent


def describe(timing):
    if not timing:
        return ""
    return f"{timing.seconds * 1000:,.{1 if timing.seconds < 0.1 else 0}f} ms, {timing.peak_mb:.0f} MB"


def place_of(name):
    return "TAGUMS".index(name[0]), int(name[1:].rstrip("N"))


def main():
    for module in sorted(HERE.glob("*_rows.py"), reverse=True):
        importlib.import_module(module.stem)
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"some of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command (default 5)")
    parser.add_argument("--folder", default="/dev/shm", help="where the files go (default /dev/shm)")
    parser.add_argument("--build", type=pathlib.Path, default=HERE.parents[1] / "build")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name.upper() not in ROWS]:
        parser.error(f"there is no row {unknown[0]}")

    print("| row | job | muster | baseline | result | target | met |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="muster-bench-", dir=options.folder) as folder:
        bench = Bench(folder, options.build.resolve(), options.runs)
        for name in map(str.upper, options.rows or sorted(ROWS, key=place_of)):
            job, measure = ROWS[name]
            result = measure(bench)
            baseline = ": ".join(filter(None, [result.baseline_name, describe(result.baseline)]))
            cells = [name, job, describe(result.ours), baseline, result.figure, result.target,
                     {True: "yes", False: "NO", None: ""}[result.met]]
            print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
