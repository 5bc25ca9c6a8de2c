#include <support/damage.hpp>
#include <support/folder.hpp>
#include <support/test.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/array/reader.hpp>
#include <muster/array/writer.hpp>
#include <muster/formats/array_files.hpp>
#include <muster/operations/check.hpp>

#include <algorithm>
#include <map>

namespace muster::test {
namespace {

using namespace array;

constexpr int variable_type = 17;
constexpr int tile_type = 19;
constexpr int commit_type = 21;
constexpr Step steps = 3;

// Each step has a large tile and a small one.
struct Dump {
    Folder folder;
    std::string path = folder / "dump.mar";

    Dump() {
        Writer writer(path, {.level = 0});
        const auto id = writer.define({.name = "T", .type = type_of<Step>(), .shape = {14}});
        for (Step step = 0; step < steps; ++step) {
            writer.begin_step(step);
            writer.put(id, {{0}, {13}}, Coords(13, step));
            writer.put(id, {{13}, {1}}, Coords{-step});
            writer.end_step();
        }
        writer.close();
    }
};

// Checks each step's values.
std::vector<Step> steps_in(const std::string& path, const Context& context) {
    const Reader reader({path}, context);
    for (const Step step : reader.steps()) {
        Coords expected(13, step);
        expected.push_back(-step);
        const Values found = reader.read("T", step);
        REQUIRE(std::ranges::equal(found.as<Step>(), expected));
    }
    return reader.steps();
}

// With its index, a step needs only its large tile.
std::vector<Step> whole_steps(const std::vector<StoredFrame>& frames, const Damage& damage, bool has_index) {
    std::vector<Step> whole;
    Step step = 0;
    bool is_hit = false;
    for (const StoredFrame& frame : frames) {
        if (!has_index && frame.type == variable_type && damage.hits(frame)) {
            return {};
        }
        is_hit = is_hit || (damage.hits(frame) && (has_index ? frame.type == tile_type : frame.type > variable_type));
        if (frame.type == commit_type) {
            if (!std::exchange(is_hit, false)) {
                whole.push_back(step);
            }
            ++step;
        }
    }
    return whole;
}

std::string merging_error(const std::string& path) {
    return message_of([&] {
        const Context context{.threads = 1};
        const Dataset dataset = formats::open_arrays(context, list_inputs(context, std::vector{path}));
        OutputFile output = OutputFile::atomic("/dev/null", Overwrite::yes);
        copy(dataset, select(dataset, {}),
             *formats::create_array_sink(context, *formats::formats_of(formats::Half::array)[0], output));
    });
}

TEST_CASE("any damage to a dump stops a merge, and salvage gives exactly its whole steps", "[array][damage]") {
    const Dump dump;
    const std::string whole = read_file(dump.path);
    const std::vector<StoredFrame> frames = frames_of(whole);
    const std::size_t index_begin = frames.at(frames.size() - 2).begin;
    int losses = 0;
    const Context strict{.threads = 1};
    const Context salvaging{.threads = 1, .salvage = true, .on_loss = [&](const std::string&) { ++losses; }};
    for_each_damage(whole, [&](const Damage& damage) {
        CAPTURE(damage.name);
        write_file(dump.path, damage.bytes);
        REQUIRE_THAT(merging_error(dump.path),
                     Contains(damage.is_cut ? "dump.mar: truncated at byte" : "dump.mar: damaged at byte"));
        REQUIRE(
            formats::check(strict, list_inputs(strict, std::vector{dump.path}), "", formats::Depth::full).at(0).state ==
            (damage.is_cut ? formats::Finding::State::unfinished : formats::Finding::State::damaged));
        std::vector<Step> found;
        if (!error_of([&] { found = steps_in(dump.path, strict); })) {
            REQUIRE(found == std::vector<Step>{0, 1, 2});
        }
        if (damage.bytes.size() >= 32) {
            const bool has_index = damage.end <= index_begin && damage.bytes.size() == whole.size();
            const std::vector<Step> expected = whole_steps(frames, damage, has_index);
            found = steps_in(dump.path, salvaging);
            // Where headers are lost too, nothing shows that the next step did not begin among them.
            REQUIRE(std::ranges::includes(expected, found));
            REQUIRE(found.size() + (has_index || damage.end == whole.size() ? 0 : 1) >= expected.size());
            REQUIRE(std::exchange(losses, 0) >= 1);
        }
    });
}

TEST_CASE("without an index, a flipped byte in a payload costs only its own step", "[array][damage]") {
    const Dump dump;
    std::string whole = read_file(dump.path);
    std::vector<StoredFrame> frames = frames_of(whole);
    frames.resize(frames.size() - 2);
    whole.resize(frames.back().end);
    for (const StoredFrame& frame : frames) {
        std::string bytes = whole;
        bytes[frame.end - 1] ^= 1;
        write_file(dump.path, bytes);
        CAPTURE(frame.begin, frame.type);
        REQUIRE(steps_in(dump.path, {.salvage = true}) ==
                whole_steps(frames, {.begin = frame.end - 1, .end = frame.end}, false));
    }
}

}  // namespace
}  // namespace muster::test
