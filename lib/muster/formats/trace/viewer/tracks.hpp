#pragma once

#include <muster/base/memory/paged_map.hpp>
#include <muster/formats/trace/viewer/arrows.hpp>
#include <muster/formats/trace/viewer/binding.hpp>
#include <muster/trace/open_states.hpp>

#include <map>

namespace muster::formats::viewer {

/// Follows each location's events, to give them their cues in a second pass. A viewer's slices must nest, so a state
/// that is left while later ones are open goes on a side track. That, like its length, is known only at its leave.
class Tracks {
public:
    struct OfLocation {
        trace::LocationInfo info;
        std::uint32_t pid = 0;
        /// Those of the side tracks follow it.
        std::uint32_t tid = 0;
        /// For each side track, the tag of its latest leave.
        std::vector<Tag> sides;
    };

    /// It gives the points of flows and messages to `arrows`.
    Tracks(const Context& context, const trace::Definitions& definitions, Arrows& arrows);

    /// Takes the next block, and returns the notes that `fill` needs for it.
    [[nodiscard]] Bytes add(const trace::Slice& slice, Tag first_tag);
    /// Gives out the pids and tids.
    void finish();
    /// Makes the cues, but for their turns, and the extras. The blocks must come in their order again.
    void fill(Sheet& sheet, ByteView notes);

    [[nodiscard]] const std::map<trace::Location, OfLocation>& locations() const { return locations_; }
    [[nodiscard]] const Store& leave_attributes() const { return leave_attributes_; }

private:
    /// A slice as flows refer to it.
    struct Anchor {
        Tag tag;
        trace::Time start;
    };
    struct Flags {
        bool has_flow = false;
        bool has_child_at_start = false;
    };
    /// How far a location has come.
    struct Walk {
        OfLocation* tracks = nullptr;
        trace::StateStack* stack = nullptr;
        /// One for each state of the stack.
        std::vector<Flags> flags;
        /// The slice that began last, and whether a flow can still be folded into it.
        std::optional<Anchor> latest;
        bool can_fold = false;
        /// When a slice last ended, and when one last did so at the very time of a flow around it.
        trace::Time last_end = trace::earliest_time;
        std::optional<trace::Time> last_tight_flow;
        /// The flows that wait for the next slice.
        std::vector<Arrows::Point> waiting;
        /// The events at the time `now` so far; and while all are leaves from the inside out, the last one's enter.
        trace::Time now = trace::earliest_time;
        std::uint64_t count = 0;
        Tag last_left = UINT64_MAX;
    };
    /// What an event learns from a later block, or has no room for in the notes.
    struct Mark {
        Tag tag;
        /// Unless the mark is for a folded flow.
        Cue cue;
        Extra extra;

        bool operator<(const Mark& other) const { return tag < other.tag; }
    };
    /// Of a state whose flows depend on its leave.
    struct Fate {
        trace::Time end;
        std::uint32_t track;
    };
    struct Counter {
        trace::Rank rank;
        trace::NameId name;
        auto operator<=>(const Counter&) const = default;
    };
    struct Setters {
        std::uint32_t first_thread;
        bool are_several = false;
    };
    /// The event at hand.
    struct Step {
        const trace::Slice& slice;
        const trace::Event& event;
        Turns::Place place;
    };

    void follow(Walk& walk, const Step& step);
    void begin_slice(Walk& walk, const Step& step);
    void add_instant(Walk& walk, const Step& step);
    void add_message(const Step& step);
    void leave(Walk& walk, const Step& step);
    void add_flow(Walk& walk, const Step& step);
    [[nodiscard]] static std::uint32_t side_for(OfLocation& tracks, Tag entered, Tag left);
    static void read_leave(Sheet& sheet, std::uint32_t at, ByteReader& notes);
    void read_flow(Sheet& sheet, std::uint32_t at, ByteReader& notes);

    Arrows* arrows_;
    std::map<trace::Location, OfLocation> locations_;
    std::map<trace::Location, Walk> walks_;
    trace::OpenStates open_;
    Quota quota_;
    std::uint64_t waiting_flows_ = 0;
    Bytes notes_;
    Store leave_attributes_;
    RecordSorter<Mark> marks_;
    const Mark* next_mark_ = nullptr;
    PagedMap<Tag, Fate> fates_;
    PagedMap<Counter, Setters> counters_;
};

}  // namespace muster::formats::viewer
