#pragma once

#include <muster/trace/event.hpp>
#include <muster/trace/slice.hpp>

#include <optional>

namespace muster::trace::sync {

/// One call of a collective, on all its members.
using InstanceKey = std::pair<CommunicatorId, std::uint64_t>;

/// What one member's collective event says of who must have begun before whom can end.
struct Participation {
    InstanceKey instance;
    /// How many of the communicator's members the trace has.
    std::size_t members;
    /// It cannot end before those who are awaited have begun.
    bool waits;
    bool is_awaited;
    /// Only the root is awaited.
    bool is_rooted;
};

class CollectiveRules {
public:
    explicit CollectiveRules(const Definitions& definitions);

    /// Nothing for a call that need not make anyone wait. A member that moves no data, or whose begin is unknown,
    /// neither waits nor is awaited.
    [[nodiscard]] std::optional<Participation> of(Rank rank, const Slice& slice, const Event& event) const;
    [[nodiscard]] bool lacks_members(CommunicatorId communicator) const { return lacks_members_[communicator]; }

private:
    /// By communicator; 0 if unknown.
    std::vector<std::size_t> members_;
    std::vector<bool> lacks_members_;
    /// By name: some of its pairs may exchange nothing.
    std::vector<bool> is_irregular_;
};

[[nodiscard]] Time begin_of(const Event& event, const Detail& detail);

}  // namespace muster::trace::sync
