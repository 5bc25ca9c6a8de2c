#include <muster/trace/query/filter.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/text/spelling.hpp>

#include <fmt/ranges.h>

#include <fnmatch.h>

#include <algorithm>

namespace muster::trace {
namespace {

std::vector<bool> matching(const Context& context, const std::vector<Name>& names, std::string Name::* part,
                           std::string_view what, std::span<const std::string> globs) {
    std::vector<bool> flags(globs.empty() ? 0 : names.size());
    for (const std::string& glob : globs) {
        // "operator[]" and "f(int*)" are names first.
        const bool is_name = std::ranges::find(names, glob, part) != names.end();
        bool found = false;
        for (std::size_t id = 0; id < names.size(); ++id) {
            const std::string& text = names[id].*part;
            if (is_name ? text == glob : ::fnmatch(glob.c_str(), text.c_str(), 0) == 0) {
                flags[id] = found = true;
            }
        }
        if (!found) {
            std::vector<std::string> texts(names.size());
            std::ranges::transform(names, texts.begin(), part);
            context.note(fmt::format("no {} matches '{}'; {}", what, glob,
                                     suggest(glob, texts, "'muster trace ls' lists them")));
        }
    }
    return flags;
}

// As in "3", "0-3" or "0-14:2".
struct RangeText {
    RangeText(std::string_view item, std::string_view what) {
        const std::vector<std::string_view> parts = split(item, ":");
        const std::vector<std::string_view> ends = split(parts[0], "-");
        if (ends.size() > 2 || parts.size() > ends.size() || trim(ends.front()).empty() || trim(ends.back()).empty()) {
            fail(Fault::usage, "{}: '{}' is neither a {} nor a range such as 0-3", what, item,
                 what == "--thread" ? "thread" : "rank");
        }
        first = ends.front();
        last = ends.back();
        stride = parts.size() == 2 ? parse_integer(parts[1], what, 1) : 1;
    }

    std::string_view first;
    std::string_view last;
    std::int64_t stride;
};

bool is_thread(const std::string& choice, const LocationInfo& info) {
    if (!is_thread_numbers(choice)) {
        return std::ranges::any_of(
            std::array{info.name, std::string(short_name(info.name))},
            [&](const std::string& name) { return name == choice || ::fnmatch(choice.c_str(), name.c_str(), 0) == 0; });
    }
    bool is_among = false;
    for (const std::string_view item : split(choice, ",")) {
        const RangeText range(item, "--thread");
        const std::int64_t first = parse_integer(range.first, "--thread", 0);
        const std::int64_t last = parse_integer(range.last, "--thread", first);
        const std::int64_t own = info.location.thread;
        is_among = is_among || (first <= own && own <= last && (own - first) % range.stride == 0);
    }
    return is_among;
}

}  // namespace

std::span<const Event> events_within(const Slice& slice, const Run& run, const Window& window) {
    const std::span<const Event> all = slice.events_of(run);
    const auto begin = std::ranges::lower_bound(all, window.first, {}, &Event::time);
    return {begin, std::ranges::upper_bound(begin, all.end(), window.last, {}, &Event::time)};
}

Window narrowest_window(const Filter& filter) {
    Window window = filter.window;
    window.only.kinds = filter.kinds;
    if (!filter.names.empty()) {
        window.only.names = [flags = std::make_shared<const std::vector<bool>>(filter.names)](NameId name) {
            return name >= flags->size() || (*flags)[name];
        };
    }
    return window;
}

void Filter::apply(Slice& slice) const {
    std::size_t runs = 0;
    std::uint32_t events = 0;
    for (const Run run : slice.runs) {
        const std::uint32_t begin = events;
        if (admits(run.location)) {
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
        const RangeText range(item, what);
        const Rank first = known_rank(range.first);
        const Rank last = known_rank(range.last);
        if (last < first) {
            fail(Fault::usage, "{}: the range '{}' ends before it starts", what, item);
        }
        for (auto rank = std::ranges::lower_bound(ranks, first); rank != ranks.end() && *rank <= last; ++rank) {
            if ((*rank - first) % range.stride == 0) {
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
    return matching(context, definitions.names, &Name::text, "name", globs);
}

std::vector<bool> NameChoice::flags(const Context& context, const Definitions& definitions) const {
    if (is_everything()) {
        return {};
    }
    const std::vector<bool> named = names_matching(context, definitions, names);
    const std::vector<bool> in_category = matching(context, definitions.names, &Name::category, "category", categories);
    const std::vector<bool> left_out = names_matching(context, definitions, excluded);
    std::vector<bool> all(definitions.names.size());
    for (std::size_t id = 0; id < all.size(); ++id) {
        all[id] = (named.empty() || named[id]) && (in_category.empty() || in_category[id]) &&
                  (left_out.empty() || !left_out[id]);
    }
    return all;
}

std::string_view short_name(std::string_view thread) {
    const std::size_t colon = thread.rfind(": ");
    if (colon == std::string_view::npos) {
        return thread;
    }
    const std::string_view own = thread.substr(colon + 2);
    const std::size_t bracket = own.find(" (");
    if (!own.starts_with("thread ")) {
        return own;
    }
    return bracket != std::string_view::npos && own.ends_with(')') ? own.substr(bracket + 2, own.size() - bracket - 3)
                                                                   : thread.substr(0, colon);
}

std::optional<std::vector<Location>> threads_matching(const Context& context, std::span<const LocationInfo> locations,
                                                      std::span<const std::string> choices) {
    if (choices.empty()) {
        return std::nullopt;
    }
    std::vector<Location> chosen;
    for (const std::string& choice : choices) {
        const std::size_t before = chosen.size();
        for (const LocationInfo& info : locations) {
            if (is_thread(choice, info)) {
                chosen.push_back(info.location);
            }
        }
        if (chosen.size() == before) {
            context.note(fmt::format("no thread matches '{}'; 'muster trace stats --by thread' lists them", choice));
        }
    }
    std::ranges::sort(chosen);
    return chosen;
}

}  // namespace muster::trace
