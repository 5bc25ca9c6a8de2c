#include <support/property.hpp>
#include <support/test.hpp>
#include <trace/model.hpp>

#include <muster/trace/merge/merge.hpp>
#include <muster/trace/merge/slice_merger.hpp>
#include <muster/trace/merge/sorter.hpp>
#include <muster/trace/native/sink.hpp>

#include <algorithm>
#include <random>

namespace muster::test {
namespace {

using trace::Kind;

bool summary_fits(const trace::Trace& trace, const Model& ordered) {
    std::array<std::uint64_t, trace::kind_names.size()> kinds{};
    for (const ModelEvent& event : ordered) {
        ++kinds[static_cast<std::size_t>(event.kind)];
    }
    const trace::Extent total = trace.summary()->total();
    return trace.summary()->kinds == kinds && total.events == ordered.size() &&
           (ordered.empty() || (total.first == ordered.front().time && total.last == ordered.back().time));
}

TEST_CASE("merging is a stable sort, however the result is read", "[trace][property]") {
    check_property(120, [] {
        const ModelShape shape = any_shape();
        const Model model = make_model(shape, pick::seed());
        const Model expected = sorted(model);
        const Folder folder;
        std::vector<std::string> paths =
            write_logs(folder, model, shape.ranks, pick::one_of<std::size_t>({1, 7, 4096}));
        std::shuffle(paths.begin(), paths.end(), std::mt19937_64(pick::seed()));

        const Context context = any_context();
        const trace::Trace logs = open_paths(context, paths);
        expect(events_of(logs) == expected, "the logs read as merged");
        expect(summary_fits(logs, expected), "their summary is exact");

        const std::string merged = save(logs, folder / "merged.mtr");
        const trace::Trace scanned = open_paths(context, {merged});
        expect(events_of(scanned) == expected, "the merged file reads front to back");
        expect(summary_fits(scanned, expected), "its summary is exact");
        expect(std::ssize(ranks_of(scanned.definitions())) == shape.ranks, "ranks without events are kept");
        expect(
            events_of(context, *scanned.read({.first = trace::earliest_time + 1}), scanned.definitions()) == expected,
            "it reads through its index");

        const std::vector<Input> piped{{.file = pipe_of(read_file(merged))}};
        expect(events_of(formats::open_trace(context, piped, {.one_pass = pick::coin()})) == expected,
               "it reads from a pipe");

        Context salvaging = context;
        salvaging.salvage = true;
        const trace::Trace rebuilt = open_paths(salvaging, pick::coin() ? paths : std::vector{merged});
        expect(events_of(rebuilt) == expected && summary_fits(rebuilt, expected), "the frames rebuild the index");
    });
}

TEST_CASE("merging in a tree gives what one merge gives", "[trace][property]") {
    check_property(60, [] {
        const ModelShape shape = any_shape();
        const Model model = make_model(shape, pick::seed());
        const Folder folder;
        std::vector<std::string> paths = write_logs(folder, model, shape.ranks, 50);
        std::mt19937_64 random(pick::seed());
        const Context context = any_context();
        for (int round = 0; round < 4; ++round) {
            std::shuffle(paths.begin(), paths.end(), random);
            const auto some = paths.begin() + pick::between(0, std::ssize(paths) - 1);
            const std::string merged =
                save(open_paths(context, {some, paths.end()}), folder / ("merged" + std::to_string(round) + ".mtr"));
            paths.erase(some, paths.end());
            paths.push_back(merged);
        }
        expect(events_of(open_paths(context, paths)) == sorted(model), "the same events");
    });
}

TEST_CASE("the sorter is a stable sort within any budget", "[trace][property]") {
    check_property(60, [] {
        const ModelShape shape = any_shape();
        Model model = make_model(shape, pick::seed());
        std::shuffle(model.begin(), model.end(), std::mt19937_64(pick::seed()));
        for (std::size_t at = 0; at < model.size(); ++at) {
            model[at] = {.time = model[at].time, .location = model[at].location, .kind = Kind::counter, .number = at};
        }
        const Context context = any_context();
        trace::Sorter sorter(context, std::make_shared<trace::Spill>(context));
        auto next = model.begin();
        sorter.read([&](trace::Slice& slice, std::size_t bytes) {
            for (; next != model.end() && slice.size_in_bytes() < bytes; ++next) {
                slice.add(next->location, next->time, next->kind, 0, {.number = next->number});
            }
            return next != model.end();
        });
        expect(events_of(context, *trace::merge(context, sorter.lanes({}), shape.ranks), {}) == sorted(model),
               "the same events");
    });
}

TEST_CASE("a restarted job's files follow one another, and overlapping ones are refused", "[trace]") {
    const Folder folder;
    const Model before{{.time = 1, .kind = Kind::enter, .name = "a"}, {.time = 5, .kind = Kind::leave, .name = "a"}};
    const Model after{{.time = 5, .kind = Kind::enter, .name = "b"}, {.time = 9, .kind = Kind::leave, .name = "b"}};
    const std::string first = write_logs(folder, before, 1, 10, "z")[0];
    const std::string second = write_logs(folder, after, 1, 10, "a")[0];
    const Context context;
    CHECK(events_of(open_paths(context, {second, first})) == Model{before[0], before[1], after[0], after[1]});

    const std::string inside = write_logs(folder, {{.time = 4}}, 1, 10, "inside")[0];
    CHECK_THAT(message_of([&] { return open_paths(context, {first, inside}); }),
               Contains("z0.mtr and") && Contains("inside0.mtr both hold rank 0"));
    CHECK_THAT(message_of([&] { return open_paths(context, {inside, inside}); }), Contains("both hold"));
}

TEST_CASE("a slice too large for one block is cut, also where all its times tie", "[trace]") {
    constexpr std::uint32_t events_each = 300'000;
    auto slice = std::make_shared<trace::Slice>();
    for (const trace::Rank rank : {0, 1}) {
        for (std::uint32_t event = 0; event < events_each; ++event) {
            slice->add({.rank = rank}, 7, Kind::counter, 0, {.number = rank * events_each + event});
        }
    }
    const Folder folder;
    const Context context;
    OutputFile output = OutputFile::atomic(folder / "large.mtr", Overwrite::no);
    trace::pump(context, *trace::lane_of(slice).open(0), *trace::native::create_sink(context, {}, output));
    output.commit();

    std::uint64_t in_place = 0;
    int slices = 0;
    const trace::Trace trace = open_paths(context, {folder / "large.mtr"});
    trace::for_each_slice(context, *trace.read(), [&](const trace::Slice& part) {
        ++slices;
        for (const trace::Position at : trace::time_order(part)) {
            in_place += static_cast<std::uint64_t>(part.detail(part.events[at.event]).number == in_place);
        }
    });
    CHECK(slices > 1);
    CHECK(in_place == 2 * events_each);
}

}  // namespace
}  // namespace muster::test
