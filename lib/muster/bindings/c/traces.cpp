// Reading a trace in batches.

#include <muster/bindings/c/boundary.hpp>
#include <muster/formats/trace_formats.hpp>
#include <muster/trace/query/event_scan.hpp>

#include <deque>

using namespace muster;
using namespace muster::bindings;

struct muster_trace {
    trace::Seeker seeker;
    std::vector<trace::Rank> ranks;
    trace::Filter filter;
    /// Made by the first read after a seek.
    std::optional<trace::EventScan> scan;
    /// A read that went on after this would pass over events without a word.
    std::exception_ptr failure;
    /// The attributes of the latest batch.
    std::deque<std::string> texts;
};

namespace {

static_assert(MUSTER_EVENT_FLOW == static_cast<int>(trace::Kind::flow));

const trace::Definitions& definitions_of(muster_trace* trace) {
    return need(trace, "trace").seeker.trace().definitions();
}

muster_event event_of(const trace::EventRow& row) {
    const trace::Detail& detail = row.detail;
    muster_event event{.time = row.time,
                       .begin = row.time,
                       .rank = row.location.rank,
                       .thread = row.location.thread,
                       .kind = static_cast<muster_event_kind>(row.kind),
                       .name = row.name,
                       .peer = detail.peer,
                       .tag = detail.tag,
                       .bytes = detail.bytes,
                       .communicator = detail.communicator,
                       .number = detail.number};
    if (row.kind == trace::Kind::counter) {
        constexpr std::array types{MUSTER_INT64, MUSTER_UINT64, MUSTER_FLOAT64};
        event.value_type = types.at(detail.variant);
        event.value.uint64 = std::exchange(event.number, 0);
    } else if (row.kind == trace::Kind::collective) {
        event.begin = wrapping_subtract(row.time, static_cast<trace::Time>(detail.lead));
        event.operation = trace::operation_names.at(detail.variant).data();
    } else if (row.kind == trace::Kind::flow) {
        event.operation = trace::flow_phase_names.at(detail.variant).data();
    }
    return event;
}

std::size_t read_batch(muster_trace& open, std::span<muster_event> events) {
    if (!open.scan) {
        open.scan.emplace(open.seeker, open.filter);
    }
    open.texts.clear();
    std::size_t count = 0;
    for (trace::EventRow row; count < events.size() && open.scan->next(row); ++count) {
        events[count] = event_of(row);
        if (!row.attributes.empty()) {
            events[count].attributes = open.texts.emplace_back(trace::attributes_text(row.attributes)).c_str();
        }
    }
    return count;
}

}  // namespace

muster_status muster_trace_open(muster_trace** trace, const char* const* paths, size_t count,
                                const muster_trace_options* options) {
    return guard([&] {
        muster_trace*& place = cleared(trace);
        const muster_trace_options given = or_defaults(options);
        const Context context = context_of(given.threads, given.memory);
        const trace::Trace opened =
            formats::open_trace(context, list_inputs(context, need_paths(paths, count)),
                                {.from = optional_text(given.from),
                                 .expected_ranks = given.expect > 0 ? std::optional(given.expect) : std::nullopt});
        place = new muster_trace{.seeker = trace::Seeker(opened), .ranks = ranks_of(opened.definitions())};
    });
}

muster_status muster_trace_inquire(muster_trace* trace, muster_trace_summary* summary) {
    return guard([&] {
        const trace::Definitions& definitions = definitions_of(trace);
        const trace::Extent all = extent_of(trace->seeker.trace());
        need(summary, "place for the summary") = {
            .events = all.events,
            .first_time = all.events == 0 ? 0 : all.first,
            .last_time = all.events == 0 ? 0 : all.last,
            .ranks = trace->ranks.data(),
            .rank_count = trace->ranks.size(),
            .job_size = definitions.job_size,
            .name_count = static_cast<std::uint32_t>(definitions.names.size()),
            .communicator_count = static_cast<std::uint32_t>(definitions.communicators.size())};
    });
}

muster_status muster_trace_name(muster_trace* trace, uint32_t name, const char** text, const char** category) {
    return guard([&] {
        const trace::Name& found = item(definitions_of(trace).names, name, "names");
        need(text, "place for the text") = found.text.c_str();
        if (category != nullptr) {
            *category = found.category.c_str();
        }
    });
}

muster_status muster_trace_communicator(muster_trace* trace, uint32_t communicator, const char** key) {
    return guard([&] {
        need(key, "place for the key") =
            item(definitions_of(trace).communicators, communicator, "communicators").key.c_str();
    });
}

muster_status muster_trace_seek(muster_trace* trace, int64_t first, int64_t last, const int32_t* ranks, size_t count) {
    return guard([&] {
        muster_trace& open = need(trace, "trace");
        std::vector<trace::RankSet::Interval> chosen;
        for (const trace::Rank rank : need(ranks, count, "list of ranks")) {
            if (!std::ranges::binary_search(open.ranks, rank)) {
                fail(Fault::usage, "the trace has no rank {}", rank);
            }
            chosen.push_back({.first = rank, .last = rank});
        }
        open.filter.window = {
            .first = first, .last = last, .ranks = count == 0 ? trace::RankSet() : trace::RankSet(chosen)};
        open.scan.reset();
        open.failure = nullptr;
    });
}

muster_status muster_trace_read(muster_trace* trace, muster_event* events, size_t capacity, size_t* count) {
    return guard([&] {
        need(count, "place for the count") = 0;
        const std::span batch = need(events, capacity, "place for the events");
        if (need(trace, "trace").failure) {
            std::rethrow_exception(trace->failure);
        }
        try {
            *count = read_batch(*trace, batch);
        } catch (...) {
            trace->failure = std::current_exception();
            throw;
        }
    });
}

muster_status muster_trace_close(muster_trace** trace) {
    return guard([&] { take(trace, "trace"); });
}
