"""A command's page explains the options that its examples use, so that they can be read without another page."""

import re
import shlex

import pytest

from conftest import ROOT
from manual import command_lines

PAGES = sorted(page.name for page in (ROOT / "man").glob("muster-*.1.scd"))


def options_in(line):
    """Only muster's own: not those of mpirun, of another program in a pipe, or of a program that is recorded."""
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    is_ours = False
    for word in words:
        if word in ("muster", "muster-mpi"):
            is_ours = True
        elif word in ("|", "||", "&", "&&", ";", ":", "--"):
            is_ours = False
        elif is_ours and (option := re.match(r"--[a-z][a-z-]*|-[a-zA-Z]", word)):
            yield option[0]


def test_only_musters_options_count():
    line = "mpirun -n 2 muster trace record -o logs --at=-1 -- ./app -x | head -3; muster check -q 'a -b' -"
    assert list(options_in(line)) == ["-o", "--at", "-q"]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_explains_the_options_of_its_examples(page):
    sections = dict(re.findall(r"^# ([^\n]+)\n(.*?)(?=^# |\Z)", (ROOT / "man" / page).read_text(), re.M | re.S))
    block = re.compile(r"^```\n(.*?)^```$", re.M | re.S)
    used = {option for commands in block.findall(sections.pop("EXAMPLES"))
            for line in command_lines(commands.replace("\\\\", "\\")) or [] for option in options_in(line)}
    del sections["SYNOPSIS"]
    text = block.sub("", "".join(sections.values()))
    assert [option for option in sorted(used) if not re.search(rf"\*{option}[* ]", text)] == []
