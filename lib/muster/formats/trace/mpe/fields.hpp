#pragma once

#include <muster/base/account.hpp>
#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/trace/altered_values.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/time.hpp>

#include <algorithm>
#include <string>

namespace muster::formats::mpe {

/// A view of a C structure that a logger wrote as it lay in memory. Offsets count from its start.
class Fields {
public:
    Fields(const std::uint8_t* bytes, bool big_endian) : bytes_(bytes), big_endian_(big_endian) {}

    template <class T>
    [[nodiscard]] T at(std::size_t offset) const {
        const T value = load<T>(bytes_ + offset);
        return big_endian_ ? byte_swapped(value) : value;
    }
    [[nodiscard]] std::int32_t integer(std::size_t offset) const { return at<std::int32_t>(offset); }
    [[nodiscard]] ByteView bytes(std::size_t offset, std::size_t size) const { return {bytes_ + offset, size}; }
    [[nodiscard]] Fields from(std::size_t offset) const { return {bytes_ + offset, big_endian_}; }
    /// What follows the first NUL is stale memory.
    [[nodiscard]] std::string_view text_view(std::size_t offset, std::size_t size) const {
        const std::string_view field = as_text(bytes(offset, size));
        return field.substr(0, field.find('\0'));
    }
    [[nodiscard]] std::string text(std::size_t offset, std::size_t size) const {
        return std::string(text_view(offset, size));
    }

    /// These two throw `Malformed` for a value that no logger could have written.
    [[nodiscard]] trace::Time time_at(std::size_t offset) const {
        const std::optional<trace::Time> time = trace::from_seconds(at<double>(offset));
        if (!time) [[unlikely]] {
            malformed("a record has the time {}", at<double>(offset));
        }
        return *time;
    }
    [[nodiscard]] trace::Rank rank_at(std::size_t offset) const {
        const std::int32_t rank = integer(offset);
        if (rank < 0 || rank > trace::max_rank) [[unlikely]] {
            malformed("a record has the rank {}", rank);
        }
        return rank;
    }

private:
    const std::uint8_t* bytes_;
    bool big_endian_;
};

/// Loggers store MPI's wildcards and its null process as negative numbers.
constexpr trace::Rank peer_or_unknown(std::int64_t peer) {
    return peer >= 0 && peer <= trace::max_rank ? static_cast<trace::Rank>(peer) : trace::unknown;
}

constexpr const char* redefined_ids = "an id has several definitions, of which only the last is kept";

/// Lets the last definition of `key` count.
template <class Map>
void redefine(Account& account, Map& definitions, const typename Map::key_type& key, typename Map::mapped_type value) {
    if (const auto [entry, is_new] = definitions.try_emplace(key, value); !is_new && entry->second != value) {
        account.omit(redefined_ids);
        entry->second = std::move(value);
    }
}

}  // namespace muster::formats::mpe
