#pragma once

// What the sinks for Perfetto and for Chrome JSON share, since one viewer reads both.

#include <muster/base/threads/parallel.hpp>
#include <muster/formats/trace/block_store.hpp>
#include <muster/formats/trace/viewer/tracks.hpp>

namespace muster::formats::viewer {

/// Keeps a trace's events in their native encoding until all have come, and then gives them back with their cues.
class MUSTER_INTERNAL Plan {
public:
    /// Whether the format has flows, or only arrows that a sink has to put on their slices.
    enum class Flows : bool { as_events, as_tips };

    /// The arguments must outlive it.
    Plan(const Context& context, const trace::Definitions& definitions, Flows flows);
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;

    /// As that of a sink.
    [[nodiscard]] Commit prepare(const trace::SlicePointer& slice);
    /// After the last commit, and before all that follows here.
    void finish();

    /// Null at the end.
    [[nodiscard]] std::shared_ptr<const Sheet> next();
    [[nodiscard]] Arrows& arrows() { return arrows_; }
    [[nodiscard]] const Arrows& arrows() const { return arrows_; }
    [[nodiscard]] const trace::Extent& extent() const { return extent_; }
    [[nodiscard]] const std::map<trace::Location, Tracks::OfLocation>& locations() const { return tracks_.locations(); }
    /// Safe on any thread.
    [[nodiscard]] Bytes leave_attributes(const Extra& extra) const {
        return tracks_.leave_attributes().read(extra.leave_attributes);
    }
    /// By name: whether an event has it.
    [[nodiscard]] std::vector<bool> used_names() const { return {kinds_of_names_.begin(), kinds_of_names_.end()}; }
    /// Whether the name of a message or a collective is that of a state too. A query would count such a slice twice.
    [[nodiscard]] bool names_a_state(trace::NameId name) const { return names_a_state_[name]; }

private:
    struct Kept {
        trace::Time base;
        BlockStore::Block events;
        BlockStore::Block notes;
    };
    struct Wait {
        trace::Time time = 0;
        std::uint64_t turn = 0;
    };

    void add(const trace::Slice& slice, Kept kept);
    void find_names_of_states();

    const Context* context_;
    const trace::Definitions* definitions_;
    BlockStore store_;
    Arrows arrows_;
    Tracks tracks_;
    Turns turns_;
    std::vector<Kept> kept_;
    std::size_t given_ = 0;
    trace::Extent extent_;
    /// A bit for each kind.
    std::vector<std::uint8_t> kinds_of_names_;
    std::vector<bool> names_a_state_;
    /// Each location's latest.
    std::map<trace::Location, Wait> waits_;
};

}  // namespace muster::formats::viewer
