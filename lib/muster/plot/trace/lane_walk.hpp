#pragma once

#include <muster/trace/open_states.hpp>
#include <muster/trace/query/extract.hpp>

namespace muster::plot {

/// The part of a trace that a timeline shows: a lane for each location, from one time to another.
class LaneWalk {
public:
    /// Throws if the filter leaves no time. With a depth, states that lie deeper count as the one around them. A
    /// profiler's own span is left out, unless the filter chooses names.
    LaneWalk(const trace::Trace& trace, trace::Filter filter);

    [[nodiscard]] const std::vector<trace::Location>& lanes() const { return lanes_; }
    /// Some of the lanes, and at least one. Where a profiler's own span is left out, so is the time that only it
    /// covers.
    void keep(std::vector<trace::Location> lanes, const trace::Extent& of_states);
    [[nodiscard]] std::size_t lane_of(trace::Location location) const;
    [[nodiscard]] std::size_t rank_count() const;
    /// Its rank; `with_thread`, also the number and the name of that.
    [[nodiscard]] std::string label_of(std::size_t lane, bool with_thread) const;
    [[nodiscard]] const trace::Trace& trace() const { return *trace_; }
    [[nodiscard]] trace::Time first() const { return first_; }
    /// In nanoseconds; at least 1.
    [[nodiscard]] double length() const { return std::max(since_first(last_), 1.0); }
    [[nodiscard]] double since_first(trace::Time time) const {
        return static_cast<double>(trace::distance(first_, time));
    }

    /// Calls `on_stretch(lane, name, from, to)` for each time in which one state is the innermost, and
    /// `on_event(lane, event, detail)` for each event that neither begins nor ends a state.
    template <class OnStretch, class OnEvent>
    void run(const OnStretch& on_stretch, const OnEvent& on_event) const {
        Quota quota = trace::quota_for_following(trace_->context());
        std::uint64_t open_states = 0;
        std::vector<Track> tracks(lanes_.size());
        for (Track& track : tracks) {
            track.open = trace::StateStack(open_states);
        }
        const auto advance = [&](std::size_t lane, trace::Time time) {
            Track& track = tracks[lane];
            const std::span<const trace::OpenState> open = track.open.states();
            std::size_t shown = open.empty() ? 0 : std::min(open.size() - 1, depth_) + 1;
            while (shown > 0 && !chosen_.admits(open[shown - 1].name)) {
                --shown;
            }
            if (shown > 0 && time > track.reached) {
                on_stretch(lane, open[shown - 1].name, track.reached, time);
            }
            track.reached = time;
        };
        const auto visit = [&](const trace::Slice& slice) {
            for (const trace::Run& run : slice.runs) {
                const std::size_t lane = lane_of(run.location);
                for (const trace::Event& event : slice.events_of(run)) {
                    if (event.kind() <= trace::Kind::leave) {
                        advance(lane, event.time);
                        tracks.at(lane).take(event);
                    } else if (chosen_.admits(event.name)) {
                        on_event(lane, event, slice.detail(event));
                    }
                }
            }
            quota.require(open_states);
        };
        for_each_slice(trace_->context(), *extract(*trace_, filter_), visit,
                       filter_.is_everything() ? trace_->event_count() : 0);
        for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
            advance(lane, last_);
        }
    }

private:
    struct Track {
        trace::StateStack open;
        trace::Time reached = 0;

        void take(const trace::Event& event) {
            if (event.kind() == trace::Kind::enter) {
                open.enter({.start = event.time, .name = event.name});
            } else if (const std::optional<std::size_t> position = open.find(event.name)) {
                open.remove(*position);
            }
        }
    };

    const trace::Trace* trace_;
    trace::Filter filter_;
    std::size_t depth_;
    /// With a depth the names are chosen here, since the other states count towards it.
    trace::Filter chosen_;
    bool hides_bookkeeping_ = false;
    std::vector<trace::Location> lanes_;
    trace::Time first_ = 0;
    trace::Time last_ = 0;
};

}  // namespace muster::plot
