#pragma once

// Sorted records are much like their neighbours. So each is packed as its XOR with the one before it: half a byte
// for each word of 8 bytes, which says how many of its low bytes differ, and then those bytes.

#include <muster/base/bytes.hpp>

namespace muster {

template <class Record>
class RecordPacking {
    static_assert(std::is_trivially_copyable_v<Record>);
    static constexpr std::size_t words = (sizeof(Record) + 7) / 8;
    static constexpr std::size_t length_bytes = (words + 1) / 2;

public:
    /// Both functions may touch so many bytes, however few the record takes.
    static constexpr std::size_t most_bytes = length_bytes + 8 * words;

    /// Returns how many bytes it takes.
    static std::size_t pack(const Record& previous, const Record& record, std::uint8_t* to) {
        std::size_t size = length_bytes;
        unsigned lengths = 0;
#pragma GCC unroll 16
        for (std::size_t i = 0; i < words; ++i) {
            const std::uint64_t change = word(previous, i) ^ word(record, i);
            const auto length = static_cast<unsigned>(71 - std::countl_zero(change)) / 8;
            store(to + size, change);
            size += length;
            lengths = i % 2 == 0 ? length : lengths | length << 4U;
            to[i / 2] = static_cast<std::uint8_t>(lengths);
        }
        return size;
    }

    /// Turns `record` into the next one, and returns how many bytes that took.
    static std::size_t unpack(const std::uint8_t* from, Record& record) {
        std::size_t size = length_bytes;
#pragma GCC unroll 16
        for (std::size_t i = 0; i < words; ++i) {
            const unsigned length = from[i / 2] >> (i % 2 * 4) & 15U;
            // In two steps, since no shift may be by 64.
            const std::uint64_t mask = ~(UINT64_MAX << (4 * length) << (4 * length));
            const std::uint64_t next = word(record, i) ^ (load<std::uint64_t>(from + size) & mask);
            std::memcpy(reinterpret_cast<std::uint8_t*>(&record) + 8 * i, &next, size_of_word(i));
            size += length;
        }
        return size;
    }

private:
    static constexpr std::size_t size_of_word(std::size_t i) { return i + 1 < words ? 8 : sizeof(Record) - 8 * i; }

    static std::uint64_t word(const Record& record, std::size_t i) {
        std::uint64_t value = 0;
        std::memcpy(&value, reinterpret_cast<const std::uint8_t*>(&record) + 8 * i, size_of_word(i));
        return value;
    }
};

}  // namespace muster
