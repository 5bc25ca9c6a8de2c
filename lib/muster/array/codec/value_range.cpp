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
ValueCounts count_words(const std::uint8_t* data, std::size_t count, Word fill, Word has_fill) {
    // Sums that are as wide as the words vectorise best, and a block does not overflow them.
    using Sum = std::make_unsigned_t<Word>;
    constexpr std::size_t block = sizeof(Word) == 1 ? 128 : 16384;
    ValueCounts counts;
    for (std::size_t first = 0; first < count; first += block) {
        const std::size_t end = std::min(first + block, count);
        Sum nans = 0;
        Sum infinities = 0;
        Sum missing = 0;
        for (std::size_t i = first; i < end; ++i) {
            const auto bits = load<Word>(data + i * sizeof(Word));
            const auto skip = static_cast<Word>(bits == fill ? has_fill : 0);
            missing += static_cast<Sum>(skip & 1);
            if constexpr (kind == Kind::real) {
                const auto magnitude = static_cast<Word>(bits & std::numeric_limits<Word>::max() & ~skip);
                nans += static_cast<Sum>(magnitude > infinity_bits<Word>());
                infinities += static_cast<Sum>(magnitude == infinity_bits<Word>());
            }
        }
        counts += {static_cast<std::int64_t>(nans), static_cast<std::int64_t>(infinities),
                   static_cast<std::int64_t>(missing)};
    }
    return counts;
}

// `counts` may be null.
template <class Word, Kind kind>
Bytes range_of(ByteView elements, ByteView fill, VectorCode code, ValueCounts* counts) {
    const std::size_t count = elements.size() / sizeof(Word);
    const Word fill_bits = fill.empty() ? Word{0} : load<Word>(fill.data());
    const auto has_fill = static_cast<Word>(fill.empty() ? 0 : -1);
    auto keys = run_as<key_range<Word, kind, false>>(code, elements.data(), count, fill_bits, has_fill);
    bool has_any_to_count = !fill.empty() && keys.first <= order_key<Word, kind>(fill_bits) &&
                            order_key<Word, kind>(fill_bits) <= keys.second;
    if constexpr (kind == Kind::real) {
        has_any_to_count =
            has_any_to_count || keys.second >= infinity_bits<Word>() || keys.first <= ~infinity_bits<Word>();
    }
    if (counts != nullptr && has_any_to_count) {
        *counts = run_as<count_words<Word, kind>>(code, elements.data(), count, fill_bits, has_fill);
    }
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
Bytes range_by_size(std::size_t size, ByteView elements, ByteView fill, VectorCode code, ValueCounts* counts) {
    if constexpr (kind != Kind::real) {
        if (size == 1) {
            return range_of<std::int8_t, kind>(elements, fill, code, counts);
        }
    }
    if (size == 2) {
        return range_of<std::int16_t, kind>(elements, fill, code, counts);
    }
    return size == 4 ? range_of<std::int32_t, kind>(elements, fill, code, counts)
                     : range_of<std::int64_t, kind>(elements, fill, code, counts);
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

// From the bits, so that every machine counts every long double alike.
ValueCounts count_wide_element(const ElementType& type, ByteView element) {
    const auto of_real = [](auto real) { return ValueCounts{std::isnan(real) ? 1 : 0, std::isinf(real) ? 1 : 0}; };
    if (type.kind == Kind::complex) {
        const auto part = [&](std::size_t at) {
            return type.size == 8 ? of_real(load<float>(&element[at])) : of_real(load<double>(&element[at]));
        };
        const ValueCounts real = part(0);
        const ValueCounts imaginary = part(type.size / 2);
        return {std::max(real.nans, imaginary.nans), std::max(real.infinities, imaginary.infinities)};
    }
    if (type.kind == Kind::double_double) {
        return of_real(load<double>(element.data()));
    }
    constexpr std::uint64_t top_exponent = 0x7FFF;
    const auto low = load<std::uint64_t>(element.data());
    const auto high = load<std::uint64_t>(&element[sizeof low]);
    const bool is_x87 = type.kind == Kind::x87_extended;
    if (((is_x87 ? high : high >> 48U) & top_exponent) != top_exponent) {
        return {};
    }
    return of_real((is_x87 ? low << 1U : low | high << 16U) == 0 ? HUGE_VAL : std::nan(""));
}

// For complex numbers, long doubles and text.
ValueCounts count_one_by_one(const ElementType& type, ByteView elements, ByteView fill) {
    ValueCounts counts;
    const auto is_fill = [&](ByteView element) {
        return type.is_text() ? text_of(element) == text_of(fill) : std::ranges::equal(element, fill);
    };
    for (std::size_t at = 0; at < elements.size(); at += type.size) {
        if (const ByteView element = elements.subspan(at, type.size); !fill.empty() && is_fill(element)) {
            ++counts.missing;
        } else if (!type.is_text()) {
            counts += count_wide_element(type, element);
        }
    }
    return counts;
}

Bytes range_by_kind(const ElementType& type, ByteView elements, ByteView fill, VectorCode code, ValueCounts* counts) {
    switch (type.kind) {
        case Kind::boolean:
        case Kind::unsigned_integer:
            return range_by_size<Kind::unsigned_integer>(type.size, elements, fill, code, counts);
        case Kind::signed_integer:
            return range_by_size<Kind::signed_integer>(type.size, elements, fill, code, counts);
        case Kind::real:
            return range_by_size<Kind::real>(type.size, elements, fill, code, counts);
        default:
            return type == type_of<long double>() ? long_double_range(elements, fill) : Bytes();
    }
}

}  // namespace

Bytes value_range(const ElementType& type, ByteView elements, ByteView fill, VectorCode code) {
    return range_by_kind(type, elements, fill, code, nullptr);
}

ValueSummary value_summary(const ElementType& type, ByteView elements, ByteView fill, VectorCode code) {
    ValueSummary summary;
    summary.range = range_by_kind(type, elements, fill, code, &summary.counts);
    bool goes_one_by_one = type.is_text() ? !fill.empty() : type.size > sizeof(double);
    if (type.kind == Kind::complex) {
        ValueCounts of_parts;
        range_by_size<Kind::real>(type.size / 2, elements, {}, code, &of_parts);
        goes_one_by_one = !fill.empty() || of_parts != ValueCounts();
    }
    if (goes_one_by_one) {
        summary.counts = count_one_by_one(type, elements, fill);
    }
    return summary;
}

}  // namespace muster::array
