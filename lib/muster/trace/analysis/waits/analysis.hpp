#pragma once

// Why a job was slow. See muster-trace-waits(1).

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/analysis/waits/history.hpp>
#include <muster/trace/query/search.hpp>

namespace muster::trace::waits {

struct TimeSums {
    /// By `WaitKind`.
    std::array<std::uint64_t, 3> waits{};
    std::uint64_t caused = 0;
    /// On the critical path.
    std::uint64_t critical = 0;

    [[nodiscard]] std::uint64_t waited() const { return waits[0] + waits[1] + waits[2]; }
    void include(const TimeSums& other);
};

/// The time of one activity on one rank.
struct Share {
    std::uint64_t time = 0;
    Rank rank = 0;
    ActivityId activity = 0;

    bool operator<(const Share& other) const {
        return std::tie(other.time, rank, activity) < std::tie(time, other.rank, other.activity);
    }
};

/// Any number of them, the largest first.
class Shares {
public:
    explicit Shares(const Context& context) : all_(context) {}

    void add(const Share& share) {
        all_.add(share);
        largest = std::min(largest, share);
    }
    /// They can be gone through once.
    [[nodiscard]] const Share* next() { return all_.next(); }

    Share largest;

private:
    RecordSorter<Share> all_;
};

struct Efficiency {
    double load_balance = 0;
    double communication = 0;

    [[nodiscard]] double parallel() const { return load_balance * communication; }
};

struct ListedWait {
    Time start = 0;
    Location location;
    std::uint64_t duration = 0;
    Rank partner = 0;
    ActivityId call = 0;
    WaitKind kind = WaitKind::late_sender;

    bool operator<(const ListedWait& other) const {
        return std::tie(start, location) < std::tie(other.start, other.location);
    }
};

struct Options {
    bool lists_waits = false;
    /// Gets the parts of the critical path, last first.
    std::function<void(Location, Time from, Time to)> on_path;
};

/// The whole trace is searched for causes. The filter chooses which waits are explained, and the time that the critical
/// path and the efficiencies are of.
struct MUSTER_INTERNAL Analysis {
    struct OfRank {
        TimeSums sums;
        /// Of its first thread that communicates. Unset for a GPU.
        std::optional<std::uint64_t> outside_mpi;
    };

    /// Repairs clocks that disagree, with a note, or else throws. `original` has a summary, and outlives this.
    Analysis(const Trace& original, const Filter& filter, const Options& options = {});

    /// With its clocks repaired, if they have been.
    Trace trace;
    bool is_repaired = false;
    /// Empty if there is an answer; otherwise why there is none.
    std::string lack;

    /// There may be other waits than those that are summed here.
    bool is_filtered = false;
    std::optional<Activities> activities;
    TimeSums total;
    /// The time of the run, and the sum of the times of its threads that communicate.
    std::uint64_t run_time = 0;
    Total thread_time = 0;
    std::optional<Efficiency> efficiency;
    std::map<Rank, OfRank> ranks;
    std::vector<TimeSums> by_activity;
    Shares causes;
    Shares critical_path;
    /// If they were asked for.
    RecordSorter<ListedWait> listed;
};

}  // namespace muster::trace::waits
