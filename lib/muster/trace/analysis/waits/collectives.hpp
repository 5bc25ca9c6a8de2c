#pragma once

#include <muster/trace/analysis/waits/dependencies.hpp>

namespace muster::trace::waits {

/// One rank's part in a collective.
struct Member {
    /// Those that are counted together: a communicator, and 0 or the name of a call that is only a state. For NCCL, a
    /// process group and an operation.
    std::uint32_t group = 0;
    std::uint32_t series = 0;
    /// Of its instance. Kernels that are `unnumbered` go together by their ends.
    std::uint64_t number = 0;
    /// Where it completes, and where it began.
    CallSpan call;
    Posting posting;
    /// By which the clocks are checked, as `sync` checks them; `earliest_time` if nobody has to wait for it.
    Time binding_begin = earliest_time;
    Rank rank = 0;
    Rank root = unknown;
    Operation operation = Operation::other;
    bool has_to_wait = false;
    /// No event tells that it belongs to the others of its number.
    bool is_guessed = false;
    bool is_kernel = false;

    bool operator<(const Member& other) const {
        return std::tie(is_kernel, group, series, number, call.to, call.line) <
               std::tie(other.is_kernel, other.group, other.series, other.number, other.call.to, other.call.line);
    }
};

/// Gathers the members of collectives in any order, and finds whom each has waited for.
class Collectives {
public:
    explicit Collectives(const Trace& trace) : definitions_(&trace.definitions()), members_(trace.context()) {}

    void add(const Member& member) { members_.add(member); }
    void resolve(Dependencies& dependencies);

    /// Instances with several members.
    std::uint64_t found = 0;
    /// Those in which a member ends before one that it needs has begun: where events say so, and where it is a guess.
    std::uint64_t early = 0;
    std::uint64_t doubtful = 0;
    /// Kernels that go with no other rank's.
    std::uint64_t lone_kernels = 0;

private:
    void resolve(std::vector<Member>& members, Dependencies& dependencies);
    void resolve_scan(std::vector<Member>& members, Dependencies& dependencies) const;

    const Definitions* definitions_;
    RecordSorter<Member> members_;
};

}  // namespace muster::trace::waits
