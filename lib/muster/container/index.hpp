#pragma once

#include <muster/container/frame.hpp>
#include <muster/container/shelves.hpp>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace muster::container {

class EntrySorter;
class Reader;

/// A sorted map, read from its file a page at a time. Safe on several threads at once.
class Index {
public:
    /// Gets a key and a reader of its value, and says whether to go on. `Malformed` from it is reported as damage.
    using Visitor = EntryVisitor;

    /// About what the pages take that an index keeps in memory.
    static constexpr std::uint64_t most_kept_bytes = std::uint64_t{1} << 19U;

    /// The stored index of a finished file. Throws if the file is cut, unfinished, or damaged in its footer.
    /// `reader` must outlive the index.
    explicit Index(const Reader& reader);
    /// An index that was rebuilt from the frames of `reader`'s file.
    Index(const Reader& reader, IndexEntries entries);
    /// The same, to be scanned only forward.
    Index(const Reader& reader, SpilledEntries entries);

    /// For one of many indexes that are open at once, and are only scanned forward. A leaf then goes to the store of
    /// `shelves` when it has to be read a second time; or, unless the index `may_keep` leaves in memory, the first
    /// time. Call it before any scan. `shelves` must outlive the index.
    void spill_to(Shelves& shelves, bool may_keep);

    /// Visits the entries from `first` to `last`, both included, in ascending order.
    void scan(const IndexKey& first, const IndexKey& last, const Visitor& visit) const;
    /// The same entries in descending order.
    void scan_backward(const IndexKey& first, const IndexKey& last, const Visitor& visit) const;
    /// Visits the entries whose keys start with `prefix`, in ascending order.
    void scan_prefix(std::initializer_list<std::int64_t> prefix, const Visitor& visit) const;

    /// Throws unless it holds these entries and no others.
    void require_exactly(IndexEntries entries) const;
    void require_exactly(EntrySorter& entries) const;

private:
    struct StoredPage {
        std::uint64_t offset = 0;
        IndexPage page;
    };
    using PagePointer = std::shared_ptr<const StoredPage>;
    struct Scan;
    struct Leaf {
        SpilledPage page;
        bool was_read = false;
    };
    /// Where a scan has been in a spilled leaf.
    struct Bookmark {
        SpilledPage page;
        SpilledPage::Run run;
        /// Of the leaf in its file.
        std::uint64_t offset = 0;
        /// No other leaf has keys from `first` up to `end`.
        IndexKey first{};
        IndexKey end{};
    };

    [[nodiscard]] PagePointer read_page(const FrameRef& ref) const;
    [[nodiscard]] PagePointer child(const StoredPage& parent, std::size_t position) const;
    [[nodiscard]] FrameRef ref_of_child(const StoredPage& parent, std::size_t position) const;
    void check_child(const StoredPage& parent, std::size_t position, const StoredPage& stored) const;
    /// Empty if the leaf is to be read in memory.
    [[nodiscard]] SpilledPage spilled_child(const StoredPage& parent, std::size_t position, const FrameRef& ref) const;
    [[nodiscard]] Bookmark bookmark() const;
    bool scan_spilled(Bookmark mark, const Scan& scan) const;
    bool walk_child(const StoredPage& parent, std::size_t position, const Scan& scan) const;
    void require_sequence(const std::function<const IndexKey*(Bytes&)>& next) const;
    bool walk(const StoredPage& stored, const Scan& scan) const;

    /// Either may take the place of a root that is a leaf.
    std::optional<Shelves::Page> shelved_root_;
    std::optional<SpilledEntries> spilled_root_;
    const Reader* reader_;
    PagePointer root_;
    mutable std::mutex mutex_;
    mutable std::vector<PagePointer> recent_;
    std::shared_ptr<Store> store_;
    bool may_keep_ = true;
    /// The pages between the root and the leaves, by their offsets, if there is a store.
    mutable std::map<std::uint64_t, PagePointer> branches_;
    /// By the offsets of their parents.
    mutable std::map<std::uint64_t, std::vector<Leaf>> leaves_;
    mutable Bookmark bookmark_;
};

}  // namespace muster::container
