#pragma once

#include <muster/trace/event.hpp>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace muster::trace {

/// Pairs sends with receives, in whichever order they come. It keeps an `End` for each that waits for its partner.
/// Ends with one key pair first with first.
///
/// All-to-all traffic has a channel for each message, so nothing is kept for a channel: the ends lie in one array,
/// chained by their hashes.
template <class End>
class MessageMatcher {
public:
    /// Removes and returns the partner of an end of this kind, if it waits.
    [[nodiscard]] std::optional<End> take_partner(const MessageKey& key, Kind kind) {
        if (lasts_.empty()) {
            return std::nullopt;
        }
        Index& last = chain_of(key, kind != Kind::send);
        for (Index before = last; before != none;) {
            const Index at = nodes_[before].next;
            if (Node& node = nodes_[at]; node.key == key) {
                nodes_[before].next = node.next;
                node.next = std::exchange(free_, at);
                last = at == before ? none : at == last ? before : last;
                return node.end;
            }
            before = at == last ? none : at;
        }
        return std::nullopt;
    }

    void add(const MessageKey& key, Kind kind, const End& end) {
        Index at = free_;
        if (at != none) {
            free_ = nodes_[at].next;
            nodes_[at] = {key, end};
        } else {
            if (2 * nodes_.size() >= lasts_.size()) [[unlikely]] {
                grow();
            }
            at = static_cast<Index>(nodes_.size());
            nodes_.push_back({key, end});
        }
        append(chain_of(key, kind == Kind::send), at);
    }

    /// Returns the partner; or else `end` waits for it.
    std::optional<End> match(const MessageKey& key, Kind kind, const End& end) {
        std::optional<End> partner = take_partner(key, kind);
        if (!partner) {
            add(key, kind, end);
        }
        return partner;
    }

    /// Forgets all ends, and keeps the memory for the next ones.
    void clear() {
        nodes_.clear();
        std::ranges::fill(lasts_, none);
        free_ = none;
    }

    /// The most bytes that it has taken, which is while its arrays were copied.
    [[nodiscard]] std::size_t memory() const { return nodes_.size() * (2 * sizeof(Node) + 6 * sizeof(Index)); }

    /// Calls `visit` with the key and the end of each of this kind that waits.
    template <class Visit>
    void for_each_waiting(Kind kind, const Visit& visit) const {
        for (std::size_t chain = kind == Kind::send ? 1 : 0; chain < lasts_.size(); chain += 2) {
            walk(lasts_[chain], [&](Index at) { visit(nodes_[at].key, nodes_[at].end); });
        }
    }

private:
    using Index = std::uint32_t;
    static constexpr Index none = UINT32_MAX;

    struct Node {
        MessageKey key;
        End end;
        Index next = none;
    };

    // Sends have the odd chains. A channel's numbers mostly come in order, so sixteen at a time are neighbours.
    [[nodiscard]] Index& chain_of(const MessageKey& key, bool of_sends) {
        constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
        const auto both = [](auto high, auto low) {
            return std::uint64_t{static_cast<std::uint32_t>(high)} << 32U | static_cast<std::uint32_t>(low);
        };
        std::uint64_t hash = 0;
        for (const std::uint64_t part :
             {both(key.sender, key.receiver), both(key.communicator, key.tag), key.sequence / 16}) {
            hash = (hash ^ part) * odd;
            hash ^= hash >> 32U;
        }
        return lasts_[(2 * (hash + key.sequence % 16) + (of_sends ? 1 : 0)) & (lasts_.size() - 1)];
    }

    void append(Index& last, Index at) {
        nodes_[at].next = last == none ? at : std::exchange(nodes_[last].next, at);
        last = at;
    }

    // `visit` may put its node into another chain.
    template <class Visit>
    void walk(Index last, const Visit& visit) const {
        for (Index at = last == none ? none : nodes_[last].next; at != none;) {
            visit(std::exchange(at, at == last ? none : nodes_[at].next));
        }
    }

    void grow() {
        const std::vector<Index> old =
            std::exchange(lasts_, std::vector(std::max<std::size_t>(2 * lasts_.size(), 64), none));
        for (std::size_t chain = 0; chain < old.size(); ++chain) {
            walk(old[chain], [&](Index at) { append(chain_of(nodes_[at].key, chain % 2 == 1), at); });
        }
    }

    std::vector<Node> nodes_;
    /// Each chain is a ring, known by its last node. Their number is a power of two.
    std::vector<Index> lasts_;
    /// The first of a list of nodes that are not in use.
    Index free_ = none;
};

}  // namespace muster::trace
