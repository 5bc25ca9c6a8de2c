#pragma once

#include <muster/trace/query/search.hpp>
#include <muster/trace/source.hpp>

#include <span>
#include <string>
#include <vector>

namespace muster::trace {

/// The events of a run that lie in the window's times.
[[nodiscard]] std::span<const Event> events_within(const Slice& slice, const Run& run, const Window& window);

/// The filter's window, for a reader that looks at no event which the filter leaves out.
[[nodiscard]] Window narrowest_window(const Filter& filter);

/// From "0-3,8" or "0-14:2". Throws if a rank that is written out is none of `ranks`, which ascend.
[[nodiscard]] MUSTER_INTERNAL RankSet parse_ranks(std::string_view text, std::string_view what,
                                                  std::span<const Rank> ranks);
/// From "send,recv".
[[nodiscard]] MUSTER_INTERNAL std::uint8_t parse_kinds(std::string_view text, std::string_view what);

/// Globs, as they were typed.
struct NameChoice {
    std::vector<std::string> names;
    std::vector<std::string> categories;
    std::vector<std::string> excluded;

    [[nodiscard]] bool is_everything() const { return names.empty() && categories.empty() && excluded.empty(); }
    /// For `Filter::names`. A glob that finds nothing draws a note.
    [[nodiscard]] MUSTER_INTERNAL std::vector<bool> flags(const Context& context, const Definitions& definitions) const;
};

[[nodiscard]] inline bool is_thread_numbers(std::string_view choice) {
    return choice.find_first_not_of("0123456789,-: ") == std::string_view::npos;
}
/// For `Filter::threads`. Each of `choices` is numbers, as in "0,2-3", or else a glob for the threads' names.
[[nodiscard]] MUSTER_INTERNAL std::optional<std::vector<Location>> threads_matching(
    const Context& context, std::span<const LocationInfo> locations, std::span<const std::string> choices);
/// The part of a thread's name that tells it from the others: "stream 7" of "python (GPU 0): stream 7".
[[nodiscard]] std::string_view short_name(std::string_view thread);

}  // namespace muster::trace
