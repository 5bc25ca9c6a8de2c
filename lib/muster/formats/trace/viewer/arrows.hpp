#pragma once

#include <muster/formats/trace/viewer/turns.hpp>

namespace muster::formats::viewer {

/// Finds the arrows between slices. A flow has one to each step, and one from its latest step to each of its ends.
class MUSTER_INTERNAL Arrows {
public:
    /// A start, a step or an end, where a viewer comes upon it.
    struct Point {
        std::uint64_t id;
        Turns::Place place;
        Tag slice;
        trace::Time slice_start;
        /// Its order among the steps and ends of that time. An end that the start of a slice brings comes first.
        std::uint32_t tie = 0;
        trace::FlowPhase phase;
        bool is_message = false;

        [[nodiscard]] auto order() const {
            return std::tuple(is_message, id, place.time, phase != trace::FlowPhase::start, tie, phase, place.tag);
        }
        bool operator<(const Point& other) const { return order() < other.order(); }
    };
    /// One end of an arrow of a flow.
    struct Tip {
        Tag slice;
        /// Each arrow has its own.
        std::uint64_t id;
        /// It belongs on the end of its slice, which has begun no later than the one that the arrow comes from.
        bool is_late;
        auto operator<=>(const Tip&) const = default;
    };

    Arrows(const Context& context, const trace::Definitions& definitions, bool keeps_tips);

    /// Both ends of a message come to the same id without meeting, in every file. Safe on any thread.
    [[nodiscard]] std::uint64_t id_of(const trace::MessageKey& key) const;

    void add(const Point& point);
    /// After the points of a block, which has these times.
    void end_block(trace::Time first, trace::Time last);
    /// After the last block. Tells `turns` who has to wait.
    void settle(Turns& turns);
    /// The next of this slice's tips, if it has more. Ask for each slice, in the order of the tags.
    [[nodiscard]] std::optional<Tip> take_tip(Tag slice);

private:
    void draw(const Point& from, const Point& to, Turns& turns);

    bool keeps_tips_;
    /// A hash of each one's key.
    std::vector<std::uint64_t> communicators_;
    /// Those of the block so far.
    std::vector<Point> messages_;
    RecordSorter<Point> points_;
    RecordSorter<Tip> tips_;
    const Tip* next_tip_ = nullptr;
};

}  // namespace muster::formats::viewer
