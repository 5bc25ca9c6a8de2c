#pragma once

#include <muster/trace/matching/message_key_hash.hpp>

#include <algorithm>
#include <unordered_map>

namespace muster::trace {

/// Numbers one rank's messages and collectives in the order in which it posted them.
class MUSTER_INTERNAL Sequencer {
public:
    /// Gives `detail` the next number of its channel if it is `unnumbered`, and otherwise counts on from its number.
    void number(Kind kind, Detail& detail) {
        // No peer has this number, so that what a rank sends to itself and receives from itself is counted apart.
        constexpr Rank own = unknown - 1;
        std::uint64_t& next = counters_[is_message(kind) ? MessageKey::of(own, kind, detail).channel()
                                                         : MessageKey{.communicator = detail.communicator}];
        detail.number = detail.number == unnumbered ? next : detail.number;
        next = std::max(next, detail.number + 1);
    }
    [[nodiscard]] std::size_t channels() const { return counters_.size(); }

private:
    std::unordered_map<MessageKey, std::uint64_t, MessageKeyHash> counters_;
};

}  // namespace muster::trace
