"""Does each guide's job, and compares what a terminal shows with what the guide says.

With MUSTER_REWRITE_GUIDES=1, the guides get the new output and pictures instead."""

import contextlib
import fcntl
import os
import pty
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import termios

import pytest

from conftest import BIN, ROOT, records_plain_programs

GUIDES = ROOT / "share/doc/guides"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
IS_SANITIZED = "MUSTER_SANITIZE" in os.environ


def on_a_terminal(sh, line):
    """Its notes, and then its output. The notes go to a file, so that no progress bar is drawn."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 120, 0, 0))
    with tempfile.TemporaryFile() as notes, open(ours, "rb", buffering=0) as screen:
        with subprocess.Popen(["bash", "-c", line], cwd=sh.folder, env=sh.env, stdin=subprocess.DEVNULL, stdout=theirs,
                              stderr=notes) as process:
            os.close(theirs)
            shown = b""
            with contextlib.suppress(OSError):  # That is how a terminal ends.
                while more := screen.read(4096):
                    shown += more
        notes.seek(0)
        text = (notes.read() + shown).decode()
    assert process.returncode == 0, f"{line}\n{text}"
    # What a launcher says differs from one MPI to the next.
    return "" if "mpirun" in line else "".join(row.expandtabs().rstrip() + "\n" for row in text.splitlines())


def follow(sh, name):
    """The guide as it is, and with the output of this run."""
    shutil.copytree(ROOT / "share/examples", sh.folder, dirs_exist_ok=True)
    sh.env.update(PKG_CONFIG_PATH=str(BIN.parent / "lib/pkgconfig"), PYTHONPATH=str(BIN.parent / "python"),
                  PYTHONDONTWRITEBYTECODE="1")

    def redo(block):
        language, body = block.groups()
        if language == "console":
            lines = re.findall(r"^\$ (.*)", body, re.MULTILINE)
            body = "".join(f"$ {line}\n{on_a_terminal(sh, line)}" for line in lines)
        elif language == "python" and "torch" not in body and not IS_SANITIZED:
            assert sh("{} -", sys.executable, stdin=body)
        elif language == "c":
            assert all(line.strip() in (sh.folder / "ripple.c").read_text() for line in body.splitlines())
        return f"```{language}\n{body}```"

    guide = GUIDES / f"{name}.md"
    fresh = BLOCK.sub(redo, guide.read_text())
    picture = sh.folder / f"{name}.png"
    assert picture.read_bytes().startswith(b"\x89PNG")
    if os.environ.get("MUSTER_REWRITE_GUIDES"):
        guide.write_text(fresh)
        shutil.copy(picture, GUIDES)
    return guide.read_text(), fresh


@pytest.mark.parametrize("name", ["model-run", "pytorch-ranks"])
def test_a_guide_shows_the_real_output(sh, name):
    shown, fresh = follow(sh, name)
    assert shown == fresh


@pytest.mark.skipif(IS_SANITIZED, reason="other programs cannot link this build")
def test_the_guide_to_writing_dumps(sh):
    # Where a file is cut depends on the release of zstd, and on the length of the run's name.
    shown, fresh = (re.sub(r"^muster array merge: .*", lambda note: re.sub(r"\d+", "N", note[0]), text, flags=re.M)
                    for text in follow(sh, "own-dumps"))
    assert shown == fresh


@records_plain_programs
def test_the_guide_to_a_slow_job_finds_the_planted_faults(sh):
    source = (ROOT / "share/examples/mesh.c").read_text()
    total, exchange = (source[:source.index(call)].count("\n") + 1 for call in ("MPI_Allreduce", "MPI_Sendrecv"))
    for text in follow(sh, "slow-job"):
        assert f"of that goes back to work before MPI_Allreduce on rank 2 (mesh.c:{total}, in remesh)." in text
        assert (f"rank 0 waits in MPI_Allreduce (mesh.c:{total}) for rank 1; rank 1 waits in MPI_Sendrecv_replace "
                f"(mesh.c:{exchange}) with tag 0 for rank 0.") in " ".join(text.split())


def test_every_link_of_the_docs_leads_to_a_file():
    pages = [ROOT / "README.md", *(ROOT / "share/doc").rglob("*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())]
    assert len(links) > 50 and [link for link in links if not link.exists()] == []
