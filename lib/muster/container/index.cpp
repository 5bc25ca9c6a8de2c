#include <muster/container/index.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/reader.hpp>
#include <muster/container/section.hpp>

#include <algorithm>
#include <limits>

namespace muster::container {

struct Index::Scan {
    IndexKey first;
    IndexKey last;
    bool backward;
    const Visitor* visit;
};

Index::Index(const Reader& reader) : reader_(&reader), root_(read_page(reader.read_footer())) {}

Index::Index(const Reader& reader, IndexEntries entries) : reader_(&reader) {
    entries.sort();
    root_ = std::make_shared<const StoredPage>(StoredPage{.page = {.entries = std::move(entries)}});
}

Index::PagePointer Index::read_page(const FrameRef& ref) const {
    Frame frame;
    reader_->read(ref, index_page_frame, frame);
    return reader_->decode(frame, [&] {
        return std::make_shared<const StoredPage>(
            StoredPage{.offset = ref.offset, .page = decode_page(unpack(frame.payload()))});
    });
}

Index::PagePointer Index::child(const StoredPage& parent, std::size_t position) const {
    constexpr std::size_t pages_kept = 8;
    ByteReader value(parent.page.entries.value(position));
    const FrameRef ref = decode_at(reader_->name(), parent.offset, [&] { return get_frame_ref(value); });

    const std::scoped_lock lock(mutex_);
    auto found = std::ranges::find(recent_, ref.offset, [](const PagePointer& page) { return page->offset; });
    if (found == recent_.end()) {
        recent_.resize(std::min(recent_.size(), pages_kept - 1));
        found = recent_.insert(recent_.end(), read_page(ref));
    }
    std::rotate(recent_.begin(), found, found + 1);

    // Each page has one place in the tree, so that no false index can make a walk loop or multiply.
    const IndexPage& page = recent_.front()->page;
    const IndexEntries& siblings = parent.page.entries;
    if (page.height + 1 != parent.page.height || page.entries.size() == 0 ||
        page.entries.key(0) != siblings.key(position) ||
        (position + 1 < siblings.size() && page.entries.key(page.entries.size() - 1) >= siblings.key(position + 1))) {
        throw_damaged(reader_->name(), ref.offset, "an index page does not fit its place");
    }
    return recent_.front();
}

bool Index::walk(const StoredPage& stored, const Scan& scan) const {
    const IndexEntries& entries = stored.page.entries;
    // The last entry at or below `first` may lead to keys at or above it.
    const std::size_t begin = std::max<std::size_t>(entries.count_up_to(scan.first), 1) - 1;
    const std::size_t end = entries.count_up_to(scan.last);
    for (std::size_t step = 0; begin + step < end; ++step) {
        const std::size_t position = scan.backward ? end - 1 - step : begin + step;
        bool go_on = true;
        if (stored.page.height > 0) {
            go_on = walk(*child(stored, position), scan);
        } else if (entries.key(position) >= scan.first) {
            ByteReader value(entries.value(position));
            go_on =
                decode_at(reader_->name(), stored.offset, [&] { return (*scan.visit)(entries.key(position), value); });
        }
        if (!go_on) {
            return false;
        }
    }
    return true;
}

void Index::scan(const IndexKey& first, const IndexKey& last, const Visitor& visit) const {
    walk(*root_, {.first = first, .last = last, .backward = false, .visit = &visit});
}

void Index::scan_backward(const IndexKey& first, const IndexKey& last, const Visitor& visit) const {
    walk(*root_, {.first = first, .last = last, .backward = true, .visit = &visit});
}

void Index::require_exactly(IndexEntries entries) const {
    entries.sort();
    std::size_t position = 0;
    scan_prefix({}, [&](const IndexKey& key, ByteReader& value) {
        if (position == entries.size() || entries.key(position) != key ||
            !std::ranges::equal(entries.value(position), value.bytes(value.remaining()))) {
            malformed("the index disagrees with the frames");
        }
        ++position;
        return true;
    });
    if (position != entries.size()) {
        throw_damaged(reader_->name(), root_->offset, "the index lacks an entry");
    }
}

void Index::scan_prefix(std::initializer_list<std::int64_t> prefix, const Visitor& visit) const {
    IndexKey first;
    IndexKey last;
    first.fill(std::numeric_limits<std::int64_t>::min());
    last.fill(std::numeric_limits<std::int64_t>::max());
    std::ranges::copy(prefix, first.begin());
    std::ranges::copy(prefix, last.begin());
    scan(first, last, visit);
}

}  // namespace muster::container
