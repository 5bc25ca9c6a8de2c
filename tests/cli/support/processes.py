"""Finds the helper processes of a running muster."""

import pathlib
import time


def wait_until(condition):
    for _ in range(3000):
        if result := condition():
            return result
        time.sleep(0.01)
    raise TimeoutError


def child_of(process):
    """Waits until it has one."""
    return int(wait_until(pathlib.Path(f"/proc/{process}/task/{process}/children").read_text))


def reader_of(muster):
    """Its child is the launcher, which forks the readers."""
    return child_of(child_of(muster.pid))
