#pragma once

// Entries of an index that lie in a `Store`, and are searched there.

#include <muster/base/memory/store.hpp>
#include <muster/container/index_entries.hpp>

#include <functional>

namespace muster::container {

class EntrySorter;

/// Gets a key and a reader of its value, and says whether to go on.
using EntryVisitor = std::function<bool(const IndexKey&, ByteReader&)>;

/// Visits those of the encoded entries that are from `first` to `last`. False if `visit` has stopped it.
bool scan_entries(ByteView encoded, IndexKey key_before, const IndexKey& first, const IndexKey& last,
                  const EntryVisitor& visit);

/// About a page of entries. A search reads a sixteenth of it, and unpacks nothing.
class SpilledPage {
public:
    SpilledPage() = default;
    /// The sorted entries from `begin` up to `end`.
    SpilledPage(Store& store, const IndexEntries& entries, std::size_t begin, std::size_t end);

    [[nodiscard]] bool empty() const { return place_.size == 0; }

    /// The entries of a page that lie above one key, and up to another.
    struct Run {
        Store::Place place;
        IndexKey key_before{};
        IndexKey last{};
    };
    /// One that has all from `first` to `last`, both included. That is `likely` if it can be, which saves a read.
    [[nodiscard]] Run run_with(const Store& store, const IndexKey& first, const IndexKey& last,
                               const Run& likely) const;
    /// Visits those of its entries that are from `first` to `last`. False if `visit` has stopped it.
    static bool scan(const Store& store, const Run& run, const IndexKey& first, const IndexKey& last,
                     const EntryVisitor& visit);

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
