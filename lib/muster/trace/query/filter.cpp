#include <muster/trace/query/filter.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/text/spelling.hpp>

#include <fmt/ranges.h>

#include <fnmatch.h>

#include <algorithm>

namespace muster::trace {

std::span<const Event> events_within(const Slice& slice, const Run& run, const Window& window) {
    const std::span<const Event> all = slice.events_of(run);
    const auto begin = std::ranges::lower_bound(all, window.first, {}, &Event::time);
    return {begin, std::ranges::upper_bound(begin, all.end(), window.last, {}, &Event::time)};
}

void Filter::apply(Slice& slice) const {
    std::size_t runs = 0;
    std::uint32_t events = 0;
    for (const Run run : slice.runs) {
        const std::uint32_t begin = events;
        if (window.ranks.contains(run.location.rank)) {
            for (const Event event : events_within(slice, run, window)) {
                slice.events[events] = event;
                events += static_cast<std::uint32_t>(admits(event));
            }
        }
        if (events > begin) {
            slice.runs[runs++] = {.location = run.location, .begin = begin, .end = events};
        }
    }
    slice.runs.resize(runs);
    slice.events.resize(events);
}

RankSet parse_ranks(std::string_view text, std::string_view what, std::span<const Rank> ranks) {
    const auto known_rank = [&](std::string_view digits) {
        const auto rank = static_cast<Rank>(parse_integer(digits, what, 0, max_rank));
        if (!std::ranges::binary_search(ranks, rank)) {
            constexpr std::size_t longest = 200;
            throw Error(Fault::usage, fmt::format("{}: the trace has no rank {}", what, rank),
                        ranks.empty() ? "" : "its ranks are " + RankList(ranks).text().substr(0, longest));
        }
        return rank;
    };
    std::vector<RankSet::Interval> intervals;
    for (const std::string_view item : split(text, ",")) {
        const std::vector<std::string_view> parts = split(item, ":");
        const std::vector<std::string_view> ends = split(parts[0], "-");
        if (ends.size() > 2 || parts.size() > ends.size() || trim(ends.front()).empty() || trim(ends.back()).empty()) {
            fail(Fault::usage, "{}: '{}' is neither a rank nor a range such as 0-3", what, item);
        }
        const Rank first = known_rank(ends.front());
        const Rank last = known_rank(ends.back());
        const std::int64_t stride = parts.size() == 2 ? parse_integer(parts[1], what, 1) : 1;
        if (last < first) {
            fail(Fault::usage, "{}: the range '{}' ends before it starts", what, item);
        }
        for (auto rank = std::ranges::lower_bound(ranks, first); rank != ranks.end() && *rank <= last; ++rank) {
            if ((*rank - first) % stride == 0) {
                intervals.push_back({.first = *rank, .last = *rank});
            }
        }
    }
    return RankSet(std::move(intervals));
}

std::uint8_t parse_kinds(std::string_view text, std::string_view what) {
    unsigned kinds = 0;
    for (const std::string_view item : split(text, ",")) {
        const std::optional<Kind> kind = kind_named(item);
        if (!kind) {
            throw Error(Fault::usage, fmt::format("{}: '{}' is not a kind of event", what, item),
                        fmt::format("the kinds are {}", fmt::join(kind_names, ", ")));
        }
        kinds |= 1U << static_cast<unsigned>(*kind);
    }
    return static_cast<std::uint8_t>(kinds);
}

std::vector<bool> names_matching(const Context& context, const Definitions& definitions,
                                 std::span<const std::string> globs) {
    const std::vector<Name>& names = definitions.names;
    std::vector<bool> flags(globs.empty() ? 0 : names.size());
    for (const std::string& glob : globs) {
        // "operator[]" and "f(int*)" are names first.
        const bool is_name = std::ranges::find(names, glob, &Name::text) != names.end();
        bool found = false;
        for (std::size_t id = 0; id < names.size(); ++id) {
            if (is_name ? names[id].text == glob : ::fnmatch(glob.c_str(), names[id].text.c_str(), 0) == 0) {
                flags[id] = found = true;
            }
        }
        if (!found) {
            std::vector<std::string> texts(names.size());
            std::ranges::transform(names, texts.begin(), &Name::text);
            context.note(
                fmt::format("no name matches '{}'; {}", glob, suggest(glob, texts, "'muster trace ls' lists them")));
        }
    }
    return flags;
}

}  // namespace muster::trace
