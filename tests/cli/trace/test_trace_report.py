"""trace report, in a browser."""

import json
import re

import pytest
from browser import chromium
from simulated_jobs import Job

HOSTILE = "</script><img src=x onerror=alert(1)>&amp;[[:data:]]"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as started:
        yield started


def show(sh, browser, inputs):
    sh(f"muster trace report {inputs} -o run.html")
    browser.open(sh.folder / "run.html")
    assert not browser.seen("Runtime.exceptionThrown") and not browser.seen("Log.entryAdded")
    assert [request["request"]["url"] for request in browser.seen("Network.requestWillBeSent")] == [
        (sh.folder / "run.html").as_uri()]


def point(browser, selector, across, down):
    box = browser.value(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def window(browser):
    return [int(time) for time in re.findall(r"start\+(\d+)ns", browser.text("#command"))]


def slow_ring(sh, ranks, steps, name):
    def program(me):
        for _ in range(steps):
            me.work("solve", 1000)
            if me.rank == 2:
                me.work(name, 10**6)
            yield from me.send((me.rank + 1) % ranks)
            yield from me.collective("MPI_Allreduce")
            yield from me.recv((me.rank - 1) % ranks)
    job = Job(ranks, program)
    job.write(sh.folder / "the job.jsonl")
    return job


def test_a_page_tells_draws_zooms_and_cuts(sh, browser):
    job = slow_ring(sh, 4, 1, HOSTILE)
    show(sh, browser, "'the job.jsonl'")
    findings = json.loads(sh("muster trace waits 'the job.jsonl' --json"))["findings"]
    assert browser.text("#findings").startswith("\n".join(findings).replace("`", ""))
    assert HOSTILE in browser.text("#findings") and HOSTILE in browser.text("#legend")
    assert browser.text("#causes tr:nth-child(2)").split("\t")[:2] == ["2", HOSTILE]
    assert browser.value("[document.images.length, document.scripts.length]") == [0, 2]

    x, y = point(browser, "#timeline", 0.5, 0.53)
    browser.mouse("mouseMoved", x, y)
    assert re.fullmatch(f"rank 2, .*\n{re.escape(HOSTILE)}\nfor .*", browser.text("#tip"))
    # The critical path runs along the middle of that row, in black.
    column = ("(() => { const canvas = document.getElementById('timeline'); "
              "return [...canvas.getContext('2d').getImageData(canvas.width / 2, 8, 1, 112).data]; })()")
    values = browser.value(column)
    pixels = [values[at:at + 4] for at in range(0, len(values), 4)]
    assert [y // 28 for y, pixel in enumerate(pixels) if pixel == [0, 0, 0, 255]] == [2, 2]
    assert pixels[5] == pixels[28 + 5] == pixels[84 + 5] != pixels[56 + 5]

    run = max(rank.time for rank in job.ranks)
    assert window(browser) == [0, run + 1]
    browser.mouse("mouseWheel", x, y, deltaX=0, deltaY=-200)
    first, last = window(browser)
    assert last - first == pytest.approx(run / 2, abs=3)
    browser.mouse("mousePressed", x, y, button="left", buttons=1, clickCount=1)
    browser.mouse("mouseMoved", x - 100, y, button="left", buttons=1)
    browser.mouse("mouseReleased", x - 100, y, button="left", clickCount=1)
    later, end = window(browser)
    assert later > first + run / 30 and end - later == pytest.approx(last - first, abs=2)
    sh(browser.text("#command").replace("part.pftrace", "part.mtr"))
    assert json.loads(sh("muster trace ls part.mtr --json"))["start_ns"] == later

    browser.mouse("mouseMoved", *point(browser, "#matrix", 0.4, 0.2))
    assert browser.text("#tip") == "from 0 to 1\n1 messages, 8 bytes"


def test_a_large_trace_is_binned_and_ends_in_a_command(sh, browser):
    slow_ring(sh, 200, 160, "remesh")
    show(sh, browser, "'the job.jsonl'")
    assert "A cell sums up" in browser.text("#scale")
    x, y = point(browser, "#timeline", 0.5, 0.015)
    for modifiers in [0] * 12 + [8] * 8:
        browser.mouse("mouseWheel", x, y, deltaX=0, deltaY=-200, modifiers=modifiers)
    assert "no finer scale" in browser.text("#scale") and re.search(" --rank 0-[34] ", browser.text("#command"))
    for down, text in [(0.13, "rank 0, .*\nabout 100% MPI_Allreduce"), (0.6, "rank 2, .*\nabout 100% remesh")]:
        tips = []
        for across in (0.2, 0.35, 0.5):
            browser.mouse("mouseMoved", *point(browser, "#timeline", across, down))
            tips.append(browser.text("#tip"))
        assert any(re.fullmatch(text, tip) for tip in tips), tips


def test_a_trace_without_messages_says_so(sh, browser):
    (sh.folder / "t.csv").write_text("time,rank,kind,name\n0,0,enter,a\n1,0,leave,a\n")
    show(sh, browser, "t.csv")
    assert "no messages" in browser.text("#findings") and "no messages" in browser.text("#matrix-text")
    assert browser.value("[...document.querySelectorAll('table')].map((table) => table.id)") == ["names", "ranks"]
    assert "sent" not in browser.text("#ranks")
    assert ".html" in sh.fails("muster trace report t.csv -o run.pdf")


def test_cells_with_many_names_are_not_drawn_as_idle(sh, browser):
    """Half of the time is in ten names."""
    (sh.folder / "t.csv").write_text("time,rank,kind,name\n" + "".join(
        f"{2 * step},0,enter,n{step % 10}\n{2 * step + 1},0,leave,n{step % 10}\n" for step in range(130_000)))
    show(sh, browser, "t.csv")
    values = browser.value("(() => { const canvas = document.getElementById('timeline'); return "
                           "[...canvas.getContext('2d').getImageData(canvas.width / 2, 10, 1, 56).data]; })()")
    painted = [at for at in range(0, len(values), 4) if values[at + 3] and values[at:at + 3] != [255] * 3]
    assert 0.35 < len(painted) / 56 < 0.6
