"""Finds the examples in the manual."""

import re

from conftest import ROOT


def code_blocks(page):
    """The fenced blocks of a man page's source, or of the README."""
    text = (ROOT / page).read_text()
    blocks = re.findall(r"^```\w*\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    return [block.replace("\\\\", "\\") for block in blocks] if page.endswith(".scd") else blocks


def command_lines(block):
    """None unless the block is shell commands."""
    lines = [line for line in block.replace("\\\n", "").splitlines() if line]
    return lines if re.match(r"(muster|mpirun|live-mean) ", lines[0]) else None
