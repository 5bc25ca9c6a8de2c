#pragma once

#include <muster/trace/event.hpp>

#include <unordered_map>

namespace muster::trace {

/// Numbers one rank's messages and collectives in the order in which it posted them.
class MUSTER_API Sequencer {
public:
    /// The count that the next such event takes as its `Detail::number`. The caller advances it.
    [[nodiscard]] std::uint64_t& counter(Kind kind, const Detail& detail) {
        const bool message = is_message(kind);
        return counters_[{.peer_and_tag = message ? join(detail.peer, detail.tag) : 0,
                          .communicator_and_kind = join(detail.communicator, static_cast<std::uint8_t>(kind))}];
    }
    void number(Kind kind, Detail& detail) { detail.number = counter(kind, detail)++; }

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
