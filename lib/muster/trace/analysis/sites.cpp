#include <muster/trace/analysis/sites.hpp>

#include <muster/trace/analysis/call_attributes.hpp>
#include <muster/trace/name_quota.hpp>
#include <muster/trace/open_states.hpp>
#include <muster/trace/query/extract.hpp>

#include <map>

namespace muster::trace {
namespace {

class SiteCounter {
public:
    SiteCounter(const Context& context, const Filter& filter)
        : filter_(&filter), open_quota_(quota_for_following(context)), row_quota_(context) {}

    void add(const Slice& slice) {
        last_time_ = slice.last_time();
        open_quota_.require(open_.weight());
        for (const Run& run : slice.runs) {
            StateStack& open = open_.of(run.location);
            Time& previous = previous_[run.location];
            for (const Event& event : slice.events_of(run)) {
                pass_time(open, previous, event.time);
                add(open, slice, event);
            }
        }
    }

    /// `end` is where states without a leave end, if that is known.
    std::vector<SiteStatistics> finish(std::optional<Time> end) {
        for (auto& [location, previous] : previous_) {
            pass_time(open_.of(location), previous, end.value_or(last_time_));
        }
        std::erase_if(rows_, [this](const SiteStatistics& row) {
            return !filter_->admits({.name = row.name, .packed = Event::pack(Kind::enter)});
        });
        std::ranges::sort(rows_, [](const SiteStatistics& a, const SiteStatistics& b) {
            return std::tie(b.time, a.name, a.site, a.function) < std::tie(a.time, b.name, b.site, b.function);
        });
        return std::move(rows_);
    }

private:
    void pass_time(const StateStack& open, Time& previous, Time now) {
        if (!open.states().empty()) {
            rows_[open.states().back().tag].time += distance(previous, now);
        }
        previous = now;
    }

    void add(StateStack& open, const Slice& slice, const Event& event) {
        const CallAttributes attributes = CallAttributes::of(slice.attributes(event));
        if (event.kind() == Kind::enter) {
            open.enter({.start = event.time, .name = event.name, .tag = row_of(event.name, attributes)});
            ++rows_[open.states().back().tag].calls;
        } else if (event.kind() != Kind::leave && !open.states().empty()) {
            add_bytes(open.states().back(),
                      is_communication(event.kind()) ? slice.detail(event).bytes : attributes.bytes);
        } else if (const auto position = event.kind() == Kind::leave ? open.find(event.name) : std::nullopt) {
            add_bytes(open.remove(*position), attributes.bytes);
        }
    }

    void add_bytes(const OpenState& state, std::int64_t bytes) {
        if (std::optional<Total>& sum = rows_[state.tag].bytes; bytes >= 0) {
            sum = sum.value_or(0) + static_cast<Total>(bytes);
        }
    }

    std::size_t row_of(NameId name, const CallAttributes& call) {
        auto found = places_.find(std::tuple(name, call.site, call.function));
        if (found == places_.end()) {
            // A row takes about the memory of a name.
            row_quota_.add(Name{.text = std::string(call.site), .category = std::string(call.function)});
            found = places_.try_emplace({name, std::string(call.site), std::string(call.function)}, rows_.size()).first;
            rows_.push_back({.name = name, .site = std::string(call.site), .function = std::string(call.function)});
        }
        return found->second;
    }

    const Filter* filter_;
    OpenStates open_;
    Quota open_quota_;
    NameQuota row_quota_;
    std::unordered_map<Location, Time, LocationHash> previous_;
    std::map<std::tuple<NameId, std::string, std::string>, std::size_t, std::less<>> places_;
    std::vector<SiteStatistics> rows_;
    Time last_time_ = earliest_time;
};

}  // namespace

std::vector<SiteStatistics> measure_sites(const Trace& trace, const Filter& filter) {
    SiteCounter counter(trace.context(), filter);
    for_each_slice(
        trace.context(), *extract(trace, {.window = filter.window}), [&](const Slice& slice) { counter.add(slice); },
        filter.window.is_everything() ? trace.event_count() : 0);
    std::vector<SiteStatistics> rows =
        counter.finish(trace.summary() ? std::optional(trace.summary()->total().last) : std::nullopt);
    if (std::ranges::all_of(rows, &std::string::empty, &SiteStatistics::site)) {
        trace.context().note("no state has a call site; 'muster trace record' logs those of MPI calls");
    }
    return rows;
}

}  // namespace muster::trace
