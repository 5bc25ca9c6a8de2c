#include <muster/container/index.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/entry_sorter.hpp>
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
    SpilledPage::Run likely;
};

Index::Index(const Reader& reader) : reader_(&reader), root_(read_page(reader.read_footer())) {}

Index::Index(const Reader& reader, IndexEntries entries) : reader_(&reader) {
    entries.sort();
    root_ = std::make_shared<const StoredPage>(StoredPage{.page = {.entries = std::move(entries)}});
}

Index::Index(const Reader& reader, SpilledEntries entries)
    : spilled_root_(std::move(entries)), reader_(&reader), root_(std::make_shared<const StoredPage>()) {}

Index::PagePointer Index::read_page(const FrameRef& ref) const {
    Frame frame;
    reader_->read(ref, index_page_frame, frame);
    return reader_->decode(frame, [&] {
        return std::make_shared<const StoredPage>(
            StoredPage{.offset = ref.offset, .page = decode_page(unpack(frame.payload()))});
    });
}

void Index::spill_to(Shelves& shelves, bool may_keep) {
    store_ = shelves.store();
    may_keep_ = may_keep;
    // So few take less than what it takes to find them in the store.
    constexpr std::size_t few = 16;
    constexpr std::size_t more_than_a_page = 4096;
    if (root_->page.height == 0 && root_->page.entries.size() > (may_keep ? more_than_a_page : few)) {
        if (root_->page.entries.size() <= more_than_a_page) {
            shelved_root_ = shelves.add(root_->page.entries);
        }
        if (!shelved_root_) {
            spilled_root_.emplace(store_, root_->page.entries);
        }
        root_ = std::make_shared<const StoredPage>(StoredPage{.offset = root_->offset});
    }
}

FrameRef Index::ref_of_child(const StoredPage& parent, std::size_t position) const {
    ByteReader value(parent.page.entries.value(position));
    return decode_at(reader_->name(), parent.offset, [&] { return get_frame_ref(value); });
}

Index::PagePointer Index::child(const StoredPage& parent, std::size_t position) const {
    constexpr std::size_t pages_kept = 8;
    const FrameRef ref = ref_of_child(parent, position);

    const std::scoped_lock lock(mutex_);
    // Each step goes through all variables, and so through all branches. They are a hundredth of the index.
    if (store_ && parent.page.height > 1) {
        PagePointer& branch = branches_[ref.offset];
        branch = branch ? branch : read_page(ref);
        check_child(parent, position, *branch);
        return branch;
    }
    auto found = std::ranges::find(recent_, ref.offset, [](const PagePointer& page) { return page->offset; });
    if (found == recent_.end()) {
        recent_.resize(std::min(recent_.size(), pages_kept - 1));
        found = recent_.insert(recent_.end(), read_page(ref));
    }
    std::rotate(recent_.begin(), found, found + 1);
    check_child(parent, position, *recent_.front());
    return recent_.front();
}

// Each page has one place in the tree, so that no false index can make a walk loop or multiply.
void Index::check_child(const StoredPage& parent, std::size_t position, const StoredPage& stored) const {
    const IndexPage& page = stored.page;
    const IndexEntries& siblings = parent.page.entries;
    if (page.height + 1 != parent.page.height || page.entries.size() == 0 ||
        page.entries.key(0) != siblings.key(position) ||
        (position + 1 < siblings.size() && page.entries.key(page.entries.size() - 1) >= siblings.key(position + 1))) {
        throw_damaged(reader_->name(), stored.offset, "an index page does not fit its place");
    }
}

SpilledPage Index::spilled_child(const StoredPage& parent, std::size_t position, const FrameRef& ref) const {
    const std::scoped_lock lock(mutex_);
    Leaf& leaf = leaves_.try_emplace(parent.offset, parent.page.entries.size()).first->second[position];
    const auto is_it = [&](const PagePointer& page) { return page->offset == ref.offset; };
    if (leaf.page.empty() && (std::exchange(leaf.was_read, true) || !may_keep_) &&
        std::ranges::none_of(recent_, is_it)) {
        const PagePointer stored = read_page(ref);
        check_child(parent, position, *stored);
        leaf.page = SpilledPage(*store_, stored->page.entries, 0, stored->page.entries.size());
    }
    return leaf.page;
}

