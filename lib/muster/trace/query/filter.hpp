#pragma once

#include <muster/trace/source.hpp>

#include <span>
#include <string>
#include <vector>

namespace muster::trace {

/// A choice of events.
struct MUSTER_API Filter {
    static constexpr std::uint8_t all_kinds = 0xFF;

    Window window;
    /// A flag for each of the trace's names. Empty: all.
    std::vector<bool> names;
    /// A bit for each `Kind`.
    std::uint8_t kinds = all_kinds;
    /// Only the enters and leaves of states that have so many others open around them.
    std::optional<std::size_t> depth;

    [[nodiscard]] bool admits(NameId name) const { return names.empty() || names[name]; }
    [[nodiscard]] bool admits(const Event& event) const {
        return (kinds >> static_cast<unsigned>(event.kind()) & 1U) != 0 && admits(event.name);
    }
    [[nodiscard]] bool is_everything() const {
        return window.is_everything() && names.empty() && kinds == all_kinds && !depth;
    }
    /// Removes the other events from a grouped slice. It knows nothing of `depth`.
    void apply(Slice& slice) const;
};

/// The events of a run that lie in the window's times.
[[nodiscard]] std::span<const Event> events_within(const Slice& slice, const Run& run, const Window& window);

/// From "0-3,8" or "0-14:2". Throws if a rank that is written out is none of `ranks`, which ascend.
[[nodiscard]] MUSTER_API RankSet parse_ranks(std::string_view text, std::string_view what, std::span<const Rank> ranks);
/// From "send,recv".
[[nodiscard]] MUSTER_API std::uint8_t parse_kinds(std::string_view text, std::string_view what);
/// Flags the names that are one of `globs`, or else match one. A glob that finds nothing draws a note.
[[nodiscard]] MUSTER_API std::vector<bool> names_matching(const Context& context, const Definitions& definitions,
                                                          std::span<const std::string> globs);

}  // namespace muster::trace
