#pragma once

#include <muster/trace/event.hpp>

#include <optional>
#include <unordered_map>

namespace muster::trace {

/// What the two ends of a message have in common.
struct MessageKey {
    Rank sender = unknown;
    Rank receiver = unknown;
    std::int32_t tag = unknown;
    CommunicatorId communicator = 0;
    std::uint64_t sequence = 0;

    /// Of a send or a receive that `own` logged.
    [[nodiscard]] static MessageKey of(Rank own, Kind kind, const Detail& detail) {
        const bool sends = kind == Kind::send;
        return {.sender = sends ? own : detail.peer,
                .receiver = sends ? detail.peer : own,
                .tag = detail.tag,
                .communicator = detail.communicator,
                .sequence = detail.number};
    }
    /// An end whose peer is unknown matches nothing.
    [[nodiscard]] bool can_match() const { return sender != unknown && receiver != unknown; }
    bool operator==(const MessageKey&) const = default;
};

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

/// Pairs sends with receives, in whichever order they come. It keeps an `End` for each that waits for its partner.
template <class End>
class MessageMatcher {
public:
    using Waiting = std::unordered_multimap<MessageKey, End, MessageKeyHash>;

    /// Removes and returns the partner of an end of this kind, if it waits.
    [[nodiscard]] std::optional<End> take_partner(const MessageKey& key, Kind kind) {
        Waiting& others = kind == Kind::send ? receives_ : sends_;
        auto partner = others.extract(key);
        return partner ? std::optional(std::move(partner.mapped())) : std::nullopt;
    }

    void add(const MessageKey& key, Kind kind, End end) {
        (kind == Kind::send ? sends_ : receives_).emplace(key, std::move(end));
    }

    /// Returns the partner; or else `end` waits for it.
    std::optional<End> match(const MessageKey& key, Kind kind, const End& end) {
        std::optional<End> partner = take_partner(key, kind);
        if (!partner) {
            add(key, kind, end);
        }
        return partner;
    }

    template <class Test>
    void forget(const Test& is_unwanted) {
        for (Waiting* ends : {&sends_, &receives_}) {
            std::erase_if(*ends, [&](const auto& entry) { return is_unwanted(entry.first); });
        }
    }

    [[nodiscard]] const Waiting& waiting(Kind kind) const { return kind == Kind::send ? sends_ : receives_; }

private:
    Waiting sends_;
    Waiting receives_;
};

}  // namespace muster::trace
