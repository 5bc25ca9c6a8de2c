#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/matching/message_matcher.hpp>

#include <deque>
#include <tuple>

namespace muster::trace {

/// Pairs sends with receives within the budget, for those who can take the pairs in any order. Ends that wait for too
/// long are put aside, and paired in the end by sorting. `End` is plain.
template <class End>
class SpillingMatcher {
public:
    explicit SpillingMatcher(const Context& context, MessageMatcher<End> waiting = {})
        : claim_(context), recent_(std::move(waiting)), aside_(context) {}

    /// Returns the partner if it is at hand. Otherwise `end` is kept for a later call, or for `finish`.
    std::optional<End> match(const MessageKey& key, Kind kind, const End& end) {
        if (!claim_.keeps(recent_.memory())) [[unlikely]] {
            put_aside();
        }
        return recent_.match(key, kind, end);
    }

    /// Calls `pair(key, send, receive)` for the pairs that `match` has not returned, and `lone(key, kind, end)` for the
    /// ends that have no partner.
    template <class Pair, class Lone>
    void finish(const Pair& pair, const Lone& lone) {
        claim_.hold(0);
        put_aside();
        // Only a wrong trace uses a key twice. Its ends pair first with first.
        constexpr std::size_t most_twins = 4096;
        std::deque<Record> twins;
        while (true) {
            const Record* const record = aside_.next();
            for (;
                 !twins.empty() && (record == nullptr || record->key != twins.front().key || twins.size() > most_twins);
                 twins.pop_front()) {
                lone(twins.front().key, twins.front().kind(), twins.front().end);
            }
            if (record == nullptr) {
                return;
            }
            if (twins.empty() || twins.front().kind() == record->kind()) {
                twins.push_back(*record);
            } else {
                const bool sends = record->kind() == Kind::send;
                pair(record->key, sends ? record->end : twins.front().end, sends ? twins.front().end : record->end);
                twins.pop_front();
            }
        }
    }

private:
    struct Record {
        MessageKey key;
        /// Twice its place among those put aside, plus 1 for a receive.
        std::uint64_t place;
        End end;

        [[nodiscard]] Kind kind() const { return place % 2 == 0 ? Kind::send : Kind::recv; }
    };
    struct ByKey {
        bool operator()(const Record& a, const Record& b) const {
            const auto ranks = [](const Record& r) {
                return static_cast<std::uint64_t>(r.key.sender) << 32U | static_cast<std::uint32_t>(r.key.receiver);
            };
            const auto rest = [](const Record& r) {
                return std::tie(r.key.sequence, r.key.tag, r.key.communicator, r.place);
            };
            return ranks(a) != ranks(b) ? ranks(a) < ranks(b) : rest(a) < rest(b);
        }
    };

    void put_aside() {
        for (const Kind kind : {Kind::send, Kind::recv}) {
            recent_.for_each_waiting(kind, [&](const MessageKey& key, const End& end) {
                aside_.add({key, 2 * aside_.size() + (kind == Kind::send ? 0 : 1), end});
            });
        }
        // The table that it began with may be larger than its claim.
        if (recent_.memory() > 2 * claim_.held()) {
            recent_ = {};
        } else {
            recent_.clear();
        }
    }

    Claim claim_;
    MessageMatcher<End> recent_;
    RecordSorter<Record, ByKey> aside_;
};

}  // namespace muster::trace
