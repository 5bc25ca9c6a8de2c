#include <muster/container/entry_sorter.hpp>

namespace muster::container {

void EntrySorter::add(const IndexKey& key, ByteView value, std::uint64_t confirmations_needed) {
    if (!values_.has_spilled()) {
        entries_.add({key, values_.append(value).offset, value.size(), confirmations_needed});
        return;
    }
    waiting_.push_back({key, waiting_values_.size(), value.size(), confirmations_needed});
    waiting_values_.append(value);
    if (waiting_.size() * sizeof(Entry) + waiting_values_.size() > most_waiting_) {
        store_waiting();
    }
}

void EntrySorter::store_waiting() {
    std::sort(waiting_.begin(), waiting_.end());
    Bytes in_order;
    const std::uint64_t start = values_.size();
    for (Entry& entry : waiting_) {
        const ByteView value = ByteView(waiting_values_).subspan(entry.offset, entry.size);
        entry.offset = start + in_order.size();
        in_order.append(value);
        entries_.add(entry);
    }
    values_.append(in_order);
    waiting_.clear();
    waiting_values_.clear();
}

const IndexKey* EntrySorter::next(Bytes& value) {
    if (!waiting_.empty()) {
        store_waiting();
    }
    while (const Entry* entry = entries_.next()) {
        if (entry->confirmations_needed <= confirmations_) {
            value.resize(entry->size);
            values_.read(entry->offset, value);
            return &entry->key;
        }
    }
    return nullptr;
}

}  // namespace muster::container
