#include <muster/array/codec/value_range.hpp>

#include <muster/base/bytes.hpp>

#include <cmath>

namespace muster::array {
namespace {

// Every type is compared as a signed integer, whose minimum and maximum vectorise as those of floats do not.
template <class Word, Kind kind>
Word order_key(Word bits) {
    using Limits = std::numeric_limits<Word>;
    if constexpr (kind == Kind::real) {
        return static_cast<Word>(bits ^ ((bits >> Limits::digits) & Limits::max()));
    } else {
        return kind == Kind::unsigned_integer ? static_cast<Word>(bits ^ Limits::min()) : bits;
    }
}

template <class Word>
constexpr Word infinity_bits() {
    constexpr unsigned narrow_fraction = sizeof(Word) == 2 ? 10 : 23;
    constexpr unsigned fraction = sizeof(Word) == 8 ? 52 : narrow_fraction;
    return static_cast<Word>(std::numeric_limits<Word>::max() >> fraction << fraction);
}

template <class Word, Kind kind, bool careful>
std::pair<Word, Word> key_range(const std::uint8_t* data, std::size_t count, Word fill, Word has_fill) {
    using Limits = std::numeric_limits<Word>;
    Word least = Limits::max();
    Word most = Limits::min();
    for (std::size_t i = 0; i < count; ++i) {
        const auto bits = load<Word>(data + i * sizeof(Word));
        Word skip = 0;
        if constexpr (careful) {
            skip = static_cast<Word>(bits == fill ? has_fill : 0);
            if constexpr (kind == Kind::real) {
                skip |= static_cast<Word>((bits & Limits::max()) > infinity_bits<Word>() ? -1 : 0);
            }
        }
        const auto key = static_cast<Word>(order_key<Word, kind>(bits) & ~skip);
        least = std::min(least, static_cast<Word>(key | (Limits::max() & skip)));
        most = std::max(most, static_cast<Word>(key | (Limits::min() & skip)));
    }
    return {least, most};
}

template <class Word, Kind kind>
Bytes range_of(ByteView elements, ByteView fill, VectorCode code) {
    const std::size_t count = elements.size() / sizeof(Word);
    const Word fill_bits = fill.empty() ? Word{0} : load<Word>(fill.data());
    const auto has_fill = static_cast<Word>(fill.empty() ? 0 : -1);
    auto keys = run_as<key_range<Word, kind, false>>(code, elements.data(), count, fill_bits, has_fill);
    // What is to be left out matters only if it turns up at either end.
    const auto is_left_out = [&](Word key) {
        const Word bits = order_key<Word, kind>(key);
        if constexpr (kind == Kind::real) {
            if ((bits & std::numeric_limits<Word>::max()) > infinity_bits<Word>()) {
                return true;
            }
        }
        return !fill.empty() && bits == fill_bits;
    };
    if (is_left_out(keys.first) || is_left_out(keys.second)) {
        keys = run_as<key_range<Word, kind, true>>(code, elements.data(), count, fill_bits, has_fill);
    }
    Bytes range;
    if (keys.first <= keys.second) {
        put(range, order_key<Word, kind>(keys.first));
        put(range, order_key<Word, kind>(keys.second));
    }
    return range;
}

template <Kind kind>
Bytes range_by_size(std::size_t size, ByteView elements, ByteView fill, VectorCode code) {
    if constexpr (kind != Kind::real) {
        if (size == 1) {
            return range_of<std::int8_t, kind>(elements, fill, code);
        }
    }
    if (size == 2) {
        return range_of<std::int16_t, kind>(elements, fill, code);
    }
    return size == 4 ? range_of<std::int32_t, kind>(elements, fill, code)
                     : range_of<std::int64_t, kind>(elements, fill, code);
}

Bytes long_double_range(ByteView elements, ByteView fill) {
    constexpr std::size_t size = sizeof(long double);
    const auto before = [](ByteView a, ByteView b) {
        const auto x = load<long double>(a.data());
        const auto y = load<long double>(b.data());
        return x < y || (x == y && std::signbit(x) && !std::signbit(y));
    };
    ByteView least;
    ByteView most;
    for (std::size_t at = 0; at < elements.size(); at += size) {
        const ByteView element = elements.subspan(at, size);
        if (!std::isnan(load<long double>(element.data())) && !std::ranges::equal(element, fill)) {
            least = least.empty() || before(element, least) ? element : least;
            most = most.empty() || before(most, element) ? element : most;
        }
    }
    Bytes range(least);
    range.append(most);
    return range;
}

}  // namespace

Bytes value_range(const ElementType& type, ByteView elements, ByteView fill, VectorCode code) {
    switch (type.kind) {
        case Kind::boolean:
        case Kind::unsigned_integer:
            return range_by_size<Kind::unsigned_integer>(type.size, elements, fill, code);
        case Kind::signed_integer:
            return range_by_size<Kind::signed_integer>(type.size, elements, fill, code);
        case Kind::real:
            return range_by_size<Kind::real>(type.size, elements, fill, code);
        default:
            return type == type_of<long double>() ? long_double_range(elements, fill) : Bytes();
    }
}

}  // namespace muster::array
