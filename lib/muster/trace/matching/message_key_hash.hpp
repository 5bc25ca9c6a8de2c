#pragma once

#include <muster/trace/event.hpp>

namespace muster::trace {

struct MessageKeyHash {
    std::size_t operator()(const MessageKey& key) const noexcept {
        constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
        std::uint64_t hash = key.sequence;
        for (const std::int64_t part : {key.sender, key.receiver, key.tag}) {
            hash = hash * odd + static_cast<std::uint64_t>(part);
        }
        return hash * odd + key.communicator;
    }
};

}  // namespace muster::trace
