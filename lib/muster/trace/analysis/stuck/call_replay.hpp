#pragma once

#include <muster/trace/analysis/call_attributes.hpp>
#include <muster/trace/analysis/stuck/standing.hpp>
#include <muster/trace/open_states.hpp>

#include <map>

namespace muster::trace {

/// How often each rank has entered one collective call on one communicator.
struct Tally {
    std::unordered_map<Rank, std::uint64_t> counts;
};

/// What a call or a request cannot complete without.
struct Need {
    /// A send, a receive or a collective.
    Kind kind = Kind::recv;
    Envelope envelope;
    /// A send's on its channel, or a collective's in its tally.
    std::uint64_t number = 0;
    std::shared_ptr<Tally> tally;
    /// Rises in the order of posting.
    std::uint64_t place = 0;
    /// Of the state that it belongs to, unless it belongs to a request.
    std::size_t depth = 0;
};

/// Follows every rank's calls and requests, and keeps those that are open.
class CallReplay {
public:
    struct Thread {
        StateStack* open = nullptr;
        /// Of its open calls, outermost first.
        std::vector<Need> needs;
        /// The request that a send which comes next belongs to.
        std::optional<std::uint64_t> request;
        /// What the later polls of the run that it is in have asked for.
        std::vector<std::uint64_t> polled_requests;
        std::vector<Need> polled_messages;
        /// The call that it left last, and when.
        OpenState last_call{};
        Time last_left = earliest_time;
        Time first_event = latest_time;
        /// Leaves that stand for lost ones. They count only if the log goes on.
        std::vector<NameId> recovered;
    };
    struct OfRank {
        std::map<std::uint32_t, Thread> threads;
        std::unordered_map<std::uint64_t, std::vector<Need>> requests;
        Time last_event = 0;
        /// As the log's own instants tell it.
        std::optional<Fate> fate;
        std::string cause;
        bool is_paused = false;
        bool has_finalized = false;
    };
    /// The receiver, the sender, the communicator and the tag.
    using Channel = std::tuple<Rank, Rank, CommunicatorId, std::int32_t>;
    struct Balance {
        std::int64_t unreceived = 0;
        std::uint64_t next_number = 0;
    };

    explicit CallReplay(const Trace& trace);

    [[nodiscard]] bool is_call(NameId name) const { return roles_[name] >= Role::other_call; }

    std::map<Rank, OfRank> ranks;
    /// Only those whose sends and receives differ in number.
    std::map<Channel, Balance> balances;
    /// Some calls and messages are not in the logs, so that counts prove nothing.
    bool has_paused = false;

private:
    enum class Role : std::uint8_t {
        none,
        ended,
        running,
        paused,
        resumed,
        other_call,
        receiving,
        polling,
        init,
        finalize
    };

    void add(Location location, const Slice& slice, const Event& event);
    void enter(Rank rank, OfRank& own, Thread& thread, const Event& event, ByteView bytes);
    void leave(OfRank& own, Thread& thread, NameId name, Time time);
    void post(Rank rank, OfRank& own, Thread& thread, NameId name, const CallAttributes& call);
    void add_instant(Rank rank, OfRank& own, Thread& thread, NameId name, const CallAttributes& attributes);
    void add_poll(Thread& thread, const CallAttributes& poll);
    void forget_polls(Thread& thread);
    [[nodiscard]] std::optional<Envelope> envelope_of(const CallAttributes& call) const;
    void add_message(Rank rank, OfRank& own, Thread& thread, Kind kind, const Detail& detail);
    void add_need(OfRank& own, Thread& thread, std::optional<std::uint64_t> request, Need need);
    void end_request(OfRank& own, std::uint64_t request);
    void drop_even_tallies();

    const Definitions* definitions_;
    std::vector<Role> roles_;
    OpenStates open_;
    std::map<std::pair<CommunicatorId, NameId>, std::shared_ptr<Tally>> tallies_;
    std::size_t next_sweep_ = 0;
    std::uint64_t places_ = 0;
    /// Needs of requests, and counts in tallies.
    std::uint64_t entries_ = 0;
    Quota open_quota_;
    Quota entry_quota_;
};

}  // namespace muster::trace
