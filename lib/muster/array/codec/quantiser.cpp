#include <muster/array/codec/quantiser.hpp>

#include <muster/array/codec/default_arithmetic.hpp>
#include <muster/array/codec/tile_filter.hpp>
#include <muster/base/bytes.hpp>
#include <muster/base/threads/per_thread.hpp>

#include <array>
#include <cmath>

namespace muster::array {
namespace {

constexpr std::uint8_t literal_mark = 255;

// The two kinds of lattice number their points in the order of their values. A number that does not fit its word, or
// is that of a NaN, gives another value back, and so the cell becomes a literal.
template <class RealType, class WordType>
struct Multiples {
    using Real = RealType;
    using Word = WordType;

    explicit Multiples(const Lattice& lattice) : quantum(lattice.quantum), inverse(1 / quantum) {}

    [[nodiscard]] Word number_of(BitsOf<Real> bits) const {
        const double shifted = std::bit_cast<Real>(bits) * inverse + integer_shift;
        return static_cast<Word>(std::bit_cast<std::uint64_t>(shifted) - std::bit_cast<std::uint64_t>(integer_shift));
    }
    [[nodiscard]] BitsOf<Real> point(Word number) const {
        const auto factor = static_cast<double>(static_cast<std::make_signed_t<Word>>(number));
        return std::bit_cast<BitsOf<Real>>(static_cast<Real>(factor * quantum));
    }
    // There the points lie hardly further apart than the floats do, and their numbers and marks would take more bits.
    [[nodiscard]] static bool is_too_fine(Word number) {
        constexpr Word limit = Word{1} << std::min<int>(std::numeric_limits<Real>::digits - 3, 8 * sizeof(Word) - 1);
        return std::min<Word>(number, 0 - number) > limit;
    }

    double quantum;
    double inverse;
};

// The same points for twice the cells at a time, if the quantum is a float32. The product of that and a number of 24
// bits is exact in float64, so it is rounded once either way.
struct FloatMultiples : Multiples<float, std::uint32_t> {
    using Multiples::Multiples;

    [[nodiscard]] static bool suit(const QuantisedTile& tile) {
        const double quantum = tile.lattice.quantum;
        return tile.element_size == 4 && quantum > 0x1p-120 && quantum < 0x1p120 &&
               static_cast<float>(quantum) == quantum;
    }
    [[nodiscard]] Word number_of(std::uint32_t bits) const {
        constexpr float shift = 0x1.8p23F;
        const float shifted = std::bit_cast<float>(bits) * static_cast<float>(inverse) + shift;
        return (std::bit_cast<Word>(shifted) & 0x7F'FFFFU) - 0x40'0000U;
    }
    [[nodiscard]] std::uint32_t point(Word number) const {
        return std::bit_cast<Word>(static_cast<float>(static_cast<std::int32_t>(number)) * static_cast<float>(quantum));
    }
};

template <class RealType, class WordType>
struct ShortFloats {
    using Real = RealType;
    using Word = WordType;
    using Signed = std::make_signed_t<BitsOf<Real>>;

    explicit ShortFloats(const Lattice& lattice) : dropped(std::numeric_limits<Real>::digits - 1 - lattice.keepbits) {}

    // Between sign and magnitude and two's complement, either way.
    [[nodiscard]] Signed mirrored(Signed number) const {
        return number < 0 ? number ^ (std::numeric_limits<Signed>::max() >> dropped) : number;
    }
    [[nodiscard]] Word number_of(BitsOf<Real> bits) const {
        return static_cast<Word>(mirrored(static_cast<Signed>(bits) >> dropped));
    }
    [[nodiscard]] BitsOf<Real> point(Word number) const {
        return static_cast<BitsOf<Real>>(mirrored(static_cast<std::make_signed_t<Word>>(number))) << dropped;
    }
    [[nodiscard]] static bool is_too_fine(Word /*number*/) { return false; }

    int dropped;
};

template <class Body>
auto with_points(const QuantisedTile& tile, const Body& body) {
    const auto as = [&]<class Real, class Word>(Real, Word) {
        return tile.lattice.keepbits > 0 ? body(ShortFloats<Real, Word>(tile.lattice))
                                         : body(Multiples<Real, Word>(tile.lattice));
    };
    if (tile.element_size == 4) {
        return as(float{}, std::uint32_t{});
    }
    return tile.word_size == 4 ? as(double{}, std::uint32_t{}) : as(double{}, std::uint64_t{});
}

// Returns whether every cell is its point.
template <class Points, class Word = typename Points::Word, class Bits = BitsOf<typename Points::Real>>
bool number_cells(Points points, Word base, const std::uint8_t* __restrict cells, std::uint8_t* __restrict words,
                  std::size_t count) {
    Bits mismatches = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const auto bits = load<Bits>(cells + i * sizeof(Bits));
        const Word number = points.number_of(bits);
        mismatches |= points.point(number) ^ bits;
        store<Word>(words + i * sizeof(Word), number - base);
    }
    return mismatches == 0;
}

template <class Points, class Word = typename Points::Word, class Bits = BitsOf<typename Points::Real>>
void place_cells(Points points, Word base, const std::uint8_t* __restrict words, std::uint8_t* __restrict cells,
                 std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        store<Bits>(cells + i * sizeof(Bits), points.point(load<Word>(words + i * sizeof(Word)) + base));
    }
}

template <class Points, class Bits = BitsOf<typename Points::Real>>
void mark_cells(Points points, const std::uint8_t* __restrict cells, std::uint8_t* __restrict marks,
                std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        const auto bits = load<Bits>(cells + i * sizeof(Bits));
        const Bits distance = bits - points.point(points.number_of(bits));
        const Bits code = (distance << 1U) ^ (0 - (distance >> (8 * sizeof(Bits) - 1)));
        marks[i] = static_cast<std::uint8_t>(std::min<Bits>(code, literal_mark));
    }
}

