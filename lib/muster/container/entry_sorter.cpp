#include <muster/container/entry_sorter.hpp>

namespace muster::container {

void EntrySorter::add(const IndexKey& key, ByteView value, bool is_proposed) {
    entries_.add({.key = key,
                  .offset = values_.append(value).offset,
                  .size = static_cast<std::uint32_t>(value.size()),
                  .is_proposed = is_proposed ? 1U : 0U});
}

const IndexKey* EntrySorter::next(Bytes& value) {
    while (const Entry* entry = entries_.next()) {
        if (entry->is_proposed == 0 || entry->offset < confirmed_) {
            value.resize(entry->size);
            values_.read(entry->offset, value);
            return &entry->key;
        }
    }
    return nullptr;
}

}  // namespace muster::container
