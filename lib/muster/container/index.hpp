#pragma once

#include <muster/container/frame.hpp>
#include <muster/container/index_entries.hpp>

#include <functional>
#include <memory>
#include <mutex>

namespace muster::container {

class Reader;

/// A sorted map, read from its file a page at a time. Safe on several threads at once.
class Index {
public:
    /// Gets a key and a reader of its value, and says whether to go on. `Malformed` from it is reported as damage.
    using Visitor = std::function<bool(const IndexKey&, ByteReader&)>;

    /// The stored index of a finished file. Throws if the file is cut, unfinished, or damaged in its footer.
    /// `reader` must outlive the index.
    explicit Index(const Reader& reader);
    /// An index that was rebuilt from the frames of `reader`'s file.
    Index(const Reader& reader, IndexEntries entries);

    /// Visits the entries from `first` to `last`, both included, in ascending order.
    void scan(const IndexKey& first, const IndexKey& last, const Visitor& visit) const;
    /// The same entries in descending order.
    void scan_backward(const IndexKey& first, const IndexKey& last, const Visitor& visit) const;
    /// Visits the entries whose keys start with `prefix`, in ascending order.
    void scan_prefix(std::initializer_list<std::int64_t> prefix, const Visitor& visit) const;

    /// Throws unless it holds these entries and no others.
    void require_exactly(IndexEntries entries) const;

private:
    struct StoredPage {
        std::uint64_t offset = 0;
        IndexPage page;
    };
    using PagePointer = std::shared_ptr<const StoredPage>;
    struct Scan;

    [[nodiscard]] PagePointer read_page(const FrameRef& ref) const;
    [[nodiscard]] PagePointer child(const StoredPage& parent, std::size_t position) const;
    bool walk(const StoredPage& stored, const Scan& scan) const;

    const Reader* reader_;
    PagePointer root_;
    mutable std::mutex mutex_;
    mutable std::vector<PagePointer> recent_;
};

}  // namespace muster::container
