#include <support/property.hpp>
#include <support/test.hpp>
#include <trace/linear_scan.hpp>

#include <muster/trace/clocks/shift_frames.hpp>
#include <muster/trace/query/extract.hpp>
#include <muster/trace/query/search.hpp>
#include <muster/trace/time_text.hpp>

#include <algorithm>

namespace muster::test {
namespace {

using trace::Kind;
using trace::Time;

Model clipped(const Sample& sample, const trace::Window& window) {
    const LinearScan scan(sample.events);
    Model enters;
    Model inside;
    Model leaves;
    for (std::size_t at = 0;
         at < sample.events.size() && window.first <= std::min(window.last, sample.events.back().time); ++at) {
        const ModelEvent& event = sample.events[at];
        const ModelState* state = scan.state_of[at] ? &scan.states[*scan.state_of[at]] : nullptr;
        const bool ends_too_soon =
            state != nullptr && state->start < window.first && state->end && state->end <= window.first;
        if (!window.ranks.contains(event.location.rank) || event.time > window.last || ends_too_soon) {
            continue;
        }
        if (event.time >= window.first) {
            inside.push_back(event);
        } else if (event.kind == Kind::enter) {
            enters.emplace_back(event).time = window.first;
        }
        if (event.kind == Kind::enter && state->end.value_or(sample.events.back().time) > window.last) {
            leaves.push_back(
                {.time = window.last + 1, .location = event.location, .kind = Kind::leave, .name = event.name});
        }
    }
    enters.insert(enters.end(), inside.begin(), inside.end());
    enters.insert(enters.end(), leaves.rbegin(), leaves.rend());
    return sorted(enters);
}

TEST_CASE("an extract holds the window's events, and its states clipped to the edges", "[trace][property]") {
    check_property(40, [] {
        const Sample sample;
        for (int round = 0; round < 4; ++round) {
            const auto [first, last] = std::minmax({sample.any_time(), sample.any_time()});
            const trace::Window window{.first = first, .last = last, .ranks = sample.any_ranks()};
            const trace::StreamPointer part = trace::extract(sample.trace(), {.window = window});
            expect(events_of(sample.context, *part, sample.trace().definitions()) == clipped(sample, window),
                   "the same events");
        }
    });
}

TEST_CASE("statistics are the sums of a linear scan", "[trace][property]") {
    check_property(25, [] {
        const Sample sample;
        const LinearScan scan(sample.events);
        const trace::Statistics statistics = trace::measure(sample.trace(), {});
        for (std::size_t id = 0; id < statistics.names.size(); ++id) {
            trace::NameStatistics expected;
            for (const ModelState& state : scan.states) {
                if (state.name == sample.trace().definitions().names[id].text) {
                    ++expected.calls;
                    expected.inclusive += trace::distance(state.start, state.end.value_or(sample.events.back().time));
                }
            }
            expect(statistics.names[id].calls == expected.calls && statistics.names[id].inclusive == expected.inclusive,
                   "calls and time");
        }
        const auto ends = std::ranges::count_if(sample.events, trace::is_message, &ModelEvent::kind);
        const auto backward =
            std::ranges::count_if(scan.messages, [](const ModelMessage& pair) { return pair.received < pair.sent; });
        expect(statistics.matched == scan.messages.size() && std::cmp_equal(statistics.traffic.backward, backward) &&
                   statistics.traffic.unmatched == ends - 2 * scan.messages.size(),
               "the messages");
    });
}

TEST_CASE("shifting ranks adds their offsets and sorts anew", "[trace][property]") {
    check_property(30, [] {
        const Sample sample;
        trace::ShiftPlan plan;
        const bool alike = pick::coin();
        const Time scale = pick::one_of<Time>({1, sample.shape.longest_gap, 1'000'000'000'000'000});
        for (trace::Rank rank = 0; rank < sample.shape.ranks; ++rank) {
            plan[rank].constant = alike ? scale : scale * pick::between(-20, 20);
        }
        Model expected = sample.events;
        for (ModelEvent& event : expected) {
            event.time += plan[event.location.rank].constant;
        }
        expect(events_of(trace::shifted(sample.trace(), plan)) == sorted(expected), "the same events");
    });
}

TEST_CASE("times are read as decimals, and rounded once", "[trace]") {
    const std::vector<std::pair<const char*, Time>> cases{{"1.5", 1'500'000'000},
                                                          {"250ms", 250'000'000},
                                                          {"-3us", -3000},
                                                          {" 40 NS ", 40},
                                                          {"+.5e-3", 500'000},
                                                          {"2.", 2'000'000'000},
                                                          {"1.5min", 90'000'000'000},
                                                          {"1D-9", 1},
                                                          {"0.5ns", 0},
                                                          {"1.5ns", 2},
                                                          {"0.50000000000000000001ns", 1},
                                                          {"-2.5ns", -2},
                                                          {"1e-9999", 0},
                                                          {"0e9999", 0},
                                                          {"1700000000.123456789", 1'700'000'000'123'456'789},
                                                          {"9223372036.854775807", trace::latest_time},
                                                          {"-9223372036.854775808", trace::earliest_time}};
    for (const auto& [text, time] : cases) {
        CAPTURE(text);
        CHECK(trace::to_time(text) == time);
    }
    for (const char* text :
         {"", ".", "-", "ms", "1,5", "1.2.3", "1e", "0x10", "nan", "--1", "1 2", "9223372036.854775808", "1e99"}) {
        CAPTURE(text);
        CHECK(!trace::to_time(text));
    }
}

}  // namespace
}  // namespace muster::test
