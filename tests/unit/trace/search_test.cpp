#include <support/property.hpp>
#include <support/test.hpp>
#include <trace/linear_scan.hpp>

#include <muster/trace/query/cursor.hpp>
#include <muster/trace/query/search.hpp>

#include <algorithm>

namespace muster::test {
namespace {

using trace::Search;
using trace::Time;

ModelEvent model_of(const trace::EventRow& row, const trace::Definitions& definitions) {
    trace::Slice slice;
    slice.add(row.location, row.time, row.kind, row.name, row.detail, row.attributes);
    return events_of(slice, definitions).front();
}

ModelState model_of(const trace::StateRow& row, const trace::Definitions& definitions) {
    return {row.start, row.end, row.location, row.depth, definitions.names[row.name].text};
}

struct Query {
    explicit Query(const Sample& sample)
        : filter{.window = {.ranks = sample.any_ranks()}},
          search{.side = pick::coin() ? Search::Side::before : Search::Side::after,
                 .time = sample.any_time(),
                 .count = pick::one_of<std::uint64_t>({1, 1, 3, 700, UINT64_MAX}),
                 .each_rank = pick::coin()} {
        if (pick::between(0, 3) == 0) {
            filter.window.first = sample.any_time();
            filter.window.last = sample.any_time();
        }
    }

    void choose_name_and_depth(const Sample& sample) {
        if (pick::between(0, 2) == 0) {
            name = pick::one_of<std::string>({"name 1", "name 77"});
            filter.names = trace::names_matching(sample.context, sample.trace().definitions(), {&name, 1});
        }
        if (pick::between(0, 2) == 0) {
            filter.depth = pick::between(0, 3);
        }
    }

    [[nodiscard]] bool admits(const std::string& text, std::optional<std::size_t> depth) const {
        return (name.empty() || text == name) && (!filter.depth || filter.depth == depth);
    }

    /// `rows` are those that the filter's names and depth admit.
    template <class Row, class TimeOf, class Involves>
    [[nodiscard]] std::vector<Row> answer(const std::vector<Row>& rows, int ranks, TimeOf time_of,
                                          Involves involves) const {
        const bool before = search.side == Search::Side::before;
        std::vector<Row> all;
        for (trace::Rank group = 0; group < (search.each_rank ? ranks : 1); ++group) {
            std::vector<Row> found;
            std::ranges::copy_if(rows, std::back_inserter(found), [&](const Row& row) {
                const Time time = time_of(row);
                return (time < search.time) == before && time >= filter.window.first && time <= filter.window.last &&
                       involves(row, [&](trace::Rank rank) {
                           return filter.window.ranks.contains(rank) && (!search.each_rank || rank == group);
                       });
            });
            const auto count = static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(found.size(), search.count));
            std::copy_n(before ? found.end() - count : found.begin(), count, std::back_inserter(all));
        }
        return all;
    }

