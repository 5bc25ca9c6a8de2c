"""OTF2 to OTF2 keeps what otf2-print lists."""

import collections
import json
import re

import pytest
from otf2_listing import Archive, records

# What every archive of muster's defines, whether or not an event needs it.
OWN = re.compile(r'Name: "(muster:\w+|event|request|received)",')


def rich(sh, folder="in", ranks=2, line=10):
    sh(f"rich-otf2 {folder} {ranks} {line}")
    return Archive(sh, f"{folder}/traces.otf2")


def written(sh, line, notes=""):
    """Runs a command that makes out.otf2."""
    found = sh.run(f"muster trace {line} -f -o out.otf2").stderr
    assert notes in found and (notes or not found)
    assert sh.run("otf2-print -Werror --silent out.otf2").stderr == ""
    return Archive(sh, "out.otf2")


def definitions(archive):
    return collections.Counter({line: count for line, count in archive.definitions.items() if not OWN.search(line[1])})


def check_copies(sh, anchor, notes=""):
    original = Archive(sh, anchor)
    assert original.locations and len(original.definitions) > 20
    sh("muster trace merge {} -o all.mtr", anchor)
    for source, said in ((anchor, notes), ("all.mtr", "")):
        copy = written(sh, f"merge {source} --verify", said)
        assert definitions(copy) == original.definitions
        assert copy.locations == original.locations
        assert copy.anchor == original.anchor


def test_every_kind_of_record_and_definition(sh):
    sh("rich-otf2 in 3 10")
    check_copies(sh, "in/traces.otf2")
    clocks = [re.search("CLOCK_PROP.*", sh(f"otf2-print -G {anchor}"))[0] for anchor in ("in/traces.otf2", "out.otf2")]
    assert clocks[0] == clocks[1]


def test_the_archive_of_eztrace(sh, data):
    check_copies(sh, data / "otf2/eztrace-halo8/eztrace_log.otf2")


@pytest.mark.parametrize("case", ["made/otf2/eztrace-halo8", "public/otf2/scorep-ping-pong",
                                  "public/otf2/scorep-ping-pong-papi", "public/otf2/scorep-gpu-metrics"])
def test_the_corpus(sh, corpus, case):
    check_copies(sh, next((corpus / case).glob("*.otf2")), "times are rounded" if "scorep" in case else "")


def test_a_copy_of_a_copy(sh):
    original = rich(sh)
    sh("muster trace merge in -o copy.otf2")
    copy = written(sh, "merge copy.otf2")
    assert (definitions(copy), copy.locations) == (original.definitions, original.locations)


def test_pieces_that_are_merged_again(sh):
    original = rich(sh)
    sh("for rank in 0 1; do muster trace extract in --rank $rank -o $rank.mtr; done")
    copy = written(sh, "merge 0.mtr 1.mtr")
    assert (definitions(copy), copy.locations) == (original.definitions, original.locations)


@pytest.mark.parametrize("source", ["in", "all.mtr"])
def test_a_cut_has_the_records_of_its_window_within_the_regions_that_were_open(sh, source):
    original = rich(sh)
    sh("muster trace merge in -o all.mtr")
    cut = written(sh, f"extract {source} --rank 0 --since 45ns --until 62ns")
    assert definitions(cut) == original.definitions
    [(name, value)] = cut.anchor - original.anchor
    assert "OTF2::MPI_COMMUNICATION_COMPLETE" in name and value == "false"
    expected = []
    for location, events in original.locations:
        if '"rank 0"' in location or events[0][0] < 100:
            before, after = ([event for event in events if event[0] < end and "ENTER" in event[1]] for end in (45, 62))
            kept = [(0, *event[1:]) for event in before] + [(at - 45, *rest) for at, *rest in events if 45 <= at < 62]
            # None is left within the window.
            kept += [(17, name.replace("ENTER", "LEAVE"), re.sub(r"(, Unwind| ADDITIONAL).*", "", rest))
                     for _, name, rest in reversed(after)]
            expected += [(location, kept)] if kept else []
    assert len(expected) == 3 and cut.locations == expected
    sh(f"muster trace extract {source} --rank 0 --since 45ns --until 62ns -o cut.mtr")
    sh("muster trace diff cut.mtr out.otf2")


def test_a_choice_of_a_class_s_members_keeps_their_values(sh):
    rich(sh)
    written(sh, "extract in --name memory --rank 0")
    [(name, _, _, rest)] = records(sh, "out.otf2")
    assert name == "METRIC" and re.search(r'1 Value: \("memory" <\d+>; DOUBLE; 7168\)', rest)
    sh("muster trace extract in --name memory --rank 0 -o cut.mtr && muster trace diff cut.mtr out.otf2")


