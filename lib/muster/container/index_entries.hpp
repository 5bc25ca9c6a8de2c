#pragma once

#include <muster/base/bytes.hpp>

#include <array>
#include <vector>

namespace muster::container {

/// Keys compare part by part. By custom the first part names a table, and unused parts are 0.
using IndexKey = std::array<std::int64_t, 5>;

/// Keys with values of any bytes: an index in the making, or one page of a stored one.
class IndexEntries {
public:
    /// In any order. Keys must differ.
    void add(const IndexKey& key, ByteView value);
    void sort();

    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    [[nodiscard]] const IndexKey& key(std::size_t position) const { return entries_[position].key; }
    [[nodiscard]] ByteView value(std::size_t position) const;
    /// How many keys are at or below `key`. The entries must be sorted.
    [[nodiscard]] std::size_t count_up_to(const IndexKey& key) const;

private:
    struct Entry {
        IndexKey key;
        std::size_t value_offset;
        std::size_t value_size;
    };
    std::vector<Entry> entries_;
    Bytes values_;
};

/// The leaves of the tree have height 0. Above them, each entry has a lower page's first key and its `FrameRef`.
struct IndexPage {
    unsigned height = 0;
    IndexEntries entries;
};

/// A page ends with the entry that takes it to this size.
constexpr std::size_t index_page_size = 8192;

/// Appends an entry as a page has it: its key as the difference from `previous`, which it then becomes.
void put_entry(Bytes& page, IndexKey& previous, const IndexKey& key, ByteView value);
/// Moves `key` on to that of the next entry, and returns its value.
[[nodiscard]] ByteView get_entry(ByteReader& page, IndexKey& key);

/// Encodes as many sorted entries as fill a page, from `position` on, and moves `position` past them.
[[nodiscard]] Bytes encode_page(const IndexEntries& entries, unsigned height, std::size_t& position);
[[nodiscard]] IndexPage decode_page(ByteView bytes);

}  // namespace muster::container
