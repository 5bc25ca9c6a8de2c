#include <muster/container/spilled_entries.hpp>

#include <muster/container/entry_sorter.hpp>

#include <algorithm>
#include <limits>

namespace muster::container {
namespace {

// A place in a page at which decoding can begin.
struct Restart {
    IndexKey key_before;
    std::uint64_t offset;
};
using Restarts = std::array<Restart, 16>;

constexpr std::size_t in_a_page = 256;

}  // namespace

bool scan_entries(ByteView encoded, IndexKey key_before, const IndexKey& first, const IndexKey& last,
                  const EntryVisitor& visit) {
    IndexKey key = key_before;
    for (ByteReader reader(encoded); !reader.at_end();) {
        ByteReader value(get_entry(reader, key));
        if (key > last) {
            break;
        }
        if (key >= first && !visit(key, value)) {
            return false;
        }
    }
    return true;
}

SpilledPage::SpilledPage(Store& store, const IndexEntries& entries, std::size_t begin, std::size_t end) {
    Restarts restarts{};
    Bytes page(sizeof restarts);
    IndexKey previous{};
    for (std::size_t i = 0; i < restarts.size(); ++i) {
        restarts[i] = {.key_before = previous, .offset = page.size()};
        const auto boundary = [&](std::size_t n) {
            return begin + ((end - begin) * n + restarts.size() - 1) / restarts.size();
        };
        for (std::size_t position = boundary(i); position < boundary(i + 1); ++position) {
            put_entry(page, previous, entries.key(position), entries.value(position));
        }
    }
    std::memcpy(page.data(), restarts.data(), sizeof restarts);
    place_ = store.append(page);
}

SpilledPage::Run SpilledPage::run_with(const Store& store, const IndexKey& first, const IndexKey& last,
                                       const Run& likely) const {
    if (likely.place.offset > place_.offset && likely.place.offset < place_.offset + place_.size &&
        likely.key_before < first && last <= likely.last) {
        return likely;
    }
    Restarts restarts;
    store.read(place_.offset, bytes_in(restarts));
    // No key comes before the first.
    const auto* from = std::ranges::lower_bound(restarts.begin() + 1, restarts.end(), first, {}, &Restart::key_before);
    const auto* to = std::ranges::lower_bound(from--, restarts.cend(), last, {}, &Restart::key_before);
    const bool is_last = to == restarts.end();
    return {
        .place = {.offset = place_.offset + from->offset, .size = (is_last ? place_.size : to->offset) - from->offset},
        .key_before = from->key_before,
        .last = is_last ? IndexKey{std::numeric_limits<std::int64_t>::max()} : to->key_before};
}

bool SpilledPage::scan(const Store& store, const Run& run, const IndexKey& first, const IndexKey& last,
                       const EntryVisitor& visit) {
    return scan_entries(store.read(run.place), run.key_before, first, last, visit);
}

SpilledEntries::SpilledEntries(std::shared_ptr<Store> store, const IndexEntries& entries) : store_(std::move(store)) {
    add(entries);
}

SpilledEntries::SpilledEntries(std::shared_ptr<Store> store, EntrySorter& entries) : store_(std::move(store)) {
    IndexEntries page;
    Bytes value;
    while (const IndexKey* key = entries.next(value)) {
        if (page.size() > 0 && page.key(page.size() - 1) == *key) {
            continue;
        }
        if (page.size() == in_a_page) {
            add(std::exchange(page, {}));
        }
        page.add(*key, value);
    }
    add(page);
}

void SpilledEntries::add(const IndexEntries& entries) {
    for (std::size_t begin = 0; begin < entries.size(); begin += in_a_page) {
        const std::size_t end = std::min(begin + in_a_page, entries.size());
        parts_.push_back({.last = entries.key(end - 1), .page = SpilledPage(*store_, entries, begin, end)});
    }
}

void SpilledEntries::scan(const IndexKey& first, const IndexKey& last, const EntryVisitor& visit) const {
    for (auto part = std::ranges::lower_bound(parts_, first, {}, &Part::last);
         part != parts_.end() &&
         SpilledPage::scan(*store_, part->page.run_with(*store_, first, last, {}), first, last, visit) &&
         part->last < last;
         ++part) {
    }
}

}  // namespace muster::container
