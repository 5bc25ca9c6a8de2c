#include <support/damage.hpp>
#include <support/test.hpp>
#include <trace/model.hpp>

#include <muster/operations/check.hpp>
#include <muster/trace/log_writer.hpp>
#include <muster/trace/merge/recovery.hpp>

#include <algorithm>
#include <map>

namespace muster::test {
namespace {

using trace::Kind;

constexpr int block_type = 17;
constexpr int definitions_type = 16;
constexpr int catalogue_type = 20;
constexpr std::size_t block_size = 4;

// Each block defines a name, enters it, and leaves the previous block's, all within one state that lasts.
struct Log {
    Folder folder;
    std::string path = folder / "log.mtr";
    std::vector<Model> blocks;

    Log() {
        trace::LogWriter writer(path, {.rank = 0, .block_events = block_size});
        trace::Time now = 0;
        const auto log = [&](Kind kind, const std::string& name) {
            const trace::NameId id = writer.name(name);
            now += 10;
            kind == Kind::enter   ? writer.thread().enter(now, id)
            : kind == Kind::leave ? writer.thread().leave(now, id)
                                  : writer.thread().instant(now, id);
            blocks.back().push_back({.time = now, .kind = kind, .name = name});
        };
        for (int block = 0; block < 4; ++block) {
            blocks.emplace_back();
            log(block == 0 ? Kind::enter : Kind::leave, block == 0 ? "main" : "work");
            log(Kind::instant, "mark " + std::to_string(block));
            log(Kind::instant, "mark 0");
            log(block == 3 ? Kind::leave : Kind::enter, block == 3 ? "main" : "work");
        }
        writer.close();
    }
};

// The whole blocks, with leaves for what is open wherever one is missing between two.
Model expected_of(const Log& log, const std::vector<StoredFrame>& frames, const Damage& damage) {
    Model expected;
    std::vector<std::string> open;
    bool is_broken = false;
    auto block = log.blocks.begin();
    for (const StoredFrame& frame : frames) {
        if (frame.type != block_type) {
            continue;
        }
        const Model& events = *block++;
        if (damage.hits(frame)) {
            is_broken = true;
            continue;
        }
        for (; is_broken && !open.empty(); open.pop_back()) {
            expected.push_back({.time = expected.back().time, .kind = Kind::leave, .name = open.back()});
        }
        is_broken = false;
        for (const ModelEvent& event : events) {
            expected.push_back(event);
            if (event.kind == Kind::enter) {
                open.push_back(event.name);
            } else if (event.kind == Kind::leave && !open.empty() && open.back() == event.name) {
                open.pop_back();
            }
        }
    }
    return expected;
}

formats::Finding::State state_of(const std::string& path) {
    const Context context{.threads = 1};
    return formats::check(context, list_inputs(context, std::vector{path}), "", formats::Depth::full).at(0).state;
}

TEST_CASE("any damage to a log is an error, and salvage gives exactly its whole blocks", "[trace][damage]") {
    const Log log;
    const std::string whole = read_file(log.path);
    const std::vector<StoredFrame> frames = frames_of(whole);
    REQUIRE(std::ranges::count(frames, block_type, &StoredFrame::type) == 4);
    REQUIRE(state_of(log.path) == formats::Finding::State::ok);
    int losses = 0;
    const Context strict{.threads = 1};
    const Context salvaging{.threads = 1, .salvage = true, .on_loss = [&](const std::string&) { ++losses; }};
    for_each_damage(whole, [&](const Damage& damage) {
        CAPTURE(damage.name);
        write_file(log.path, damage.bytes);
        REQUIRE_THAT(message_of([&] { return events_of(open_paths(strict, {log.path})); }),
                     Contains(damage.is_cut ? "log.mtr: truncated at byte" : "log.mtr: damaged at byte"));
        REQUIRE(state_of(log.path) ==
                (damage.is_cut ? formats::Finding::State::unfinished : formats::Finding::State::damaged));
        REQUIRE(events_of(open_paths(salvaging, {log.path})) == expected_of(log, frames, damage));
        REQUIRE(std::exchange(losses, 0) >= 1);
    });
}

TEST_CASE("without a catalogue, lost names get stand-ins and later ones keep their texts", "[trace][damage]") {
    const Log log;
    std::string bytes = read_file(log.path);
    std::vector<StoredFrame> frames = frames_of(bytes);
    bytes.resize(std::ranges::find(frames, catalogue_type, &StoredFrame::type)->begin);
    std::erase_if(frames, [](const StoredFrame& frame) { return frame.type != definitions_type; });
    bytes[frames.at(frames.size() - 2).end - 1] ^= 1;
    write_file(log.path, bytes);
    Model expected;
    for (const Model& block : log.blocks) {
        expected.insert(expected.end(), block.begin(), block.end());
    }
    std::ranges::find(expected, "mark 2", &ModelEvent::name)->name = "(lost name 5)";
    const Context salvaging{.salvage = true};
    CHECK(events_of(open_paths(salvaging, {log.path})) == expected);
}

TEST_CASE("salvage of threads' logs and of merged traces keeps only true events, and all beyond the damage",
          "[trace][damage]") {
    const Folder folder;
    const Context strict{.threads = 1};
    const Context salvaging{.threads = 1, .salvage = true};
    const Model model = make_model({.threads = 3, .events = 12, .longest_gap = 50}, 3);
    std::string path = write_logs(folder, model, 1, block_size)[0];
    const bool is_merged = GENERATE(false, true);
    if (is_merged) {
        path = save(open_paths(strict, {path}), folder / "merged.mtr");
    }
    const std::string whole = read_file(path);
    const std::vector<StoredFrame> frames = frames_of(whole);
    const Model truth = sorted(model);
    for_each_damage(whole, [&](const Damage& damage) {
        CAPTURE(damage.name);
        write_file(path, damage.bytes);
        REQUIRE_THAT(message_of([&] { return events_of(open_paths(strict, {path})); }),
                     Contains(damage.is_cut ? "truncated at byte" : "damaged at byte"));
        const Model kept = events_of(open_paths(salvaging, {path}));
        auto next = truth.begin();
        std::size_t true_events = 0;
        for (const ModelEvent& event : kept) {
            if (const auto found = std::find(next, truth.end(), event); found != truth.end()) {
                next = found + 1;
                ++true_events;
            } else {
                REQUIRE(event.kind == Kind::leave);
            }
        }
        const std::size_t hit = std::ranges::count_if(
            frames, [&](const StoredFrame& frame) { return frame.type == block_type && damage.hits(frame); });
        REQUIRE(true_events + hit * (is_merged ? truth.size() : block_size) >= truth.size());
        REQUIRE(true_events + hit <= truth.size());
        REQUIRE((hit > 0 || kept == truth));
    });
}

}  // namespace
}  // namespace muster::test
