#pragma once

#include <muster/formats/trace/mpe/clog2/layout/preamble.hpp>
#include <muster/formats/trace/mpe/clog2/layout/recent.hpp>
#include <muster/formats/trace/mpe/clog2/layout/records.hpp>
#include <muster/trace/summary.hpp>

#include <map>

namespace muster::formats::clog2 {

/// Says where and when each record happened, by following the records before it. The survey and the reading both
/// go through one of these, and so agree.
class Timeline {
public:
    struct Track {
        trace::Location location;
        trace::Extent extent;
        std::uint64_t held = 0;
    };

    explicit Timeline(const Preamble& preamble) : merged_(preamble.merged) {}

    /// For every communicator and time shift record.
    void follow(const Record& record);

    [[nodiscard]] trace::Rank world_rank(const Record& record) {
        if (record.comm() == world_id) [[likely]] {
            return record.rank();
        }
        return rank_in_other(record.comm(), record.rank());
    }

    /// Counts an event. Its time is then the track's `extent.last`.
    const Track& place(const Record& record) {
        const trace::Rank rank = world_rank(record);
        const std::int32_t thread = record.thread();
        Track& track = recent_.get(rank, thread, [&]() -> Track& { return track_of(rank, thread); });
        const std::optional<trace::Time> time = trace::from_seconds(record.seconds() + shift_);
        if (!time) [[unlikely]] {
            throw_bad_time(record.seconds());
        }
        track.held += static_cast<std::uint64_t>(*time < track.extent.last);
        track.extent.last = std::max(track.extent.last, *time);
        track.extent.first = std::min(track.extent.first, track.extent.last);
        ++track.extent.events;
        return track;
    }

    /// Some may have no events, if an error came first.
    [[nodiscard]] const std::map<trace::Location, Track>& tracks() const { return tracks_; }

private:
    [[gnu::noinline]] trace::Rank rank_in_other(std::int32_t comm, std::int32_t rank) const;
    Track& track_of(trace::Rank rank, std::int32_t thread);
    [[noreturn]] static void throw_bad_time(double seconds);

    bool merged_;
    double shift_ = 0;
    std::map<std::pair<std::int32_t, std::int32_t>, trace::Rank> world_ranks_;
    std::map<trace::Location, Track> tracks_;
    Recent<Track> recent_;
};

}  // namespace muster::formats::clog2
