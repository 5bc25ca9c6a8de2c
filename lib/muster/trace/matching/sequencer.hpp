#pragma once

#include <muster/trace/event.hpp>

#include <algorithm>
#include <unordered_map>

namespace muster::trace {

/// Numbers one rank's messages and collectives in the order in which it posted them.
class MUSTER_API Sequencer {
public:
    /// Gives `detail` the next number of its channel if it is `unnumbered`, and otherwise counts on from its number.
    void number(Kind kind, Detail& detail) {
        const bool message = is_message(kind);
        std::uint64_t& next =
            counters_[{.peer_and_tag = message ? join(detail.peer, detail.tag) : 0,
                       .communicator_and_kind = join(detail.communicator, static_cast<std::uint8_t>(kind))}];
        detail.number = detail.number == unnumbered ? next : detail.number;
        next = std::max(next, detail.number + 1);
    }

private:
    struct Channel {
        std::uint64_t peer_and_tag;
        std::uint64_t communicator_and_kind;
        bool operator==(const Channel&) const = default;
    };
    struct Hash {
        std::size_t operator()(const Channel& channel) const noexcept {
            return channel.peer_and_tag + 1'000'003 * channel.communicator_and_kind;
        }
    };
    static std::uint64_t join(std::int64_t high, std::int64_t low) {
        return static_cast<std::uint64_t>(high) << 32U | static_cast<std::uint32_t>(low);
    }

    std::unordered_map<Channel, std::uint64_t, Hash> counters_;
};

}  // namespace muster::trace
