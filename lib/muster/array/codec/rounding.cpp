#include <muster/array/codec/rounding.hpp>

#include <muster/array/codec/default_arithmetic.hpp>
#include <muster/base/bytes.hpp>
#include <muster/base/threads/per_thread.hpp>

#include <cfloat>

namespace muster::array {
namespace {

// The greatest Real that is not above `number`.
template <class Real>
Real at_most(double number) {
    const auto nearest = static_cast<Real>(number);
    return nearest > number ? std::nextafter(nearest, -std::numeric_limits<Real>::infinity()) : nearest;
}

// By masks, since a compiler makes branches of `?:` where it finds that one side changes nothing.
template <class Real>
Real either(bool condition, Real if_so, Real otherwise) {
    using Bits = BitsOf<Real>;
    const Bits mask = Bits{0} - static_cast<Bits>(condition);
    return std::bit_cast<Real>((std::bit_cast<Bits>(if_so) & mask) | (std::bit_cast<Bits>(otherwise) & ~mask));
}

// Some values beside what they become, few enough to stay in the nearest cache through several vector loops.
template <class Real>
struct RoundingBlock {
    static constexpr std::size_t capacity = 512;

    std::uint8_t* cells;
    std::size_t count;
    std::array<Real, capacity>& rounded;

    [[nodiscard]] Real exact(std::size_t i) const { return load<Real>(cells + i * sizeof(Real)); }

    void to_multiples(double quantum, Real tolerance) const {
        const double inverse = 1 / quantum;
        for (std::size_t i = 0; i < count; ++i) {
            const Real value = exact(i);
            const auto point = static_cast<Real>((value * inverse + integer_shift - integer_shift) * quantum);
            // The difference is exact: the point is 0, or within a factor of two of the value.
            rounded[i] = either(std::abs(point - value) <= tolerance, point, value);
        }
    }

    // Ties go to even. Denormals have too few bits to lose any within the same relative error.
    void to_bits(int keepbits) const {
        using Bits = BitsOf<Real>;
        constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<Real>::infinity());
        const int dropped = std::numeric_limits<Real>::digits - 1 - keepbits;
        const Bits tail = (Bits{1} << dropped) - 1;
        for (std::size_t i = 0; i < count; ++i) {
            const auto bits = std::bit_cast<Bits>(exact(i));
            const Bits point = (bits + tail / 2 + (bits >> dropped & 1U)) & ~tail;
            const Bits finite_point = either((point & exponent) == exponent, bits, point);
            const Bits normal_point = either((bits & exponent) == 0, bits, finite_point);
            rounded[i] = std::bit_cast<Real>(either((bits & exponent) == exponent, bits, normal_point));
        }
    }

    // An end of the range is nearer to the value than a point beyond it.
    void keep_within(Real low, Real high) const {
        for (std::size_t i = 0; i < count; ++i) {
            const Real value = exact(i);
            const Real inside = either(rounded[i] > high, high, either(rounded[i] < low, low, rounded[i]));
            rounded[i] = either(value <= high, either(value >= low, inside, value), value);
        }
    }

    [[nodiscard]] Real sparing(Real element, std::size_t i) const {
        return either(exact(i) == element, exact(i), either(rounded[i] == element, exact(i), rounded[i]));
    }

    void reserve(Real element) const {
        for (std::size_t i = 0; i < count; ++i) {
            rounded[i] = sparing(element, i);
        }
    }

    // Nearly all variables have one reserved element, which so needs no loop of its own.
    void reserve_and_store(Real element) const {
        for (std::size_t i = 0; i < count; ++i) {
            store(cells + i * sizeof(Real), sparing(element, i));
        }
    }
};

template <class Real>
void round_elements(const Rounding::Rules* rules, ByteSpan elements) {
    const auto [low, high] = rules->valid_range;
    const std::vector<Bytes>& reserved = rules->reserved;
    const Real tolerance = at_most<Real>(rules->precision.tolerance);
    alignas(32) std::array<Real, RoundingBlock<Real>::capacity> rounded;
    for (std::size_t at = 0; at < elements.size(); at += sizeof rounded) {
        const RoundingBlock<Real> block{&elements[at], std::min(sizeof rounded, elements.size() - at) / sizeof(Real),
                                        rounded};
        if (rules->lattice.keepbits > 0) {
            block.to_bits(rules->lattice.keepbits);
        } else {
            block.to_multiples(rules->lattice.quantum, tolerance);
        }
        if (low > -HUGE_VAL || high < HUGE_VAL) {
            block.keep_within(-at_most<Real>(-low), at_most<Real>(high));
        }
        for (std::size_t i = 1; i < reserved.size(); ++i) {
            block.reserve(load<Real>(reserved[i].data()));
        }
        block.reserve_and_store(reserved.empty() ? NAN : load<Real>(reserved.front().data()));
    }
}

template <class Real>
bool rules_hold(const Rounding::Rules& rules, ByteView exact, ByteView rounded) {
    const auto is_ordinary = [&](Real value) {
        return std::isfinite(value) && !(value < rules.valid_range[0] || value > rules.valid_range[1]) &&
               std::ranges::none_of(rules.reserved, [&](const Bytes& one) { return load<Real>(one.data()) == value; });
    };
    // Errors are scaled up, since values that were scaled down might underflow.
    const double scale = std::ldexp(1.0, rules.precision.keepbits + 1);
    for (std::size_t at = 0; at < exact.size(); at += sizeof(Real)) {
        if (load<BitsOf<Real>>(&exact[at]) == load<BitsOf<Real>>(&rounded[at])) {
            continue;
        }
        const auto before = load<Real>(&exact[at]);
        const auto after = load<Real>(&rounded[at]);
        const double error = std::abs(static_cast<double>(after) - before);
        const bool is_near =
            rules.precision.keepbits > 0 ? error * scale <= std::abs(before) : error <= rules.precision.tolerance;
        if (!is_near || !is_ordinary(before) || !is_ordinary(after)) {
            return false;
        }
    }
    return true;
}

}  // namespace

Lattice lattice_for(const Precision& precision, bool is_for_native) {
    if (precision.keepbits > 0) {
        return {.keepbits = precision.keepbits};
    }
    // Multiples of so short a number are mostly exact in float32, and it costs about a thirtieth of a bit for each
    // value.
    constexpr int native_digits = 5;
    const int digits = is_for_native ? native_digits : 1;
    int exponent = 0;
    const double fraction = std::frexp(2 * std::clamp(precision.tolerance, DBL_MIN, DBL_MAX / 2), &exponent);
    return {.quantum = std::ldexp(std::floor(std::ldexp(fraction, digits)), exponent - digits)};
}

void Rounding::apply(ByteSpan elements, VectorCode code) const {
    const DefaultArithmetic arithmetic;
    if (rules_.type == type_of<float>()) {
        run_as<round_elements<float>>(code, &rules_, elements);
    } else {
        run_as<round_elements<double>>(code, &rules_, elements);
    }
}

void Rounding::apply(const View& cells) const {
    if (cells.is_dense()) {
        apply(ByteSpan(cells.data, cells.size_in_bytes()));
        return;
    }
    Bytes& storage = per_thread<Bytes, Rounding>();
    const View dense = View::in(storage, cells.element_size, cells.box);
    copy(cells, dense);
    apply(storage);
    copy(dense, cells);
}

bool Rounding::holds_for(ByteView exact, ByteView rounded) const {
    const DefaultArithmetic arithmetic;
    return rules_.type == type_of<float>() ? rules_hold<float>(rules_, exact, rounded)
                                           : rules_hold<double>(rules_, exact, rounded);
}

}  // namespace muster::array