    trace::Filter filter;
    Search search;
    std::string name;
};

const auto by_location = [](const auto& row, const auto& wanted) { return wanted(row.location.rank); };

void check_events(const Sample& sample, const LinearScan& scan, trace::Seeker& seeker) {
    Query query(sample);
    query.choose_name_and_depth(sample);
    Model admitted;
    for (std::size_t at = 0; at < sample.events.size(); ++at) {
        if (query.admits(sample.events[at].name, scan.depth_of[at])) {
            admitted.push_back(sample.events[at]);
        }
    }
    Model found;
    trace::find_events(seeker, query.filter, query.search, [&](const trace::EventRow& row) {
        found.push_back(model_of(row, sample.trace().definitions()));
    });
    expect(found == query.answer(admitted, sample.shape.ranks, std::mem_fn(&ModelEvent::time), by_location),
           "the events");
}

void check_states(const Sample& sample, const LinearScan& scan, trace::Seeker& seeker) {
    Query query(sample);
    query.choose_name_and_depth(sample);
    const auto least = static_cast<std::uint64_t>(pick::one_of<Time>({0, 20 * sample.shape.longest_gap}));
    std::vector<ModelState> admitted;
    std::ranges::copy_if(scan.states, std::back_inserter(admitted), [&](const ModelState& state) {
        return query.admits(state.name, state.depth) &&
               trace::distance(state.start, state.end.value_or(sample.events.back().time)) >= least;
    });
    std::vector<ModelState> found;
    trace::find_states(seeker, query.filter, query.search, least, [&](const trace::StateRow& row) {
        found.push_back(model_of(row, sample.trace().definitions()));
    });
    expect(found == query.answer(admitted, sample.shape.ranks, std::mem_fn(&ModelState::start), by_location),
           "the states");
}

void check_open_states(const Sample& sample, const LinearScan& scan, trace::Seeker& seeker) {
    const Time time = sample.any_time();
    const trace::RankSet ranks = sample.any_ranks();
    std::vector<ModelState> open;
    std::ranges::copy_if(scan.states, std::back_inserter(open), [&](const ModelState& state) {
        return ranks.contains(state.location.rank) && state.start <= time &&
               (state.end ? time < *state.end : time <= sample.events.back().time);
    });
    std::ranges::stable_sort(open, {}, &ModelState::location);
    for (std::size_t at = 0; at < open.size(); ++at) {
        open[at].depth = at > 0 && open[at - 1].location == open[at].location ? open[at - 1].depth + 1 : 0;
    }
    std::vector<ModelState> found;
    for (const trace::StateRow& row :
         trace::states_at(seeker, {.window = {.ranks = ranks}}, time, trace::Ends::found)) {
        found.push_back(model_of(row, sample.trace().definitions()));
    }
    expect(found == open, "the open states, with their ends");
}

void check_messages(const Sample& sample, const LinearScan& scan, trace::Seeker& seeker) {
    const Query query(sample);
    std::vector<ModelMessage> found;
    trace::find_messages(seeker, query.filter, query.search, [&](const trace::MessageRow& row) {
        found.push_back({row.sent, row.received, row.key.sender, row.key.receiver, row.key.tag});
    });
    expect(found == query.answer(
                        scan.messages, sample.shape.ranks,
                        [](const ModelMessage& row) { return std::max(row.sent, row.received); },
                        [](const ModelMessage& row, const auto& wanted) {
                            return wanted(row.sender) || wanted(row.receiver);
                        }),
           "the messages");
}

TEST_CASE("a search finds what a linear scan does", "[trace][property]") {
    check_property(70, [] {
        const Sample sample;
        const LinearScan scan(sample.events);
        trace::Seeker seeker(sample.trace());
        for (int round = 0; round < 4; ++round) {
            check_open_states(sample, scan, seeker);
            check_events(sample, scan, seeker);
            check_states(sample, scan, seeker);
            check_messages(sample, scan, seeker);
        }
    });
}

void walk(trace::Cursor& cursor, const Model& events, const trace::Definitions& definitions, std::size_t& place,
          std::int64_t steps) {
    for (std::int64_t step = 0; step < std::abs(steps); ++step) {
        const trace::EventRow* row = steps > 0 ? cursor.next() : cursor.previous();
        expect((row == nullptr) == (place == (steps > 0 ? events.size() : 0)), "it stops at the ends, and only there");
        if (row == nullptr) {
            return;
        }
        const ModelEvent& expected = events[steps > 0 ? place++ : --place];
        expect(row->time == expected.time && row->location == expected.location &&
                   row->detail.number == expected.number && definitions.names[row->name].text == expected.name,
               "it passes the next event");
    }
}

TEST_CASE("a cursor seeks and steps both ways as an index into a list does", "[trace][property]") {
    check_property(30, [] {
        const Sample sample;
        const trace::RankSet ranks = sample.any_ranks();
        Model events = sample.events;
        std::erase_if(events, [&](const ModelEvent& event) { return !ranks.contains(event.location.rank); });
        trace::Cursor cursor(sample.trace(), {.window = {.ranks = ranks}});
        std::size_t place = 0;
        for (int move = 0; move < 12; ++move) {
            walk(cursor, events, sample.trace().definitions(), place,
                 pick::one_of<std::int64_t>({1, -1, 5, -5, 3000, -3000}));
            if (pick::between(0, 2) == 0) {
                const Time time = sample.any_time();
                cursor.seek(time);
                place = std::ranges::lower_bound(events, time, {}, &ModelEvent::time) - events.begin();
            }
        }
    });
}

TEST_CASE("a cursor walks through more ties than it holds at once", "[trace]") {
    const Folder folder;
    const Context context{.threads = 1};
    Model events(150'000, {.time = 5, .kind = trace::Kind::flow, .name = "tie"});
    for (std::size_t at = 0; at < events.size(); ++at) {
        events[at].number = at;
    }
    const trace::Trace trace = open_paths(context, write_logs(folder, events, 1, 4096));
    trace::Cursor cursor(trace);
    std::size_t place = 0;
    check_property(1, [&] {
        for (const std::int64_t steps : {150'001, -150'001, 140'000}) {
            walk(cursor, events, trace.definitions(), place, steps);
        }
    });
}

}  // namespace
}  // namespace muster::test
