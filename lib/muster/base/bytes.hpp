#pragma once

// Fixed-width numbers, varints and strings, as the native formats store them.

#include <muster/base/error.hpp>

#include <bit>
#include <string_view>

namespace muster {

static_assert(std::endian::native == std::endian::little, "muster runs on little-endian machines");

inline ByteView as_bytes(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

template <class T>
T load(const std::uint8_t* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

template <class T>
void store(std::uint8_t* at, T value) {
    std::memcpy(at, &value, sizeof value);
}

/// The number with its bytes in the opposite order.
template <class T>
T byte_swapped(T value) {
    if constexpr (sizeof(T) == 2) {
        return std::bit_cast<T>(__builtin_bswap16(std::bit_cast<std::uint16_t>(value)));
    } else if constexpr (sizeof(T) == 4) {
        return std::bit_cast<T>(__builtin_bswap32(std::bit_cast<std::uint32_t>(value)));
    } else {
        return std::bit_cast<T>(__builtin_bswap64(std::bit_cast<std::uint64_t>(value)));
    }
}

constexpr std::uint64_t zigzag(std::int64_t value) {
    return (static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63U);
}

constexpr std::int64_t unzigzag(std::uint64_t value) {
    return static_cast<std::int64_t>((value >> 1U) ^ (0 - (value & 1U)));
}

/// `a - b` modulo 2^64, which `wrapping_add` undoes for any two values.
constexpr std::int64_t wrapping_subtract(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

constexpr std::int64_t wrapping_add(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

constexpr std::size_t max_varint_size = 10;

/// Writes at most `max_varint_size` bytes and returns their end.
inline std::uint8_t* store_varint(std::uint8_t* at, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) {
        *at++ = static_cast<std::uint8_t>(value | 0x80U);
    }
    *at++ = static_cast<std::uint8_t>(value);
    return at;
}

template <class T>
void put(Bytes& out, T value) {
    store(out.extend(sizeof value), value);
}

inline void put_varint(Bytes& out, std::uint64_t value) {
    const std::uint8_t* end = store_varint(out.extend(max_varint_size), value);
    out.resize(static_cast<std::size_t>(end - out.data()));
}

inline void put_signed(Bytes& out, std::int64_t value) { put_varint(out, zigzag(value)); }

/// A length, then the bytes.
inline void put_blob(Bytes& out, ByteView bytes) {
    put_varint(out, bytes.size());
    out.append(bytes);
}

inline void put_string(Bytes& out, std::string_view text) { put_blob(out, as_bytes(text)); }

/// Reads what the `put` functions wrote. Throws `Malformed` rather than pass the end. Views point into the input.
class MUSTER_INTERNAL ByteReader {
public:
    ByteReader() = default;
    explicit ByteReader(ByteView bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

    [[nodiscard]] std::size_t remaining() const { return static_cast<std::size_t>(end_ - at_); }
    [[nodiscard]] bool at_end() const { return at_ == end_; }

    ByteView bytes(std::uint64_t count) {
        if (count > remaining()) [[unlikely]] {
            throw_past_end();
        }
        return {std::exchange(at_, at_ + count), count};
    }
    template <class T>
    T get() {
        return load<T>(bytes(sizeof(T)).data());
    }
    std::uint64_t varint() {
        std::uint64_t value = get<std::uint8_t>();
        if (value < 0x80) [[likely]] {
            return value;
        }
        value &= 0x7FU;
        for (unsigned shift = 7; shift < 64; shift += 7) {
            const std::uint64_t byte = get<std::uint8_t>();
            value |= (byte & 0x7FU) << shift;
            if (byte < 0x80 && (shift < 63 || byte < 2)) {
                return value;
            }
        }
        throw_long_varint();
    }
    std::int64_t signed_varint() { return unzigzag(varint()); }
    /// A varint of at most `most`; `what` names it in the error.
    std::uint64_t varint_up_to(std::uint64_t most, const char* what) {
        const std::uint64_t value = varint();
        if (value > most) [[unlikely]] {
            throw_out_of_range(what, value, most);
        }
        return value;
    }
    /// The length of a list whose items take a byte or more each, so that it is safe to allocate for.
    std::size_t count() { return varint_up_to(remaining(), "a count"); }
    ByteView blob() { return bytes(varint()); }
    std::string_view string() { return as_text(blob()); }
    void expect_end() const {
        if (!at_end()) {
            throw_left_over(remaining());
        }
    }

private:
    [[noreturn]] static void throw_past_end();
    [[noreturn]] static void throw_long_varint();
    [[noreturn]] static void throw_left_over(std::size_t count);
    [[noreturn]] static void throw_out_of_range(const char* what, std::uint64_t value, std::uint64_t most);

    const std::uint8_t* at_ = nullptr;
    const std::uint8_t* end_ = nullptr;
};

}  // namespace muster
