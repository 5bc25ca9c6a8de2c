"""find and shift on RLOG files, against what the original tools were meant to give."""

import pytest

from clog2_listing import nanoseconds, read_listing
from mpe_logs import decode_rlog, listed


def exact(text):
    return int(text.replace(".", ""))


def question_for(query):
    if query["query"] == "arrow":
        return "--messages --columns sent,received"
    rank = f"--rank {query['q_rank']}" if query["q_rank"] else ""
    depth = f"--depth {query['q_level']}" if query["q_level"] else ""
    return f"--states --columns start,end,rank,depth {rank} {depth}"


@pytest.mark.parametrize("case", ["skew6", "subset3"])
def test_find_gives_the_listed_answers(sh, data, case):
    queries = read_listing(data / "rlog" / case / "expected-find")
    script = "".join(f"muster trace find merged.rlog -q --no-header --before {query['t']} {question_for(query)}"
                     " || echo none $?\n" for query in queries)
    answers = sh("cd {} && bash", data / "rlog" / case, stdin=script).splitlines()
    assert len(queries) > 200
    for query, answer in zip(queries, answers, strict=True):
        if query["rank"] == "none":
            assert answer == "none 1", query
        else:
            first, second, *place = answer.split("\t")
            assert sorted([exact(first), exact(second)]) == [nanoseconds(float(query[end])) for end in ("start", "end")]
            assert place == [query[key] for key in ("rank", "level") if query[key]], query


def test_find_is_right_on_a_log_whose_levels_are_wrong(sh, corpus):
    states = [(rank, nanoseconds(start), nanoseconds(end)) for kind, *fields in
              listed(corpus / "public/rlog/expected/barrier.rlog") if kind == "event"
              for rank, _, _, start, end in [fields]]

    def found(question):
        rows = sh.rows(f"muster trace find {{}} --states {question}", corpus / "public/rlog/barrier.rlog", status=None)
        return [(int(row["rank"]), exact(row["start"]), exact(row["end"])) for row in rows]

    for _, start, end in states[::max(1, len(states) // 25)]:
        for time in (start, end):
            assert sorted(found(f"--at {time}ns")) == sorted(s for s in states if s[1] <= time < s[2])
            assert [s[1] for s in found(f"--before {time}ns -n 3")] == sorted(s[1] for s in states if s[1] < time)[-3:]


def test_shifting_gives_what_the_original_adjust_did(sh, data):
    folder = data / "rlog/skew6"
    sh("cp {} log.rlog && chmod u+w log.rlog", folder / "merged.rlog")
    sh("muster trace shift log.rlog --offsets {} --in-place", folder / "offsets.txt")

    def content(records):
        names = {record[1]: record[3] for record in records if record[0] == "state"}
        events = [(rank, level, names[id], start, end)
                  for _, rank, id, level, start, end in (record for record in records if record[0] == "event")]
        arrows = [record[1:] for record in records if record[0] == "arrow"]
        assert [arrow[-1] for arrow in arrows] == sorted(arrow[-1] for arrow in arrows)
        return sorted(events) + sorted(arrows)

    ours = content(decode_rlog((sh.folder / "log.rlog").read_bytes()))
    theirs = content(listed(folder / "expected-adjusted"))
    assert len(theirs) > 120
    for found, expected in zip(ours, theirs, strict=True):
        assert found[:-2] == expected[:-2] and found[-2:] == pytest.approx(expected[-2:], abs=1e-9, rel=0)
