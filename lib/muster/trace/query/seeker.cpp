#include <muster/trace/query/seeker.hpp>

#include <muster/base/wide.hpp>
#include <muster/trace/native/sink.hpp>
#include <muster/trace/native/source.hpp>
#include <muster/trace/query/filter.hpp>

#include <numeric>

namespace muster::trace {
namespace {

struct Probe {
    bool has_events = false;
    /// Where it gave up, if the window holds too many.
    std::optional<Time> crowded_at;
};

// Other ranks' events cost as much to read, but any look at a merged file takes a few blocks of them.
Probe probe(SliceScan scan, const Window& window, std::uint64_t most) {
    constexpr std::uint64_t few_blocks = std::uint64_t{1} << 19U;
    Probe result;
    std::uint64_t own = 0;
    std::uint64_t others = 0;
    while (const SlicePointer slice = scan.next()) {
        for (const Run& run : slice->runs) {
            (window.ranks.contains(run.location.rank) ? own : others) += events_within(*slice, run, window).size();
        }
        result.has_events = own > 0;
        if ((own > most || others > most + few_blocks) && slice->last_time() < window.last) {
            result.crowded_at = slice->last_time();
            break;
        }
    }
    return result;
}

}  // namespace

// Its names are sorted already, so the copy has the same ids.
Trace native_copy(const Trace& trace) {
    const Context& context = trace.context();
    OutputFile file = OutputFile::scratch(context.tmpdir);
    pump(context, *trace.read(), *native::create_sink(context, trace.definitions(), file), trace.event_count());
    return merge_parts(
        context, [&](const Context& own, const AddPart& add) { add(native::open(own, file.read_back(), false)); });
}

struct Seeker::State {
    Trace trace;
    bool has_read = false;
    std::optional<Trace> copy;
};

Seeker::Seeker(Trace trace) : state_(std::make_unique<State>(State{.trace = std::move(trace)})) {}
Seeker::Seeker(Seeker&&) noexcept = default;
Seeker& Seeker::operator=(Seeker&&) noexcept = default;
Seeker::~Seeker() = default;

const Trace& Seeker::trace() const { return state_->trace; }

StreamPointer Seeker::read(const Window& window) {
    if (std::exchange(state_->has_read, true) && !trace().is_seekable() && !state_->copy) {
        state_->copy = native_copy(trace());
    }
    return state_->copy.value_or(trace()).read(window);
}

SlicePointer SliceScan::next() {
    while (stream_) {
        const SliceTask task = stream_->next();
        SlicePointer slice = task ? task() : nullptr;
        if (!slice || (!slice->empty() && slice->last_time() > last_)) {
            stream_.reset();
        }
        if (slice && !slice->empty()) {
            return slice;
        }
    }
    return nullptr;
}

Extent extent_of(const Trace& trace, const RankSet& ranks) {
    if (!trace.summary()) {
        return {.first = earliest_time, .last = latest_time};
    }
    Extent extent;
    for (const Summary::OfLocation& entry : trace.summary()->locations) {
        if (ranks.contains(entry.location.rank)) {
            extent.include(entry.extent);
        }
    }
    return extent;
}

SliceScan scan_window(Seeker& seeker, Window window) {
    const Extent active = extent_of(seeker.trace(), window.ranks);
    if (window.first > window.last || active.first > std::min(window.last, active.last) ||
        (!window.with_open_states && active.last < window.first)) {
        return {nullptr, window.last};
    }
    if (active.last < extent_of(seeker.trace()).last) {
        window.last = std::min(window.last, active.last);
        window.first = std::min(window.first, window.last);
    }
    return {seeker.read(window), window.last};
}

OpenStates open_after(Seeker& seeker, Time time, const RankSet& ranks) {
    OpenStates open;
    Quota quota = quota_for_listing(seeker.trace().context());
    SliceScan slices = scan_window(seeker, {.first = time, .last = time, .ranks = ranks, .with_open_states = true});
    while (const SlicePointer slice = slices.next()) {
        for (const Run& run : slice->runs) {
            if (ranks.contains(run.location.rank)) {
                open.of(run.location).replay(*slice, events_within(*slice, run, {.last = time}));
            }
        }
        quota.require(open.weight());
    }
    return open;
}

// It gallops back over silence, and bisects where that overshoots into a crowd.
Time step_back(Seeker& seeker, const Window& window, std::uint64_t events) {
    const Extent all = extent_of(seeker.trace());
    const Extent active = extent_of(seeker.trace(), window.ranks);
    const Time floor = std::max(window.first, active.first);
    Window tried{.last = std::min(window.last, active.last), .ranks = window.ranks};
    UnsignedWide width = UnsignedWide{distance(all.first, all.last)} * events / std::max<std::uint64_t>(all.events, 1);
    std::optional<Time> crowd;
    while (floor <= tried.last) {
        tried.first = static_cast<Time>(std::max<Wide>(floor, tried.last - static_cast<Wide>(width)));
        if (crowd && *crowd < tried.last) {
            tried.first = std::max(tried.first, std::midpoint(tried.last, *crowd));
        }
        const Probe found = probe(scan_window(seeker, tried), tried, 4 * events);
        if (found.crowded_at) {
            crowd = found.crowded_at;
        } else if (tried.first == floor) {
            break;
        } else if (found.has_events) {
            return tried.first;
        } else {
            width = 8 * UnsignedWide{distance(tried.first, tried.last)} + 8;
            tried.last = tried.first - 1;
        }
    }
    return window.first;
}

}  // namespace muster::trace
