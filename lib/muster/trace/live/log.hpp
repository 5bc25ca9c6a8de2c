#pragma once

#include <muster/container/follower.hpp>
#include <muster/trace/live/backlog.hpp>
#include <muster/trace/merge/unifier.hpp>
#include <muster/trace/native/catalogue.hpp>
#include <muster/trace/runs.hpp>

#include <chrono>
#include <set>

namespace muster::trace::live {

using Instant = std::chrono::steady_clock::time_point;
/// A place in the total order.
using Cut = std::pair<Time, Location>;

/// What the logs have defined so far, under ids that never change. It has only what rows show.
class Glossary {
public:
    explicit Glossary(const Context& context) : quota_(context) {}

    /// Moves the names and communicators out of `news`, and appends their ids to `ids`.
    void learn(Definitions& news, IdMap& ids);

    Definitions definitions;
    std::set<Rank> ranks;
    Runs runs;

private:
    NameQuota quota_;
    std::unordered_map<std::string, NameId> names_{{"", 0}};
    std::unordered_map<std::string, CommunicatorId> communicators_{{"", 0}};
};

/// Blocks in time order: those of a raw log's location, or all those of an ordered log.
struct Series {
    /// When it last showed life.
    Instant heard;
    /// The stored time of the last event that has arrived.
    std::optional<Time> through;
    Backlog::Queue queue;
    /// The front block, decoded. Its runs hold what has not been taken yet.
    SlicePointer block;
    /// How many events of the front block have been taken, and the time of the last, for a raw log.
    std::uint32_t taken = 0;
    Time floor = earliest_time;
};

/// One log that is being written. All that arrives is read at once, so that later names and clock measurements are
/// known early; events are decoded only when their turn comes.
class Log {
public:
    Log(const Context& context, const std::string& path, Backlog& backlog, Glossary& glossary);

    [[nodiscard]] const std::string& name() const { return follower_.name(); }
    [[nodiscard]] bool is_open() const { return !is_closed_ && !loss_; }
    [[nodiscard]] bool writer_lives() const { return is_open() && follower_.writer_lives(); }
    [[nodiscard]] bool is_ordered() const;
    [[nodiscard]] const std::optional<Error>& loss() const { return loss_; }
    [[nodiscard]] std::string holdup() const;
    [[nodiscard]] std::map<Location, Series>& series() { return series_; }

    /// Says whether anything had arrived.
    bool read_on();
    /// A stored time of the series at `location`, by the measurements so far.
    [[nodiscard]] Time corrected(Location location, Time time) const;
    /// Decodes the front block, which must be there. False if it was damaged, which ends the log.
    bool load(Location location, Series& series);
    /// Appends the loaded events up to and with `cut`. They last as long as `series.block` does.
    static void take(Series& series, Cut cut, std::vector<Segment>& segments);

private:
    void accept(const container::Frame& frame);
    void accept_definitions(const container::Frame& frame);
    void accept_block(const container::Frame& frame);
    void accept_clock(const container::Frame& frame);
    [[nodiscard]] Bytes payload_of(const Backlog::Entry& entry) const;

    const Context* context_;
    Backlog* backlog_;
    Glossary* glossary_;
    container::Follower follower_;
    IdMap ids_{.names = {0}, .communicators = {0}};
    std::map<Rank, ClockMap> clocks_;
    std::map<Location, Series> series_;
    bool is_closed_ = false;
    bool has_noted_clock_ = false;
    std::optional<Error> loss_;
};

}  // namespace muster::trace::live
