#pragma once

#include <muster/base/memory/store.hpp>
#include <muster/formats/trace/mpe/rlog/records.hpp>

#include <map>

namespace muster::formats::rlog {

/// Event records in which each starts no earlier than the one before it ends. A well-ordered level is one.
struct Chain {
    /// Records that lie together.
    struct Span {
        std::uint64_t first_index;
        std::uint64_t offset;
    };
    std::vector<Span> spans;
    std::uint64_t count = 0;

    void append(std::uint64_t offset, std::uint64_t records) {
        spans.push_back({.first_index = std::exchange(count, count + records), .offset = offset});
    }
};

/// Deals one rank's event records, in any order, into chains in a store.
class ChainBuilder {
public:
    ChainBuilder(const Context& context, Store& store);

    /// `event` is the record of `interval`. Throws `Malformed` if its level has no order to speak of.
    void add(const Interval& interval, const Fields& event);
    [[nodiscard]] std::vector<Chain> finish();

private:
    struct Tail {
        trace::Time end;
        std::size_t chain;
    };
    void flush();

    Store* store_;
    std::size_t most_waiting_;
    /// Each level's chains, ascending by their ends.
    std::map<std::int32_t, std::vector<Tail>> tails_;
    std::vector<Chain> chains_;
    std::vector<Bytes> waiting_;
    std::size_t waiting_bytes_ = 0;
};

}  // namespace muster::formats::rlog
