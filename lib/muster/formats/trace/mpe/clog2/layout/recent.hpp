#pragma once

#include <array>
#include <cstdint>

namespace muster::formats::clog2 {

/// Remembers look-ups of a (rank, id) pair, since nearly every record repeats one of a few dozen.
template <class Value>
class Recent {
public:
    /// `look_up` returns a reference that stays valid.
    template <class LookUp>
    Value& get(std::int32_t rank, std::int32_t id, const LookUp& look_up) {
        Entry& entry =
            entries_[(static_cast<std::uint32_t>(id) + 67U * static_cast<std::uint32_t>(rank)) % entries_.size()];
        if (entry.value == nullptr || entry.rank != rank || entry.id != id) [[unlikely]] {
            refill(entry, rank, id, look_up);
        }
        return *entry.value;
    }

private:
    struct Entry {
        std::int32_t rank;
        std::int32_t id;
        Value* value;
    };
    template <class LookUp>
    [[gnu::noinline]] static void refill(Entry& entry, std::int32_t rank, std::int32_t id, const LookUp& look_up) {
        entry = {.rank = rank, .id = id, .value = &look_up()};
    }

    std::array<Entry, 512> entries_{};
};

}  // namespace muster::formats::clog2
