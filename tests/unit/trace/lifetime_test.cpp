#include <support/folder.hpp>
#include <support/test.hpp>

#include <muster/formats/trace_formats.hpp>
#include <muster/trace/clocks/shift.hpp>
#include <muster/trace/query/cursor.hpp>

namespace muster::test {
namespace {

// ASan sees what this is about.
TEST_CASE("streams and cursors outlive the trace and the context that made them", "[trace]") {
    const Folder folder;
    write_file(folder / "in.csv", "time,rank,kind,name\n1,0,instant,a\n2,1,instant,b\n3,0,instant,c\n");
    const auto open = [&](const std::string& name) {
        return formats::open_trace(Context{.tmpdir = folder.path()}, list_inputs({}, std::vector{folder / name}));
    };
    const std::string name = GENERATE("out.mtr", "out.json", "out.clog2", "out.tsv");
    formats::write_trace(open("in.csv"), {.path = folder / name});

    const auto times_in = [](const trace::StreamPointer& stream) {
        std::vector<trace::Time> seconds;
        for_each_slice({}, *stream, [&](const trace::Slice& slice) {
            for (const trace::Position at : time_order(slice)) {
                seconds.push_back(slice.events[at.event].time / 1'000'000'000);
            }
        });
        return seconds;
    };
    const trace::StreamPointer all = open(name).read();
    const trace::StreamPointer later = trace::extract(open(name), {.window = {.first = 2'000'000'000}});
    const trace::StreamPointer own = trace::select_events(open(name), {.window = {.ranks = trace::RankSet::only(0)}});
    const trace::Trace moved =
        trace::shifted(open(name), {{0, {.constant = 5'000'000'000}}, {1, {.constant = 5'000'000'000}}});
    trace::Cursor cursor(open(name));
    CHECK(times_in(all) == std::vector<trace::Time>{1, 2, 3});
    CHECK(times_in(later) == std::vector<trace::Time>{2, 3});
    CHECK(times_in(own) == std::vector<trace::Time>{1, 3});
    CHECK(times_in(moved.read()) == std::vector<trace::Time>{6, 7, 8});
    cursor.seek(3'000'000'000);
    CHECK(cursor.previous()->location.rank == 1);
}

}  // namespace
}  // namespace muster::test