Index::Bookmark Index::bookmark() const {
    const std::scoped_lock lock(mutex_);
    return bookmark_;
}

bool Index::scan_spilled(Bookmark mark, const Scan& scan) const {
    const Store::Place before = mark.run.place;
    mark.run = mark.page.run_with(*store_, scan.first, scan.last, mark.run);
    if (mark.run.place.offset != before.offset || mark.run.place.size != before.size) {
        const std::scoped_lock lock(mutex_);
        bookmark_ = mark;
    }
    return decode_at(reader_->name(), mark.offset,
                     [&] { return SpilledPage::scan(*store_, mark.run, scan.first, scan.last, *scan.visit); });
}

bool Index::walk_child(const StoredPage& parent, std::size_t position, const Scan& scan) const {
    if (store_ && parent.page.height == 1) {
        const FrameRef ref = ref_of_child(parent, position);
        if (const SpilledPage page = spilled_child(parent, position, ref); !page.empty()) {
            const IndexEntries& leaves = parent.page.entries;
            // Under another parent than the root, there may be a next leaf that begins anywhere.
            const IndexKey last_end{&parent == root_.get() ? std::numeric_limits<std::int64_t>::max()
                                                           : std::numeric_limits<std::int64_t>::min()};
            return scan_spilled({.page = page,
                                 .run = scan.likely,
                                 .offset = ref.offset,
                                 .first = leaves.key(position),
                                 .end = position + 1 < leaves.size() ? leaves.key(position + 1) : last_end},
                                scan);
        }
    }
    return walk(*child(parent, position), scan);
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
            go_on = walk_child(stored, position, scan);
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
    if (shelved_root_ || spilled_root_) {
        // With thousands of indexes, to look up the name and the offset for each scan would miss the cache twice.
        try {
            shelved_root_ ? shelved_root_->scan(first, last, visit) : spilled_root_->scan(first, last, visit);
        } catch (const Malformed& error) {
            throw_damaged(reader_->name(), root_->offset, error.what());
        }
        return;
    }
    // A merge asks each of its inputs for one field after the other, and those lie side by side.
    const Bookmark mark = store_ ? bookmark() : Bookmark();
    const Scan forward{.first = first, .last = last, .backward = false, .visit = &visit, .likely = mark.run};
    if (!mark.page.empty() && mark.first <= first && last < mark.end) {
        scan_spilled(mark, forward);
    } else {
        walk(*root_, forward);
    }
}

void Index::scan_backward(const IndexKey& first, const IndexKey& last, const Visitor& visit) const {
    walk(*root_, {.first = first, .last = last, .backward = true, .visit = &visit});
}

void Index::require_exactly(IndexEntries entries) const {
    entries.sort();
    std::size_t position = 0;
    require_sequence([&](Bytes& value) -> const IndexKey* {
        if (position == entries.size()) {
            return nullptr;
        }
        value.clear();
        value.append(entries.value(position));
        return &entries.key(position++);
    });
}

void Index::require_exactly(EntrySorter& entries) const {
    require_sequence([&](Bytes& value) { return entries.next(value); });
}

void Index::require_sequence(const std::function<const IndexKey*(Bytes&)>& next) const {
    Bytes expected;
    scan_prefix({}, [&](const IndexKey& key, ByteReader& value) {
        if (const IndexKey* due = next(expected);
            due == nullptr || *due != key || !std::ranges::equal(expected, value.bytes(value.remaining()))) {
            malformed("the index disagrees with the frames");
        }
        return true;
    });
    if (next(expected) != nullptr) {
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
