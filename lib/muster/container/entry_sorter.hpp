#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/container/index_entries.hpp>

namespace muster::container {

/// An index in the making, of any size, within the budget. Add all entries, and then take them in order.
class MUSTER_INTERNAL EntrySorter {
public:
    explicit EntrySorter(const Context& context)
        : most_waiting_(batch_bytes(context, {.least = 1U << 14U, .best = 1U << 22U})),
          values_(context),
          entries_(context) {}

    /// In any order. Equal keys come out in any order.
    void add(const IndexKey& key, ByteView value) { add(key, value, 0); }
    /// The entry counts only if `confirm` follows.
    void propose(const IndexKey& key, ByteView value) { add(key, value, confirmations_ + 1); }
    void confirm() { ++confirmations_; }

    /// Null at the end. The key lasts until the next call.
    [[nodiscard]] const IndexKey* next(Bytes& value);

private:
    struct Entry {
        IndexKey key;
        std::uint64_t offset;
        std::uint64_t size;
        std::uint64_t confirmations_needed;

        bool operator<(const Entry& other) const { return key < other.key; }
    };

    void add(const IndexKey& key, ByteView value, std::uint64_t confirmations_needed);
    void store_waiting();

    std::uint64_t most_waiting_;
    /// Values that go to a file are first put in order, a batch at a time, so that they are read back in a few streams.
    std::vector<Entry> waiting_;
    Bytes waiting_values_;
    Store values_;
    RecordSorter<Entry> entries_;
    std::uint64_t confirmations_ = 0;
};

}  // namespace muster::container
