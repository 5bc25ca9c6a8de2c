#include <muster/formats/trace/otf2/module/read/string_table.hpp>

#include <muster/base/bytes.hpp>

#include <algorithm>

namespace muster::formats::otf2 {

void StringTable::add(std::uint32_t id, std::string_view text) {
    const std::uint64_t slot = size();
    Stretch* last = stretches_.empty() ? nullptr : &stretches_.back();
    const std::uint64_t next_id = last == nullptr ? 0 : std::uint64_t{last->first_id} + last->count;
    if (id < next_id) {
        stragglers_[id] = slot;
    } else if (last != nullptr && id == next_id && slot == last->first_slot + last->count) {
        ++last->count;
    } else {
        stretches_.push_back({.first_id = id, .count = 1, .first_slot = slot});
    }
    constexpr std::uint64_t entry_bytes = 48;
    share_.hold((stretches_.size() + stragglers_.size()) * entry_bytes);

    const std::uint64_t begin = stored_bytes_ + texts_.size();
    texts_.append(as_bytes(text));
    bounds_.push_back({begin, begin + text.size()});
    if (!claim_.keeps(texts_.capacity() + bounds_.capacity() * sizeof(Bounds))) {
        stored_texts_.append(texts_);
        stored_bounds_.append(bytes_in(bounds_));
        stored_bytes_ += std::exchange(texts_, {}).size();
        stored_slots_ += std::exchange(bounds_, {}).size();
        claim_.hold(0);
    }
}

std::string StringTable::text_in(std::uint64_t slot) const {
    if (slot >= stored_slots_) {
        const auto [begin, end] = bounds_[slot - stored_slots_];
        return std::string(as_text(ByteView(texts_).subspan(begin - stored_bytes_, end - begin)));
    }
    Bounds bounds{};
    stored_bounds_.read(slot * sizeof bounds, {reinterpret_cast<std::uint8_t*>(&bounds), sizeof bounds});
    std::string text(bounds.end - bounds.begin, '\0');
    stored_texts_.read(bounds.begin, bytes_in(text));
    return text;
}

std::optional<std::uint64_t> StringTable::slot_of(std::uint32_t id) const {
    if (const auto straggler = stragglers_.find(id); straggler != stragglers_.end()) {
        return straggler->second;
    }
    const auto after = std::ranges::upper_bound(stretches_, id, {}, &Stretch::first_id);
    if (after == stretches_.begin() || id - (after - 1)->first_id >= (after - 1)->count) {
        return std::nullopt;
    }
    return (after - 1)->first_slot + (id - (after - 1)->first_id);
}

std::string StringTable::find(std::uint32_t id) const {
    const std::optional<std::uint64_t> slot = slot_of(id);
    return slot ? text_in(*slot) : "";
}

}  // namespace muster::formats::otf2