@pytest.mark.parametrize("through", ["", ".mtr"])
def test_archives_that_are_merged_keep_their_own_definitions(sh, through):
    def without_mpi(archive):
        # A peer stays as it is when its process gets another rank.
        return collections.Counter(event for event in archive.events().elements()
                                   if not re.match("MPI_|NON_BL", event[2]) and "muster:" not in event[3])

    first, second = rich(sh, "a", 1, 10), rich(sh, "b", 1, 20)
    sh("for name in a b; do muster trace merge $name -o $name.mtr; done")
    a, b = (f"{name}{through or '/traces.otf2'}" for name in "ab")
    both = written(sh, f"merge {a} {b} --as-rank {b}=1 --verify")
    assert without_mpi(both) == without_mpi(first) + without_mpi(second)
    nodes = [line for kind, line in both.definitions.elements() if kind == "SYSTEM_TREE_NODE"]
    assert sorted(re.match('Name: "(.*?)"', line)[1] for line in nodes) == ["cluster", "n10", "n20", "r1"]


def test_a_rank_that_moves_keeps_the_definitions_that_need_no_other_rank(sh):
    original = rich(sh)
    sh("muster trace extract in --rank 1 -o one.mtr")
    line = "merge one.mtr --as-rank one.mtr=0 --verify"
    moved = written(sh, line, "ranks that went or moved")
    assert "read back" not in sh.run(f"muster trace {line} -o again.otf2").stderr
    entered = [[rest for location, _, name, rest in archive.events() if name == "ENTER" and '"rank 1"' in location]
               for archive in (original, moved)]
    assert entered[0] == entered[1] and len(entered[0]) == 6
    assert "RMA_WIN" not in {kind for kind, _ in moved.definitions}


def test_archives_that_share_a_location_lend_it_only_what_they_agree_on(sh):
    sh("rich-otf2 a 1 10 && rich-otf2 b 1 10 && sed -i s/b\\\\.c/c.c/ b/traces.def")
    sh("muster trace shift b --by 1ms -o b.mtr")
    both = written(sh, "merge a b.mtr --verify", "the inputs disagree")
    entered = collections.Counter(re.search(r'Name: "(.*?)".*?File: ([^,]*)', rest).groups()
                                  for _, _, name, rest in both.events().elements() if name == "ENTER")
    assert entered[("main", '"a.c"')] == 2
    assert not {("helper", '"b.c"'), ("helper", '"c.c"')} & set(entered)


def test_ranks_from_other_formats_join_an_archive(sh):
    original = rich(sh)
    (sh.folder / "more.csv").write_text("time,rank,kind,name,peer,tag\n"
                                        "20ns,2,enter,main,,\n30ns,2,send,,0,1\n")
    both = written(sh, "merge in more.csv --verify")
    assert not original.events() - both.events()
    [(_, changed)] = original.definitions - both.definitions
    assert 'COMM_LOCATIONS, Paradigm: "MPI"' in changed
    (_, _, _, entered), (_, _, sent, _) = sorted(event for event in both.events() if "MPI Rank 2" in event[0])
    assert "a.c" not in entered and sent == "MPI_SEND"


def test_mpi_calls_get_the_roles_that_score_p_gives_them(sh, corpus):
    def roles(anchor):
        return set(re.findall(r'Name: "(MPI_\w+)".*Role: (\w+), Paradigm: "MPI" .*File: "MPI"',
                              sh("otf2-print -G {}", anchor)))

    expected = roles(corpus / "public/otf2/scorep-ping-pong/traces.otf2")
    sh("muster trace merge - -o out.otf2",
       stdin="time,rank,kind,name\n" + "".join(f"1,0,enter,{name}\n" for name, _ in expected))
    assert len(expected) > 200 and roles("out.otf2") == expected


def test_what_is_carried_lets_an_archive_go_and_all_else_keeps_it(sh):
    original = rich(sh)
    sh("cp -r in marked && touch marked/traces.marker && mkdir odd && cd odd && odd-otf2")
    for folder, ending, cause in [("marked", "mtr", "markers"), ("odd", "mtr", "held at"),
                                  ("in", "tsv", "attributes of the trace")]:
        assert cause in sh.run(f"muster trace merge {folder}/traces.otf2 -o {folder}-kept.{ending} --remove-inputs",
                               status=1).stderr
        assert (sh.folder / folder / "traces.def").exists()
    sh("muster trace merge in -o all.mtr --remove-inputs")
    assert not (sh.folder / "in/traces.def").exists()
    copy = written(sh, "merge all.mtr --remove-inputs")
    assert (definitions(copy), copy.locations) == (original.definitions, original.locations)
    sh("muster trace merge out.otf2 -o last.mtr --remove-inputs")


def test_inputs_whose_attributes_are_too_large_together_are_refused(sh):
    for rank in range(20):
        (sh.folder / f"{rank}.json").write_text(json.dumps({
            "traceEvents": [dict(ph="i", pid=1, tid=1, ts=1, name="x")], "distributedInfo": dict(rank=rank),
            f"text{rank}": "x" * 900_000}))
    assert "past the limit of 16777216" in sh.fails("muster trace merge *.json -o out.mtr")


def test_carried_definitions_that_were_changed_are_refused(sh):
    sh("rich-otf2 in 1 10 && muster trace merge in -o all.json")
    path = sh.folder / "all.json"
    path.write_text(re.sub(r"otf2:[0-9a-f]{16}", "otf2:" + "0" * 16, path.read_text()))
    assert "definitions of an OTF2 archive is damaged" in sh.fails("muster trace merge all.json -o out.otf2")
