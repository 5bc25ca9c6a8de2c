#include <muster/array/query/cell_filter.hpp>

#include <muster/array/element_text.hpp>
#include <muster/array/numbers.hpp>

#include <cmath>

namespace muster::array {
namespace {

bool is_floating(const ElementType& type) {
    return type.kind != Kind::boolean && type.kind != Kind::signed_integer && type.kind != Kind::unsigned_integer;
}

// The float32 that prints as 0.1 is equal to a typed 0.1. A number that would become 0 or infinite stays as it is.
long double number_for(const ElementType& type, const Condition::Comparison& comparison) {
    const std::optional<Bytes> rounded =
        type.kind == Kind::real ? parse_element(comparison.digits, type) : std::nullopt;
    const long double number = rounded ? searched_number(type, *rounded) : 0;
    return number != 0 ? number : comparison.number;
}

// The nearest `Number` from `end` on towards `inward`, or else the last one before it.
template <class Number>
Number rounded_inward(long double end, long double inward) {
    using Limits = std::numeric_limits<Number>;
    if constexpr (std::is_integral_v<Number>) {
        return static_cast<Number>(
            std::clamp<long double>(inward > 0 ? std::ceil(end) : std::floor(end), Limits::lowest(), Limits::max()));
    } else {
        const auto near =
            static_cast<Number>(std::isinf(end) ? end : std::clamp<long double>(end, Limits::lowest(), Limits::max()));
        return (inward > 0 ? near < end : near > end) ? std::nextafter(near, static_cast<Number>(inward)) : near;
    }
}

template <class Number, class Test>
bool any_number(ByteView elements, const Test& test) {
    // Without an early exit, it vectorises.
    unsigned any = 0;
    for (std::size_t i = 0; i < elements.size() / sizeof(Number); ++i) {
        any |= test(load<Number>(&elements[i * sizeof(Number)]));
    }
    return any != 0;
}

}  // namespace

bool is_searchable(const ElementType& type) {
    return !type.is_text() && to_number(type, std::vector<std::uint8_t>(type.size)).has_value();
}

long double searched_number(const ElementType& type, ByteView element) {
    const std::complex<long double> number = to_number(type, element).value_or(0);
    return type.kind == Kind::complex ? std::abs(number) : number.real();
}

CellFilter::CellFilter(const Variable& variable, const Condition& condition)
    : type_(variable.type),
      own_fill_(variable.fill),
      fills_(fill_values(variable)),
      takes_nans_(condition.takes_nans && is_floating(type_)),
      takes_missing_(condition.takes_missing && !fills_.empty()) {
    for (const Condition::Comparison& comparison : condition.comparisons) {
        add_intervals(comparison);
    }
    std::erase_if(intervals_, [&](const Interval& interval) {
        return interval.low == interval.high && std::isinf(interval.low) && !is_floating(type_);
    });
}

void CellFilter::add_intervals(const Condition::Comparison& comparison) {
    const long double number = number_for(type_, comparison);
    const auto end_towards = [&](long double side) {
        return comparison.takes_equal ? number : std::nextafter(number, side);
    };
    if (comparison.takes_less && (comparison.takes_equal || number != -HUGE_VALL)) {
        intervals_.push_back({-HUGE_VALL, end_towards(-HUGE_VALL)});
    }
    if (comparison.takes_greater && (comparison.takes_equal || number != HUGE_VALL)) {
        intervals_.push_back({end_towards(HUGE_VALL), HUGE_VALL});
    }
    if (!comparison.takes_less && !comparison.takes_greater) {
        intervals_.push_back({number, number});
    }
}

bool CellFilter::is_missing(ByteView element) const {
    return std::ranges::any_of(fills_, [&](const Bytes& fill) { return std::ranges::equal(fill, element); });
}

bool CellFilter::matches(ByteView element) const {
    if (is_missing(element)) {
        return takes_missing_;
    }
    if (const std::complex<long double> parts = takes_nans_ ? to_number(type_, element).value_or(0) : 0;
        std::isnan(parts.real()) || std::isnan(parts.imag())) {
        return true;
    }
    return std::ranges::any_of(intervals_, [number = searched_number(type_, element)](const Interval& interval) {
        return interval.low <= number && number <= interval.high;
    });
}

bool CellFilter::may_have(const TileSummary& summary, const Interval& interval) const {
    if (type_.size > sizeof(double) || type_.kind == Kind::complex) {
        const bool is_infinity = interval.low == interval.high && std::isinf(interval.low);
        if (summary.range.empty()) {
            return !is_infinity || !summary.counts || summary.counts->infinities > 0;
        }
    }
    return !summary.range.empty() && searched_number(type_, summary.range.first(type_.size)) <= interval.high &&
           searched_number(type_, summary.range.last(type_.size)) >= interval.low;
}

bool CellFilter::may_have_missing(const TileSummary& summary) const {
    return !summary.counts || summary.counts->missing > 0 || std::ranges::any_of(fills_, [&](const Bytes& fill) {
        const long double number = searched_number(type_, fill);
        return fill != own_fill_ &&
               (std::isnan(number) ? summary.counts->nans > 0 : may_have(summary, {number, number}));
    });
}

bool CellFilter::can_match(const TileSummary& summary) const {
    return (takes_nans_ && (!summary.counts || summary.counts->nans > 0)) ||
           (takes_missing_ && may_have_missing(summary)) ||
           std::ranges::any_of(intervals_, [&](const Interval& interval) { return may_have(summary, interval); });
}

// A quick test that passes over most blocks without a match. `matches` has the last word.
template <class Number>
bool CellFilter::may_have_match(ByteView block) const {
    if constexpr (sizeof(Number) > sizeof(double)) {
        return true;
    } else {
        using Bits = std::conditional_t<std::is_integral_v<Number>, Number,
                                        std::conditional_t<sizeof(Number) == 4, std::uint32_t, std::uint64_t>>;
        // Land would otherwise go through `matches`.
        const Bits fill = fills_.empty() ? Bits() : load<Bits>(fills_.front().data());
        const auto lacks_fill = static_cast<unsigned>(fills_.empty());
        const auto any_value = [&](const auto& test) {
            return any_number<Number>(block, [&](Number number) {
                return test(number) & (lacks_fill | static_cast<unsigned>(std::bit_cast<Bits>(number) != fill));
            });
        };
        const auto has_value_in = [&](const Interval& interval) {
            return any_value([low = rounded_inward<Number>(interval.low, HUGE_VALL),
                              high = rounded_inward<Number>(interval.high, -HUGE_VALL)](Number number) {
                return static_cast<unsigned>(number >= low) & static_cast<unsigned>(number <= high);
            });
        };
        const auto has_bits_of = [&](const Bytes& other) {
            return any_number<Bits>(
                block, [bits = load<Bits>(other.data())](Bits own) { return static_cast<unsigned>(own == bits); });
        };
        return (takes_nans_ && any_value([](Number number) { return static_cast<unsigned>(std::isnan(number)); })) ||
               (takes_missing_ && std::ranges::any_of(fills_, has_bits_of)) ||
               std::ranges::any_of(intervals_, has_value_in);
    }
}

void CellFilter::for_each_match(ByteView elements, const std::function<bool(std::size_t)>& visit) const {
    constexpr std::size_t block_size = 1024;
    const std::size_t count = elements.size() / type_.size;
    bool (CellFilter::*quick_test)(ByteView) const = nullptr;
    with_number_type(type_, [&]<class Number>(Number) { quick_test = &CellFilter::may_have_match<Number>; });
    for (std::size_t first = 0; first < count; first += block_size) {
        const std::size_t end = std::min(first + block_size, count);
        if (quick_test != nullptr &&
            !(this->*quick_test)(elements.subspan(first * type_.size, (end - first) * type_.size))) {
            continue;
        }
        for (std::size_t i = first; i < end; ++i) {
            if (matches(elements.subspan(i * type_.size, type_.size)) && !visit(i)) {
                return;
            }
        }
    }
}

}  // namespace muster::array