// A literal's word repeats the one before it, which leaves the least to code. Literals cost little only while they
// repeat, as fill values do.
template <class Word, class Bits>
bool take_literals(ByteView elements, ByteSpan words, QuantisedTile& tile) {
    const std::string_view marks = as_text(tile.marks);
    constexpr auto wanted = static_cast<char>(literal_mark);
    std::size_t changes_left = marks.size() / 8;
    Bits last = 0;
    for (std::size_t i = marks.find(wanted); i < marks.size(); i = marks.find(wanted, i)) {
        const std::size_t first = i;
        const Word word = i == 0 ? 0 : load<Word>(&words[(i - 1) * sizeof(Word)]);
        for (; i < marks.size() && marks[i] == wanted; ++i) {
            const auto bits = load<Bits>(&elements[i * sizeof(Bits)]);
            if (std::exchange(last, bits) != bits && changes_left-- == 0) {
                return false;
            }
            store(&words[i * sizeof(Word)], word);
        }
        tile.literals.append(elements.subspan(first * sizeof(Bits), (i - first) * sizeof(Bits)));
    }
    return tile.literals.size() < elements.size();
}

template <class Bits>
void apply_marks(const QuantisedTile& tile, ByteSpan elements) {
    ByteReader literals(tile.literals);
    for (std::size_t i = 0; i < tile.marks.size(); ++i) {
        std::uint8_t* const cell = &elements[i * sizeof(Bits)];
        if (const std::uint8_t mark = tile.marks[i]; mark == literal_mark) {
            store(cell, literals.get<Bits>());
        } else if (mark != 0) {
            store<Bits>(cell, load<Bits>(cell) + static_cast<Bits>(unzigzag(mark)));
        }
    }
    literals.expect_end();
}

// The start of the `n`th run of `length` words in a sample. Steps of the golden ratio fall in with no tile's rows.
std::size_t sample_at(std::size_t n, std::size_t count, std::size_t length) {
    return ((n + 1) * 40503 % 65536) * (count - length) / 65536;
}

constexpr std::size_t sampled_runs = 32;
constexpr std::size_t sampled_run_length = 16;

// A word's difference at several lags is a sum of earlier words, each with a sign.
struct LagTerms {
    std::array<std::size_t, std::size_t{1} << QuantisedTile::most_lags> distances{};
    std::size_t count = 1;

    [[nodiscard]] LagTerms with(std::size_t lag) const {
        LagTerms more = *this;
        for (std::size_t i = 0; i < count; ++i) {
            more.distances[more.count++] = distances[i] + lag;
        }
        return more;
    }
};

// Grows with the bits that a sample takes to code: a float's own bits are nearly its logarithm.
// Its inner loops become vector code only if they are not unrolled first.
template <class Word>
std::uint64_t cost_of_terms(const LagTerms* terms, const std::uint8_t* words, std::size_t count) {
    std::uint64_t cost = 0;
    for (std::size_t run = 0; run < sampled_runs; ++run) {
        const std::size_t first = sample_at(run, count, sampled_run_length);
        std::array<Word, sampled_run_length> sums{};
        for (std::size_t term = 0; term < terms->count; ++term) {
            const Word sign = std::popcount(term) % 2 == 0 ? 0 : ~Word{0};
            const std::size_t distance = terms->distances[term];
            if (distance > first) {
                continue;
            }
#pragma GCC unroll 1
            for (std::size_t i = 0; i < sampled_run_length; ++i) {
                sums[i] += (load<Word>(words + (first - distance + i) * sizeof(Word)) ^ sign) - sign;
            }
        }
#pragma GCC unroll 1
        for (const Word sum : sums) {
            cost += std::bit_cast<std::uint32_t>(std::abs(static_cast<float>(std::make_signed_t<Word>(sum))) + 1);
        }
    }
    return cost;
}

