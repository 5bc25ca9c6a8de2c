#include <muster/container/index_entries.hpp>

#include <muster/base/fail.hpp>

#include <algorithm>

namespace muster::container {
namespace {

constexpr unsigned max_height = 64;

}  // namespace

void IndexEntries::add(const IndexKey& key, ByteView value) {
    entries_.push_back({.key = key, .value_offset = values_.size(), .value_size = value.size()});
    values_.append(value);
}

void IndexEntries::sort() { std::ranges::sort(entries_, {}, &Entry::key); }

ByteView IndexEntries::value(std::size_t position) const {
    return ByteView(values_).subspan(entries_[position].value_offset, entries_[position].value_size);
}

std::size_t IndexEntries::count_up_to(const IndexKey& key) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(entries_, key, {}, &Entry::key) - entries_.begin());
}

void put_entry(Bytes& page, IndexKey& previous, const IndexKey& key, ByteView value) {
    for (std::size_t part = 0; part < key.size(); ++part) {
        put_signed(page, wrapping_subtract(key[part], previous[part]));
    }
    put_blob(page, value);
    previous = key;
}

ByteView get_entry(ByteReader& page, IndexKey& key) {
    for (std::int64_t& part : key) {
        part = wrapping_add(part, page.signed_varint());
    }
    return page.blob();
}

Bytes encode_page(const IndexEntries& entries, unsigned height, std::size_t& position) {
    Bytes page;
    put_varint(page, height);
    IndexKey previous{};
    for (; position < entries.size() && page.size() < index_page_size; ++position) {
        put_entry(page, previous, entries.key(position), entries.value(position));
    }
    return page;
}

IndexPage decode_page(ByteView bytes) {
    ByteReader reader(bytes);
    IndexPage page;
    page.height = static_cast<unsigned>(reader.varint_up_to(max_height, "an index page's height"));
    IndexKey key{};
    while (!reader.at_end()) {
        const IndexKey previous = key;
        const ByteView value = get_entry(reader, key);
        if (page.entries.size() > 0 && key <= previous) {
            malformed("an index page's keys are out of order");
        }
        page.entries.add(key, value);
    }
    return page;
}

}  // namespace muster::container
