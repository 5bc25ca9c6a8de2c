#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/open_states.hpp>

#include <map>

namespace muster::formats::chrome {

/// An event that is not written in the plain way on the track of its location.
struct Mark {
    /// In place of a track: a leave that closes nothing, or a flow with no state around it.
    static constexpr std::uint32_t alone = UINT32_MAX;

    std::uint32_t event;
    /// A side track, from 1.
    std::uint32_t track;
};

/// Chooses the tracks of an output. A viewer's end closes the innermost slice of its track, so a state that is left
/// while later ones are open goes on a side track. That is known only at its leave.
class Tracks {
public:
    struct OfLocation {
        trace::LocationInfo info;
        std::uint32_t pid = 0;
        /// Those of the side tracks follow it.
        std::uint32_t tid = 0;
        /// For each side track, the tag of its latest leave.
        std::vector<std::uint64_t> sides;
    };

    Tracks(const Context& context, const trace::Definitions& definitions);

    /// Takes the next slice, and returns its marks, except those of its enters.
    [[nodiscard]] Buffer<Mark> add(const trace::Slice& slice);
    /// Gives out the pids and tids.
    void finish();

    /// Sets the tracks of the marked enters, by their places in the slice with this number. The numbers must ascend.
    void mark_enters(std::size_t slice, std::span<std::uint32_t> tracks);
    [[nodiscard]] const std::map<trace::Location, OfLocation>& locations() const { return locations_; }
    /// By name: whether an event has it.
    [[nodiscard]] const std::vector<bool>& used_names() const { return used_names_; }

private:
    struct Enter {
        std::uint64_t tag;
        std::uint32_t track;

        bool operator<(const Enter& other) const { return tag < other.tag; }
    };

    std::optional<std::uint32_t> leave(OfLocation& location, trace::StateStack& stack, trace::NameId name,
                                       std::uint64_t tag);

    std::map<trace::Location, OfLocation> locations_;
    trace::OpenStates open_;
    Quota quota_;
    std::uint64_t slices_ = 0;
    /// Of the states on side tracks.
    RecordSorter<Enter> enters_;
    const Enter* next_enter_ = nullptr;
    std::vector<bool> used_names_;
};

}  // namespace muster::formats::chrome