// Each difference takes out more of what is smooth, and adds to the noise of the rounding. So axes are added, even
// twice, for as long as that gains.
template <class Word>
std::vector<std::size_t> choose_lags(const Coords& shape, ByteView words, VectorCode code) {
    const auto cost = [&](const LagTerms& terms) {
        return run_as<cost_of_terms<Word>>(code, &terms, words.data(), words.size() / sizeof(Word));
    };
    std::vector<std::size_t> lags;
    LagTerms terms;
    for (std::uint64_t least = cost(terms); lags.size() < QuantisedTile::most_lags;) {
        std::size_t best = 0;
        for (std::size_t axis = shape.size(), lag = 1; axis-- > 0; lag *= shape[axis]) {
            if (const std::uint64_t own = shape[axis] > 1 ? cost(terms.with(lag)) : least; own < least) {
                least = own;
                best = lag;
            }
        }
        if (best == 0) {
            break;
        }
        lags.push_back(best);
        terms = terms.with(best);
    }
    std::ranges::sort(lags);
    return lags;
}

// It takes the first two lags, and the others need a pass each.
Filter filter_of(const QuantisedTile& tile) {
    return {.word_size = tile.word_size,
            .near_lag = tile.lags.empty() ? 0 : tile.lags[0],
            .far_lag = tile.lags.size() < 2 ? 0 : tile.lags[1]};
}

template <class Points, class Word = typename Points::Word, class Bits = BitsOf<typename Points::Real>>
bool quantise_as(Points points, const Coords& shape, ByteView elements, QuantisedTile& tile, VectorCode code) {
    const std::size_t count = elements.size() / sizeof(Bits);
    auto& [words, differences] = per_thread<std::array<Bytes, 2>, QuantisedTile>();
    words.resize(count * sizeof(Word));
    tile.marks.clear();
    tile.literals.clear();
    Word base = 0;
    for (std::size_t run = 0; run <= sampled_runs && base == 0; ++run) {
        const auto bits = load<Bits>(&elements[(run == 0 ? 0 : sample_at(run, count, 1)) * sizeof(Bits)]);
        base = points.point(points.number_of(bits)) == bits ? points.number_of(bits) : 0;
    }
    tile.base = static_cast<std::make_signed_t<Word>>(base);
    if (!run_as<number_cells<Points>>(code, points, base, elements.data(), words.data(), count)) {
        tile.marks.resize(count);
        run_as<mark_cells<Points>>(code, points, elements.data(), tile.marks.data(), count);
        if (!take_literals<Word, Bits>(elements, words, tile)) {
            return false;
        }
    }
    std::size_t too_fine = 0;
    for (std::size_t run = 0; run < sampled_runs; ++run) {
        too_fine += Points::is_too_fine(load<Word>(&words[sample_at(run, count, 1) * sizeof(Word)]) + base) ? 1 : 0;
    }
    if (too_fine > sampled_runs / 2) {
        return false;
    }
    tile.lags = choose_lags<Word>(shape, words, code);
    for (std::size_t i = 2; i < tile.lags.size(); ++i) {
        differences.resize(words.size());
        take_differences(sizeof(Word), tile.lags[i], words, differences, code);
        std::swap(words, differences);
    }
    tile.planes.resize(words.size());
    apply_filter(filter_of(tile), words, tile.planes, code);
    return true;
}

}  // namespace

bool quantise(const ElementType& type, const Lattice& lattice, const Coords& shape, ByteView elements,
              QuantisedTile& tile, VectorCode code) {
    if ((lattice.keepbits == 0 && lattice.quantum == 0) || lattice.keepbits >= mantissa_bits(type) ||
        elements.size() / type.size < sampled_run_length) {
        return false;
    }
    const DefaultArithmetic arithmetic;
    tile.lattice = lattice;
    tile.element_size = type.size;
    const auto try_with = [&](auto points) { return quantise_as(points, shape, elements, tile, code); };
    for (tile.word_size = 4; tile.word_size <= type.size; tile.word_size *= 2) {
        if (FloatMultiples::suit(tile) ? try_with(FloatMultiples(lattice)) : with_points(tile, try_with)) {
            return true;
        }
    }
    return false;
}

void dequantise(const QuantisedTile& tile, ByteSpan elements, VectorCode code) {
    const DefaultArithmetic arithmetic;
    Bytes& words = per_thread<std::array<Bytes, 2>, QuantisedTile>().front();
    words.resize(tile.planes.size());
    undo_filter(filter_of(tile), tile.planes, words, code);
    for (std::size_t i = 2; i < tile.lags.size(); ++i) {
        undo_differences(tile.word_size, tile.lags[i], words, code);
    }
    with_points(tile, [&]<class Points>(Points points) {
        run_as<place_cells<Points>>(code, points, static_cast<typename Points::Word>(tile.base), words.data(),
                                    elements.data(), elements.size() / tile.element_size);
        apply_marks<BitsOf<typename Points::Real>>(tile, elements);
    });
}

}  // namespace muster::array
