#pragma once

#include <muster/trace/event.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace muster::trace {

/// Pairs sends with receives, in whichever order they come. It keeps an `End` for each that waits for its partner.
/// Ends with one key pair first with first.
///
/// All-to-all traffic has a channel for each message, so a channel's only waiting end lies in the hash table itself.
/// Several go to a sorted queue. Numbers mostly come in order, so a match touches only the ends of that.
template <class End>
class MessageMatcher {
public:
    /// Removes and returns the partner of an end of this kind, if it waits.
    [[nodiscard]] std::optional<End> take_partner(const MessageKey& key, Kind kind) {
        Index& link = link_to(key, kind != Kind::send);
        if (link == none) {
            return std::nullopt;
        }
        Node& found = node(link);
        std::optional<End> end;
        if (found.queue != none) {
            Queue& queue = queues_[found.queue];
            end = queue.take(key.sequence);
            if (!queue.entries.empty()) {
                return end;
            }
            free_queues_.push_back(found.queue);
        } else if (found.key.sequence == key.sequence) {
            end = found.end;
        } else {
            return std::nullopt;
        }
        const Index next = std::exchange(found.next, free_);
        free_ = std::exchange(link, next);
        return end;
    }

    void add(const MessageKey& key, Kind kind, const End& end) {
        if (free_ == none && 2 * std::size_t{used_} >= chains_.size()) [[unlikely]] {
            grow();
        }
        Index& link = link_to(key, kind == Kind::send);
        if (link == none) {
            link = new_node();
            node(link) = {key, end};
            return;
        }
        Node& found = node(link);
        if (found.queue == none) {
            found.queue = new_queue();
            put(queues_[found.queue], {found.key.sequence, found.end});
        }
        put(queues_[found.queue], {key.sequence, end});
    }

    /// Returns the partner; or else `end` waits for it.
    std::optional<End> match(const MessageKey& key, Kind kind, const End& end) {
        std::optional<End> partner = take_partner(key, kind);
        if (!partner) {
            add(key, kind, end);
        }
        return partner;
    }

    /// Forgets all ends, and keeps the hash table's memory for the next ones.
    void clear() {
        std::ranges::fill(chains_, none);
        used_ = 0;
        free_ = none;
        queues_ = std::vector<Queue>();
        free_queues_ = std::vector<Index>();
        queue_room_ = 0;
    }

    /// About how many bytes it takes. That does not fall until `clear`.
    [[nodiscard]] std::size_t memory() const {
        return used_ * (sizeof(Node) + 4 * sizeof(Index)) + queues_.size() * 3 * sizeof(Queue) +
               queue_room_ * sizeof(Entry);
    }

    /// Calls `visit` with the key and the end of each of this kind that waits.
    template <class Visit>
    void for_each_waiting(Kind kind, const Visit& visit) const {
        for (std::size_t chain = kind == Kind::send ? 1 : 0; chain < chains_.size(); chain += 2) {
            for (Index at = chains_[chain]; at != none; at = node(at).next) {
                visit_ends(node(at), visit);
            }
        }
    }

private:
    using Index = std::uint32_t;
    static constexpr Index none = UINT32_MAX;

    /// The sends of a channel that wait, or its receives: one end, or else a queue.
    struct Node {
        MessageKey key;
        End end;
        Index queue = none;
        Index next = none;
    };
    static constexpr std::size_t page_nodes = 256;
    using Page = std::array<Node, page_nodes>;

    struct Entry {
        std::uint64_t sequence;
        End end;
    };
    struct Queue {
        std::vector<Entry> entries;
        /// Those before it have gone.
        std::size_t first = 0;

        [[nodiscard]] auto begin() { return entries.begin() + static_cast<std::ptrdiff_t>(first); }

        std::optional<End> take(std::uint64_t sequence) {
            auto found = begin();
            if (found->sequence != sequence) {
                found = std::ranges::lower_bound(found, entries.end(), sequence, {}, &Entry::sequence);
            }
            if (found == entries.end() || found->sequence != sequence) {
                return std::nullopt;
            }
            const End end = found->end;
            if (found - begin() < entries.end() - found) {
                std::move_backward(begin(), found, found + 1);
                ++first;
            } else {
                entries.erase(found);
            }
            if (2 * first >= entries.size()) {
                entries.erase(entries.begin(), begin());
                first = 0;
            }
            return end;
        }
    };

    [[nodiscard]] Node& node(Index at) const { return (*pages_[at / page_nodes])[at % page_nodes]; }

    // The link that leads to the channel's node, or else the one that ends its chain. Sends have the odd chains.
    [[nodiscard]] Index& link_to(const MessageKey& key, bool of_sends) {
        constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
        const auto both = [](auto high, auto low) {
            return std::uint64_t{static_cast<std::uint32_t>(high)} << 32U | static_cast<std::uint32_t>(low);
        };
        const std::uint64_t ranks = both(key.sender, key.receiver) * odd;
        const std::uint64_t hash = (ranks ^ ranks >> 32U ^ both(key.communicator, key.tag)) * odd >> 32U;
        Index* link = &chains_[(2 * hash + (of_sends ? 1 : 0)) & (chains_.size() - 1)];
        while (*link != none && node(*link).key.channel() != key.channel()) {
            link = &node(*link).next;
        }
        return *link;
    }

    [[nodiscard]] Index new_node() {
        if (free_ != none) {
            return std::exchange(free_, node(free_).next);
        }
        if (used_ == pages_.size() * page_nodes) {
            pages_.push_back(std::make_unique<Page>());
        }
        return used_++;
    }

    [[nodiscard]] Index new_queue() {
        if (free_queues_.empty()) {
            queues_.emplace_back();
            return static_cast<Index>(queues_.size() - 1);
        }
        const Index queue = free_queues_.back();
        free_queues_.pop_back();
        return queue;
    }

    void put(Queue& queue, const Entry& entry) {
        std::vector<Entry>& entries = queue.entries;
        const std::size_t room = entries.capacity();
        if (entries.empty() || entries.back().sequence <= entry.sequence) {
            entries.push_back(entry);
        } else {
            entries.insert(std::ranges::upper_bound(queue.begin(), entries.end(), entry.sequence, {}, &Entry::sequence),
                           entry);
        }
        queue_room_ += entries.capacity() - room;
    }

    template <class Visit>
    void visit_ends(const Node& waiting, const Visit& visit) const {
        if (waiting.queue == none) {
            return visit(waiting.key, waiting.end);
        }
        const Queue& queue = queues_[waiting.queue];
        MessageKey key = waiting.key;
        for (const Entry& entry : std::span(queue.entries).subspan(queue.first)) {
            key.sequence = entry.sequence;
            visit(key, entry.end);
        }
    }

    void grow() {
        const std::vector<Index> old = std::exchange(chains_, std::vector(2 * chains_.size(), none));
        for (std::size_t chain = 0; chain < old.size(); ++chain) {
            for (Index at = old[chain]; at != none;) {
                const Index next = std::exchange(node(at).next, none);
                link_to(node(at).key, chain % 2 == 1) = at;
                at = next;
            }
        }
    }

    std::vector<std::unique_ptr<Page>> pages_;
    Index used_ = 0;
    /// The first of a list of nodes that are no longer in use.
    Index free_ = none;
    /// The first node of each. Their number is a power of two.
    std::vector<Index> chains_ = std::vector(1024, none);
    std::vector<Queue> queues_;
    std::vector<Index> free_queues_;
    /// The capacities of all queues together.
    std::size_t queue_room_ = 0;
};

}  // namespace muster::trace
