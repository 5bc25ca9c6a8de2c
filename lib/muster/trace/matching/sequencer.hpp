#pragma once

#include <muster/trace/matching/series.hpp>

#include <unordered_map>

namespace muster::trace {

/// Numbers one rank's messages and collectives in the order in which it posted them. It is for a running job, which
/// has no budget and must not wait for a file.
class Sequencer {
public:
    void number(Kind kind, Detail& detail) { take_number(counters_[Series::of(0, kind, detail)], detail); }

private:
    struct Hash {
        std::size_t operator()(const Series& series) const noexcept {
            return series.rank_and_communicator * 0x9E3779B97F4A7C15 + series.peer_and_tag;
        }
    };

    std::unordered_map<Series, std::uint64_t, Hash> counters_;
};

}  // namespace muster::trace
