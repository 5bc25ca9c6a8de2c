#pragma once

// Entries of an index that lie in a `Store`, and are searched there.

#include <muster/base/memory/store.hpp>
#include <muster/container/index_entries.hpp>

#include <functional>

namespace muster::container {

class EntrySorter;

/// Gets a key and a reader of its value, and says whether to go on.
using EntryVisitor = std::function<bool(const IndexKey&, ByteReader&)>;

/// About a page of entries. A search reads a sixteenth of it, and unpacks nothing.
class SpilledPage {
public:
    SpilledPage() = default;
    /// The sorted entries from `begin` up to `end`.
    SpilledPage(Store& store, const IndexEntries& entries, std::size_t begin, std::size_t end);

    [[nodiscard]] bool empty() const { return place_.size == 0; }
    /// Visits those from `first` to `last`, both included. False if `visit` has stopped it.
    bool scan(const Store& store, const IndexKey& first, const IndexKey& last, const EntryVisitor& visit) const;

private:
    Store::Place place_;
};

/// Any number of entries. Safe on several threads at once.
class SpilledEntries {
public:
    SpilledEntries() = default;
    /// `entries` are sorted.
    SpilledEntries(std::shared_ptr<Store> store, const IndexEntries& entries);
    /// Takes all that is left in `entries`. Of those with one key, it keeps one.
    SpilledEntries(std::shared_ptr<Store> store, EntrySorter& entries);

    void scan(const IndexKey& first, const IndexKey& last, const EntryVisitor& visit) const;

private:
    struct Part {
        IndexKey last;
        SpilledPage page;
    };

    void add(const IndexEntries& entries);

    std::shared_ptr<Store> store_;
    std::vector<Part> parts_;
};

}  // namespace muster::container
