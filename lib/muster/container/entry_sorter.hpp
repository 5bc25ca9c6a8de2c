#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/container/index_entries.hpp>

namespace muster::container {

/// An index in the making, of any size, within the budget. Add all entries, and then take them in order.
class MUSTER_INTERNAL EntrySorter {
public:
    explicit EntrySorter(const Context& context) : values_(context), entries_(context) {}

    /// In any order. Keys must differ.
    void add(const IndexKey& key, ByteView value) { add(key, value, false); }
    /// The entry counts only if `confirm` follows. `value` is not empty.
    void propose(const IndexKey& key, ByteView value) { add(key, value, true); }
    void confirm() { confirmed_ = values_.size(); }

    /// Null at the end. The key lasts until the next call.
    [[nodiscard]] const IndexKey* next(Bytes& value);

private:
    struct Entry {
        IndexKey key;
        std::uint64_t offset;
        std::uint32_t size;
        std::uint32_t is_proposed;

        bool operator<(const Entry& other) const { return key < other.key; }
    };

    void add(const IndexKey& key, ByteView value, bool is_proposed);

    Store values_;
    RecordSorter<Entry> entries_;
    std::uint64_t confirmed_ = 0;
};

}  // namespace muster::container
