#include <support/property.hpp>
#include <support/test.hpp>
#include <trace/model.hpp>

#include <muster/trace/log_writer.hpp>

#include <algorithm>
#include <map>
#include <thread>

namespace muster::test {
namespace {

using trace::Correction;
using trace::Kind;
using trace::LogWriter;
using trace::RankList;
using Times = std::vector<trace::Time>;

Times times_of(const trace::Trace& trace) {
    Times times;
    for (const ModelEvent& event : events_of(trace)) {
        times.push_back(event.time);
    }
    return times;
}

std::string log_with_clock(const Folder& folder, const Times& times,
                           const std::vector<std::pair<int, int>>& measurements) {
    LogWriter writer(folder / "log.mtr", {.block_events = 2});
    for (const trace::Time time : times) {
        writer.thread().instant(time, 0);
    }
    for (const auto& [time, offset] : measurements) {
        writer.measure_clock(time, offset);
    }
    return folder / "log.mtr";
}

TEST_CASE("clock measurements are interpolated, applied once, and recorded", "[trace]") {
    const Folder folder;
    const Context context;
    const trace::Trace log =
        open_paths(context, {log_with_clock(folder, {0, 100, 150, 175, 200, 900}, {{200, 1020}, {100, 1000}})});
    const Times expected{1000, 1100, 1160, 1190, 1220, 1920};
    CHECK(times_of(log) == expected);
    CHECK(log.summary()->total() == trace::Extent{6, 1000, 1920});

    const trace::Trace merged = open_paths(context, {save(log, folder / "merged.mtr")});
    CHECK(times_of(merged) == expected);
    CHECK(merged.definitions().corrections == std::vector{Correction{Correction::Method::measured, 0, 1000, 1020, 2}});
}

TEST_CASE("an event that would fall before its predecessor is held, and counted", "[trace]") {
    const Folder folder;
    const Context context;
    const bool by_the_clock = GENERATE(false, true);
    const trace::Trace log =
        open_paths(context, {by_the_clock ? log_with_clock(folder, {100, 120, 130, 200, 210}, {{100, 0}, {110, -50}})
                                          : log_with_clock(folder, {100, 70, 80, 150, 160}, {})});
    CHECK(times_of(log) == Times{100, 100, 100, 150, 160});
    CHECK(log.definitions().corrections.back() ==
          Correction{.method = Correction::Method::held, .rank = 0, .count = 2});
}

TEST_CASE("communicators are unified by how they were made, not by their members", "[trace]") {
    const Folder folder;
    const std::vector<trace::Rank> irregular{9, 0, 7, 1, 5, 11, 2, 4};
    std::vector<std::string> paths;
    for (trace::Rank rank = 0; rank < 12; ++rank) {
        LogWriter writer(paths.emplace_back(folder / std::to_string(rank)), {.rank = rank, .job_size = 12});
        const bool member = std::ranges::find(irregular, rank) != irregular.end();
        writer.derive_communicator(LogWriter::world(), member ? RankList(irregular) : RankList(), "odd ones");
        writer.derive_communicator(LogWriter::world(), RankList::world(12));
        if (rank < 2) {
            writer.intercommunicator(RankList(std::vector{rank}), RankList(std::vector{1 - rank}));
        }
    }
    const Context context;
    const std::vector<trace::Communicator> all = open_paths(context, paths).definitions().communicators;
    REQUIRE(all.size() == 5);
    CHECK(all[1].members.text() + " " + all[1].remote.text() == "0 1");
    CHECK(all[2] == trace::Communicator{.key = "world", .members = RankList::world(12)});
    CHECK(all[3].key + " " + all[3].name + " " + all[3].members.text() == "world/0@0 odd ones 9,0,7,1,5,11,2,4");
    CHECK(all[4] == trace::Communicator{.key = "world/1@0", .members = RankList::world(12)});
    CHECK(open_paths(context, {paths[9]}).definitions().communicators[2].members.empty());
}

TEST_CASE("threads log side by side, and share their rank's message numbers", "[trace]") {
    const Folder folder;
    {
        LogWriter writer(folder / "log.mtr", {.block_events = 16});
        std::vector<std::jthread> threads;
        for (std::uint32_t thread = 0; thread < 4; ++thread) {
            threads.emplace_back([&writer, thread] {
                for (int time = 0; time < 500; ++time) {
                    writer.thread(thread).instant(time, writer.name(std::to_string(time)));
                    writer.thread(thread).send(time, {.peer = 1, .tag = 0});
                }
            });
        }
    }
    const Context context;
    std::vector<bool> numbered(2000);
    for (const ModelEvent& event : events_of(open_paths(context, {folder / "log.mtr"}))) {
        if (event.kind == Kind::send) {
            numbered.at(event.number) = true;
        } else {
            REQUIRE(event.name == std::to_string(event.time));
        }
    }
    CHECK(std::ranges::count(numbered, true) == 2000);
}

TEST_CASE("the writer refuses what no reader could make sense of", "[trace]") {
    const Folder folder;
    CHECK_THAT(message_of([&] { LogWriter(folder / "a", {.rank = 4, .job_size = 4}); }), Contains("rank 4"));
    LogWriter writer(folder / "a", {});
    CHECK_THAT(message_of([&] { LogWriter(folder / "a", {}); }), Contains("already exists"));
    CHECK_THAT(message_of([&] { writer.thread().enter(0, 5); }), Contains("name 5"));
    CHECK_THAT(message_of([&] { writer.thread().send(0, {.communicator = 9}); }), Contains("communicator 9"));
    CHECK_THAT(message_of([&] { writer.thread().instant(0, 0, as_bytes("junk")); }), Contains("past the end"));
    writer.close();
    CHECK_THAT(message_of([&] { writer.thread().instant(0, 0); }), Contains("closed"));
}

// The enters that are open after the events before `time`, by a plain replay.
Model open_before(const Model& ordered, trace::Time time) {
    std::map<trace::Location, Model> stacks;
    for (auto event = ordered.begin(); event != ordered.end() && event->time < time; ++event) {
        Model& stack = stacks[event->location];
        if (event->kind == Kind::enter) {
            stack.push_back(*event);
        } else if (const auto last = std::ranges::find(stack.rbegin(), stack.rend(), event->name, &ModelEvent::name);
                   event->kind == Kind::leave && last != stack.rend()) {
            stack.erase(last.base() - 1);
        }
    }
    Model open;
    for (const auto& [location, stack] : stacks) {
        open.insert(open.end(), stack.begin(), stack.end());
    }
    return sorted(open);
}

TEST_CASE("a checkpoint stands for all the events before it", "[trace]") {
    const Folder folder;
    const Context context{.memory = 1U << 22U, .level = 0};
    const Model model =
        make_model({.ranks = 2, .threads = 1, .events = 60'000, .longest_gap = 3000, .misnested = true}, 1);
    const Model ordered = sorted(model);
    std::vector<std::string> paths = write_logs(folder, model, 2, 500);
    if (GENERATE(false, true)) {
        paths = {save(open_paths(context, paths), folder / "merged.mtr")};
    }
    const trace::Trace trace = open_paths(context, paths);
    for (const std::size_t place : {100, 30'000, 45'000, 59'999}) {
        const trace::Time time = ordered[place].time;
        const Model read = events_of(context, *trace.read({.first = time, .last = time, .with_open_states = true}),
                                     trace.definitions());
        CHECK((open_before(read, time) == open_before(ordered, time)));
        CHECK((place < 59'999 || read.size() < ordered.size() * 3 / 4));
    }
}

TEST_CASE("seconds in a double round to the nearest nanosecond", "[trace]") {
    CHECK(trace::from_seconds(1.0 / 1024) == 976'562);
    CHECK(trace::from_seconds(3.0 / 1024) == 2'929'688);
    CHECK(trace::from_seconds(-3.0 / 1024) == -2'929'688);
    // The product of each of these and 1e9 rounds onto a half; the exact values lie to either side.
    CHECK(trace::from_seconds(2.5e-9) == 3);
    CHECK(trace::from_seconds(1.5e-9) == 1);
    CHECK(trace::from_seconds(1'700'000'000 + 0x1p-22) == 1'700'000'000'000'000'238);
    CHECK(!trace::from_seconds(1e10));
    CHECK(!trace::from_seconds(std::nan("")));
    CHECK(trace::seconds_text(-5) == "-0.000000005");
    CHECK(trace::seconds_text(trace::earliest_time) == "-9223372036.854775808");
}

}  // namespace
}  // namespace muster::test
