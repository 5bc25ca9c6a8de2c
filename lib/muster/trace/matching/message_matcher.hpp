#pragma once

#include <muster/trace/event.hpp>
#include <muster/trace/matching/message_key_hash.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

namespace muster::trace {

/// Pairs sends with receives, in whichever order they come. It keeps an `End` for each that waits for its partner.
/// Numbers mostly come in order, so each channel has a sorted queue, and a match touches only its ends.
template <class End>
class MessageMatcher {
public:
    /// Removes and returns the partner of an end of this kind, if it waits.
    [[nodiscard]] std::optional<End> take_partner(const MessageKey& key, Kind kind) {
        const auto channel = channels_.find(key.channel());
        return channel == channels_.end() ? std::nullopt : take(channel->second[kind == Kind::send], key.sequence);
    }

    void add(const MessageKey& key, Kind kind, End end) {
        put(open(key)[kind != Kind::send], key.sequence, std::move(end));
    }

    /// Returns the partner; or else `end` waits for it.
    std::optional<End> match(const MessageKey& key, Kind kind, const End& end) {
        Channel& channel = open(key);
        std::optional<End> partner = take(channel[kind == Kind::send], key.sequence);
        if (!partner) {
            put(channel[kind != Kind::send], key.sequence, end);
        }
        return partner;
    }

    /// About how many bytes it takes.
    [[nodiscard]] std::size_t memory() const {
        return size_ * 3 * sizeof(Entry) + std::min(channels_.size(), size_) * 320;
    }

    /// Calls `visit` with the key and the end of each of this kind that waits.
    template <class Visit>
    void for_each_waiting(Kind kind, const Visit& visit) const {
        for (const auto& [key, channel] : channels_) {
            const Queue& queue = channel[kind != Kind::send];
            for (std::size_t at = queue.first; at < queue.entries.size(); ++at) {
                visit(MessageKey{key.sender, key.receiver, key.tag, key.communicator, queue.entries[at].sequence},
                      queue.entries[at].end);
            }
        }
    }

private:
    struct Entry {
        std::uint64_t sequence;
        End end;
    };
    struct Queue {
        std::vector<Entry> entries;
        /// Those before it have gone.
        std::size_t first = 0;

        [[nodiscard]] auto begin() { return entries.begin() + static_cast<std::ptrdiff_t>(first); }
    };
    /// Its sends, then its receives.
    using Channel = std::array<Queue, 2>;

    // Idle channels stay for their next message, until they are most.
    Channel& open(const MessageKey& key) {
        if (channels_.size() > 2 * size_ + (std::size_t{1} << 16U)) {
            std::erase_if(channels_, [](const auto& entry) {
                return entry.second[0].entries.empty() && entry.second[1].entries.empty();
            });
        }
        return channels_[key.channel()];
    }

    void put(Queue& queue, std::uint64_t sequence, End end) {
        const bool is_last = queue.entries.empty() || queue.entries.back().sequence <= sequence;
        queue.entries.insert(
            is_last ? queue.entries.end()
                    : std::ranges::upper_bound(queue.begin(), queue.entries.end(), sequence, {}, &Entry::sequence),
            {sequence, std::move(end)});
        ++size_;
    }

    std::optional<End> take(Queue& queue, std::uint64_t sequence) {
        auto found = queue.begin();
        if (found != queue.entries.end() && found->sequence != sequence) {
            found = std::ranges::lower_bound(found, queue.entries.end(), sequence, {}, &Entry::sequence);
        }
        if (found == queue.entries.end() || found->sequence != sequence) {
            return std::nullopt;
        }
        End end = std::move(found->end);
        if (found - queue.begin() < queue.entries.end() - found) {
            std::move_backward(queue.begin(), found, found + 1);
            ++queue.first;
        } else {
            queue.entries.erase(found);
        }
        if (2 * queue.first >= queue.entries.size()) {
            queue.entries.erase(queue.entries.begin(), queue.begin());
            queue.first = 0;
        }
        --size_;
        return end;
    }

    std::unordered_map<MessageKey, Channel, MessageKeyHash> channels_;
    std::size_t size_ = 0;
};

}  // namespace muster::trace
