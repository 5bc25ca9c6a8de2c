#include <muster/formats/trace/mpe/clog2/layout/timeline.hpp>

#include <muster/base/fail.hpp>

namespace muster::formats::clog2 {

void Timeline::follow(const Record& record) {
    if (record.type() == Type::time_shift) {
        // A merged file's times have had their shifts.
        shift_ = merged_ ? 0 : record.at<double>(24);
    } else if (record.integer(32) >= 0) {
        world_ranks_[{record.integer(28), record.integer(32)}] = record.integer(36);
    }
}

trace::Rank Timeline::rank_in_other(std::int32_t comm, std::int32_t rank) const {
    const auto found = world_ranks_.find({comm, rank});
    if (found == world_ranks_.end()) {
        malformed("a record comes from rank {} of communicator {}, which no record has introduced", rank, comm);
    }
    return found->second;
}

Timeline::Track& Timeline::track_of(trace::Rank rank, std::int32_t thread) {
    if (rank < 0 || rank > trace::max_rank || thread < 0) {
        malformed("a record comes from rank {}, thread {}", rank, thread);
    }
    if (!merged_ && !tracks_.empty() && tracks_.begin()->first.rank != rank) {
        malformed("the file of rank {} holds a record of rank {}", tracks_.begin()->first.rank, rank);
    }
    const trace::Location location{.rank = rank, .thread = static_cast<std::uint32_t>(thread)};
    return tracks_.try_emplace(location, Track{.location = location}).first->second;
}

void Timeline::throw_bad_time(double seconds) {
    malformed("a record has the time {}, or an impossible shift", seconds);
}

}  // namespace muster::formats::clog2
