#pragma once

#include <muster/formats/trace/perfetto/module/packets.hpp>
#include <muster/trace/open_states.hpp>

namespace muster::formats::perfetto {

/// One location's states as slices. An end closes the innermost slice of its track, so a state that does not nest needs
/// another track; and that shows only at its leave. So a begin waits for its end, since Perfetto sorts by time. Only
/// where something inside starts at the same time, and the order in the file decides, is it written sooner.
class Timeline {
public:
    /// It adds what its open states weigh to `weight`, as `OpenStates` counts that.
    Timeline(Packets& packets, Track process, Track thread, std::string name, std::uint64_t& weight)
        : packets_(&packets),
          process_(process),
          thread_(thread),
          name_(std::move(name)),
          weight_(&weight),
          states_(weight) {}

    [[nodiscard]] Track process() const { return process_; }
    [[nodiscard]] const std::string& name() const { return name_; }

    void enter(trace::Time time, trace::NameId name, ByteView attributes);
    /// False if it closes nothing.
    [[nodiscard]] bool leave(trace::Time time, trace::NameId name, ByteView attributes);
    /// Sets its track.
    void add_instant(TrackEvent event);
    /// Ties a flow to the innermost state. False if there is none that can take it.
    [[nodiscard]] bool tie(std::uint64_t flow, trace::FlowPhase phase);
    /// Returns how many states were open.
    std::size_t close_all(trace::Time time);

private:
    enum class Begin : std::uint8_t { waiting, written, displaced };
    /// What few states have.
    struct Extras {
        /// Set if it has been cut in two.
        std::optional<trace::Time> resumes_at;
        std::vector<std::uint64_t> starting_flows;
        std::vector<std::uint64_t> passing_flows;
        std::vector<std::uint64_t> ending_flows;
        /// What the flows have added to the weight.
        std::uint64_t weight = 0;
    };

    class OpenState {
    public:
        Begin begin = Begin::waiting;

        [[nodiscard]] const Extras& extras() const {
            static const Extras none;
            return extras_ ? *extras_ : none;
        }
        [[nodiscard]] Extras& own_extras() { return *(extras_ ? extras_ : extras_ = std::make_unique<Extras>()); }

    private:
        std::unique_ptr<Extras> extras_;
    };

    struct Lane {
        Track track;
        trace::Time free_from;
    };

    void write_begin(std::size_t position, Track track);
    void write_begins_at(trace::Time time, std::size_t end);
    [[nodiscard]] Track lane_for(trace::Time start, trace::Time end);

    Packets* packets_;
    Track process_;
    Track thread_;
    std::string name_;
    std::uint64_t* weight_;
    trace::StateStack states_;
    /// One for each of `states_`.
    std::vector<OpenState> slices_;
    std::vector<Lane> lanes_;
};

}  // namespace muster::formats::perfetto
