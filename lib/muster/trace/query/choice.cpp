#include <muster/trace/query/choice.hpp>

#include <muster/base/fail.hpp>

namespace muster::trace {

Time resolve(const Moment& moment, const Trace& trace) {
    const Extent extent = trace.summary() ? trace.summary()->total() : Extent();
    if (extent.events == 0) {
        return moment.offset;
    }
    const Time time = moment.resolve(extent.first, extent.last);
    if (moment.anchor == Moment::Anchor::zero && (time < extent.first || time > extent.last)) {
        trace.context().note(
            fmt::format("{} lies outside the trace, which runs from {} to {}; start+TIME counts from its start",
                        moment.typed, seconds_text(extent.first), seconds_text(extent.last)));
    }
    return time;
}

void Choice::set(std::string_view option, const std::string& value) {
    const std::map<std::string_view, std::vector<std::string>*> lists{
        {"thread", &threads}, {"name", &names.names}, {"category", &names.categories}, {"exclude", &names.excluded}};
    if (lists.contains(option)) {
        lists.at(option)->push_back(value);
    } else if (option == "since" || option == "until") {
        (option == "since" ? since : until) = parse_moment(value, "--" + std::string(option));
    } else if (option == "rank") {
        ranks = ranks ? *ranks + "," + value : value;
    } else if (option == "kind") {
        kinds = kinds.value_or(0) | parse_kinds(value, "--kind");
    } else {
        throw Error(Fault::usage, fmt::format("there is no option '{}'", option),
                    "a filter has since, until, rank, thread, name, category, exclude and kind");
    }
}

Filter Choice::filter_for(const Trace& trace) const {
    Filter filter{.names = names.flags(trace.context(), trace.definitions()),
                  .kinds = kinds.value_or(Filter::all_kinds),
                  .threads = threads_matching(trace.context(), trace.definitions().locations, threads)};
    Window& window = filter.window;
    if (ranks) {
        window.ranks = parse_ranks(*ranks, "--rank", ranks_of(trace.definitions()));
    }
    if (since) {
        window.first = resolve(*since, trace);
    }
    if (until) {
        const Time end = resolve(*until, trace);
        if (end < window.first) {
            fail(Fault::usage, "{} lies before {}", until->typed, since->typed);
        }
        window.first = end == window.first ? latest_time : window.first;
        window.last = std::max(end, earliest_time + 1) - 1;
    }
    return filter;
}

}  // namespace muster::trace
