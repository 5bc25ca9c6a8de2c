#include <muster/formats/array/zarr/filters.hpp>

#include <muster/array/numbers.hpp>
#include <muster/array/view.hpp>
#include <muster/base/fail.hpp>

namespace muster::formats::zarr {
namespace {

// A long double holds every integer of 64 bits. Integers wrap, as NumPy's do.
template <class To>
To narrowed(long double number) {
    if constexpr (std::is_integral_v<To>) {
        if (!(number >= -0x1p63L && number < 0x1p64L)) {
            malformed("a filter gives a number that no integer can be");
        }
        return number < 0 ? static_cast<To>(static_cast<std::int64_t>(number))
                          : static_cast<To>(static_cast<std::uint64_t>(number));
    } else {
        return static_cast<To>(number);
    }
}

template <class From>
void widen(const NumberFilter& filter, const std::uint8_t* from, std::span<long double> numbers) {
    using Real = std::conditional_t<std::is_same_v<From, float>, float, double>;
    for (long double& number : numbers) {
        const auto stored = load<From>(std::exchange(from, from + sizeof(From)));
        number = stored;
        if (filter.is_scaled) {
            number = static_cast<Real>(stored) / static_cast<Real>(filter.scale) + static_cast<Real>(filter.offset);
        }
    }
}

Bytes converted(const NumberFilter& filter, ByteView bytes) {
    constexpr std::size_t at_a_time = 1024;
    const std::size_t count = bytes.size() / filter.encoded.type.size;
    Bytes result(count * filter.decoded.type.size);
    std::vector<long double> numbers;
    for (std::size_t first = 0; first < count; first += at_a_time) {
        numbers.resize(std::min(at_a_time, count - first));
        array::with_number_type(filter.encoded.type,
                                [&]<class From>(From) { widen<From>(filter, &bytes[first * sizeof(From)], numbers); });
        array::with_number_type(filter.decoded.type, [&]<class To>(To) {
            for (std::size_t i = 0; i < numbers.size(); ++i) {
                store(&result[(first + i) * sizeof(To)], narrowed<To>(numbers[i]));
            }
        });
    }
    return result;
}

template <class Number>
void add_up(ByteSpan bytes) {
    for (std::size_t at = sizeof(Number); at < bytes.size(); at += sizeof(Number)) {
        const auto before = load<Number>(&bytes[at - sizeof(Number)]);
        auto number = load<Number>(&bytes[at]);
        if constexpr (std::is_integral_v<Number>) {
            __builtin_add_overflow(before, number, &number);
        } else {
            number += before;
        }
        store(&bytes[at], number);
    }
}

}  // namespace

bool can_filter(const array::ElementType& type) {
    return type.size <= sizeof(double) && array::with_number_type(type, [](auto) {});
}

Bytes undo(const NumberFilter& filter, Bytes bytes, std::size_t most) {
    const std::size_t size = filter.encoded.type.size;
    if (bytes.size() % size != 0 || bytes.size() / size > most / filter.decoded.type.size) {
        malformed("a filter's {} bytes do not fit the chunk", bytes.size());
    }
    array::normalise(bytes, filter.encoded);
    if (filter.is_scaled || filter.encoded.type != filter.decoded.type) {
        bytes = converted(filter, bytes);
    }
    if (filter.is_delta) {
        array::with_number_type(filter.decoded.type, [&]<class Number>(Number) { add_up<Number>(bytes); });
    }
    // Turns big-endian ones back.
    array::normalise(bytes, filter.decoded);
    return bytes;
}

}  // namespace muster::formats::zarr
