#pragma once

#include <muster/trace/event.hpp>

namespace muster::formats::mpe {

/// The messages that are numbered together.
struct Channel {
    trace::Rank sender;
    trace::Rank receiver;
    std::int32_t tag;
    trace::CommunicatorId communicator = 0;

    bool operator==(const Channel&) const = default;

    /// Of a send or a receive on `rank`.
    static Channel of(trace::Rank rank, trace::Kind kind, const trace::Detail& detail) {
        const bool sends = kind == trace::Kind::send;
        return {sends ? rank : detail.peer, sends ? detail.peer : rank, detail.tag, detail.communicator};
    }
};

struct ChannelHash {
    std::size_t operator()(const Channel& channel) const noexcept {
        constexpr std::size_t prime = 1'000'003;
        return ((channel.communicator * prime + static_cast<std::uint32_t>(channel.tag)) * prime +
                static_cast<std::uint32_t>(channel.sender)) *
                   prime +
               static_cast<std::uint32_t>(channel.receiver);
    }
};

}  // namespace muster::formats::mpe
