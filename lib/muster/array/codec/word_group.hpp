#pragma once

// The vector steps of the tile filter. Vectors are passed by reference, since their ABI depends on the instruction set.

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace muster::array {

/// `width` words in vectors of `width` bytes: either in their order, or as one plane of their bytes in each vector.
template <class Word, std::size_t width>
class WordGroup {
public:
    /// Vector `n` lies `n * stride` bytes on.
    void load(const std::uint8_t* from, std::size_t stride = width) {
        each([&](Words& own, std::size_t n) { own = *reinterpret_cast<const Stored*>(from + n * stride); });
    }
    void store(std::uint8_t* to, std::size_t stride = width) {
        each([&](Words& own, std::size_t n) { *reinterpret_cast<Stored*>(to + n * stride) = own; });
    }
    template <int sign>
    void add(const std::uint8_t* from) {
        each([&](Words& own, std::size_t n) {
            const Words other = *reinterpret_cast<const Stored*>(from + n * width);
            own = sign > 0 ? own + other : own - other;
        });
    }
    void zigzag() {
        each([](Words& own, std::size_t) {
            own = (own + own) ^ __builtin_convertvector(__builtin_convertvector(own, Signed) < 0, Words);
        });
    }
    void unzigzag() {
        each([](Words& own, std::size_t) { own = (own >> 1) ^ -(own & 1); });
    }
    /// Adds to each word all those before it, in this group and in the ones that it held earlier.
    void accumulate() {
        each([&](Words& own, std::size_t) {
            add_earlier<1>(own, all_words);
            const Word total = own[word_count - 1];
            own += sum_;
            sum_ += total;
        });
    }

    // A zip rotates the bits of each byte's place by one, and a whole turn is a transposition and its reverse.
    void to_planes() {
        if constexpr (sizeof(Word) > 1) {
            part_lanes();
            zip<std::countr_zero(lane)>();
        }
    }
    void from_planes() {
        if constexpr (sizeof(Word) > 1) {
            zip<std::countr_zero(sizeof(Word))>();
            join_lanes();
        }
    }

private:
    using Words [[gnu::vector_size(width)]] = Word;
    using Signed [[gnu::vector_size(width)]] = std::make_signed_t<Word>;
    using Octets [[gnu::vector_size(width)]] = std::uint8_t;
    /// GCC would split a `memcpy` in halves before it knows the instruction set.
    using Stored [[gnu::vector_size(width), gnu::aligned(1), gnu::may_alias]] = Word;
    struct Vector {
        Words words;
    };

    /// Processors shuffle quickly only within so many bytes.
    static constexpr std::size_t lane = 16;
    static constexpr std::size_t vector_count = sizeof(Word);
    static constexpr std::size_t half = vector_count / 2;
    static constexpr std::size_t word_count = width / sizeof(Word);
    static constexpr std::make_index_sequence<word_count> all_words{};
    static constexpr std::make_index_sequence<width> all_bytes{};
    static_assert(width == lane || width == 2 * lane);

    // Unrolled from the start, or the vectors would not stay in registers.
    template <std::size_t n = 0, class Body>
    void each(const Body& body) {
        if constexpr (n < vector_count) {
            body(vectors_[n].words, std::integral_constant<std::size_t, n>());
            each<n + 1>(body);
        }
    }

    /// `make` sets each vector from the old ones.
    template <class Make>
    void remake(const Make& make) {
        std::array<Vector, vector_count> old;
        each([&](const Words& own, std::size_t n) { old[n].words = own; });
        each([&](Words& own, auto n) { make(old, own, n); });
    }

    template <std::size_t step, std::size_t... at>
    static void add_earlier(Words& own, std::index_sequence<at...> /*places*/) {
        if constexpr (step < word_count) {
            own += __builtin_shufflevector(Words{}, own, (word_count - step + at)...);
            add_earlier<2 * step>(own, all_words);
        }
    }

    template <std::size_t side, std::size_t... at>
    static void interleave(const Words& a, const Words& b, Words& out, std::index_sequence<at...> /*places*/) {
        out = reinterpret_cast<Words>(
            __builtin_shufflevector(reinterpret_cast<Octets>(a), reinterpret_cast<Octets>(b),
                                    (at % 2 * width + at / lane * lane + side * lane / 2 + at % lane / 2)...));
    }

    template <int times>
    void zip() {
        if constexpr (times > 0) {
            remake([](const auto& old, Words& own, auto n) {
                interleave<n % 2>(old[n / 2].words, old[n / 2 + half].words, own, all_bytes);
            });
            zip<times - 1>();
        }
    }

    template <std::size_t side, std::size_t... at>
    static void pair_lanes(const Words& a, const Words& b, Words& out, std::index_sequence<at...> /*places*/) {
        constexpr std::size_t in_lane = word_count / 2;
        out = __builtin_shufflevector(a, b, (at / in_lane * word_count + side * in_lane + at % in_lane)...);
    }

    /// Puts the first half of the words in the low lanes, and the rest in the high ones.
    void part_lanes() {
        if constexpr (width > lane) {
            remake([](const auto& old, Words& own, auto n) {
                pair_lanes<n % 2>(old[n / 2].words, old[n / 2 + half].words, own, all_words);
            });
        }
    }
    void join_lanes() {
        if constexpr (width > lane) {
            remake([](const auto& old, Words& own, auto n) {
                pair_lanes<n / half>(old[n % half * 2].words, old[n % half * 2 + 1].words, own, all_words);
            });
        }
    }

    std::array<Vector, vector_count> vectors_{};
    Words sum_{};
};

}  // namespace muster::array
