#include <muster/array/tile_filter.hpp>

#include <muster/base/bytes.hpp>

#include <array>

namespace muster::array {
namespace {

// Words are filtered in blocks that stay in the first-level cache.
constexpr std::size_t block_words = 1024;

template <class Word>
Word word_at(const std::uint8_t* data, std::size_t index) {
    return load<Word>(data + index * sizeof(Word));
}

template <class Word>
Word zigzag_word(Word value) {
    const auto sign = static_cast<Word>(static_cast<std::make_signed_t<Word>>(value) >> (8 * sizeof(Word) - 1));
    return static_cast<Word>(static_cast<Word>(value << 1U) ^ sign);
}

template <class Word>
Word unzigzag_word(Word value) {
    return static_cast<Word>((value >> 1U) ^ static_cast<Word>(0 - (value & Word{1})));
}

// Adds to `block`, which holds the words from `first` on, `sign` times the words that lie `lag` earlier.
template <class Word, int sign>
void add_lagged(Word* __restrict block, const std::uint8_t* data, std::size_t first, std::size_t count,
                std::size_t lag) {
    for (std::size_t i = lag > first ? lag - first : 0; i < count; ++i) {
        const Word earlier = word_at<Word>(data, first + i - lag);
        block[i] = static_cast<Word>(sign > 0 ? block[i] + earlier : block[i] - earlier);
    }
}

template <class Word>
void differences(const Filter& filter, const std::uint8_t* data, std::size_t first, std::size_t count, Word* block) {
    std::memcpy(block, data + first * sizeof(Word), count * sizeof(Word));
    for (const std::size_t lag : {filter.near_lag, filter.far_lag}) {
        if (lag > 0) {
            add_lagged<Word, -1>(block, data, first, count, lag);
        }
    }
    if (filter.near_lag > 0 && filter.far_lag > 0) {
        add_lagged<Word, 1>(block, data, first, count, filter.near_lag + filter.far_lag);
    }
}

template <class Word>
void filter_words(Filter filter, const std::uint8_t* data, std::uint8_t* planes, std::size_t words) {
    std::array<Word, block_words> block;
    std::array<std::array<std::uint8_t, block_words>, sizeof(Word)> bytes;
    for (std::size_t first = 0; first < words; first += block_words) {
        const std::size_t count = std::min(block_words, words - first);
        differences(filter, data, first, count, block.data());
        for (std::size_t i = 0; i < count; ++i) {
            const Word coded = zigzag_word(block[i]);
            for (std::size_t plane = 0; plane < sizeof(Word); ++plane) {
                bytes[plane][i] = static_cast<std::uint8_t>(coded >> (8 * plane));
            }
        }
        for (std::size_t plane = 0; plane < sizeof(Word); ++plane) {
            std::memcpy(planes + plane * words + first, bytes[plane].data(), count);
        }
    }
}

template <class Word>
void add_words(std::uint8_t* __restrict to, const std::uint8_t* __restrict from, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        store(to + i * sizeof(Word), static_cast<Word>(word_at<Word>(to, i) + word_at<Word>(from, i)));
    }
}

template <class Word>
void accumulate(std::uint8_t* data, std::size_t words, std::size_t lag) {
    if (lag == 1) {
        Word sum = 0;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < words; ++i) {
            sum = static_cast<Word>(sum + word_at<Word>(data, i));
            store(data + i * sizeof(Word), sum);
        }
        return;
    }
    for (std::size_t first = lag; lag > 0 && first < words; first += lag) {
        add_words<Word>(data + first * sizeof(Word), data + (first - lag) * sizeof(Word), std::min(lag, words - first));
    }
}

template <class Word>
void unfilter_words(Filter filter, const std::uint8_t* __restrict planes, std::uint8_t* __restrict data,
                    std::size_t words) {
    for (std::size_t i = 0; i < words; ++i) {
        Word coded = 0;
        for (std::size_t plane = 0; plane < sizeof(Word); ++plane) {
            coded |= static_cast<Word>(static_cast<Word>(planes[plane * words + i]) << (8 * plane));
        }
        store(data + i * sizeof(Word), unzigzag_word(coded));
    }
    accumulate<Word>(data, words, filter.near_lag);
    accumulate<Word>(data, words, filter.far_lag);
}

// The bits in which the filtered words of a sample vary.
template <class Word>
std::size_t cost_of(const Filter& filter, ByteView elements) {
    constexpr std::size_t runs = 16;
    const std::size_t words = elements.size() / sizeof(Word);
    std::array<Word, 8> run{};
    std::size_t bits = 0;
    for (std::size_t number = 1; number <= runs; ++number) {
        // Steps of the golden ratio fall in with no tile's rows.
        const std::size_t first = (number * 40503 % 65536) * (words - run.size()) / 65536;
        differences(filter, elements.data(), first, run.size(), run.data());
        const bool differenced = filter.near_lag + filter.far_lag > 0;
        const Word usual = differenced ? Word{0} : word_at<Word>(elements.data(), words / 2);
        for (const Word word : run) {
            bits += std::bit_width(zigzag_word(static_cast<Word>(word - usual)));
        }
    }
    return bits;
}

template <class Body>
auto with_word(std::size_t size, const Body& body) {
    switch (size) {
        case 1:
            return body(std::uint8_t{});
        case 2:
            return body(std::uint16_t{});
        case 4:
            return body(std::uint32_t{});
        default:
            return body(std::uint64_t{});
    }
}

}  // namespace

Filter choose_filter(const ElementType& type, const Coords& shape, ByteView elements) {
    constexpr std::size_t fewest_words = 16;
    Filter best{.word_size = std::min<std::size_t>(type.word_size(), 8)};
    if (elements.size() / best.word_size < fewest_words) {
        return best;
    }
    const auto cost = [&](const Filter& filter) {
        return with_word(filter.word_size, [&](auto word) { return cost_of<decltype(word)>(filter, elements); });
    };
    std::size_t least = cost(best);
    const auto consider = [&](std::size_t near_lag, std::size_t far_lag) {
        const Filter filter{.word_size = best.word_size, .near_lag = near_lag, .far_lag = far_lag};
        if (const std::size_t bits = cost(filter); bits < least) {
            least = bits;
            best = filter;
        }
    };
    // The neighbours along the three fastest axes, each alone and with the nearest.
    const std::size_t nearest = type.size / best.word_size;
    std::size_t lag = nearest;
    for (std::size_t axis = shape.size(), tried = 0; axis-- > 0 && tried < 3; lag *= shape[axis]) {
        if (shape[axis] > 1) {
            consider(0, lag);
            consider(nearest, lag);
            ++tried;
        }
    }
    return best;
}

void apply_filter(const Filter& filter, ByteView elements, ByteSpan planes, VectorCode code) {
    with_word(filter.word_size, [&](auto word) {
        run_as<filter_words<decltype(word)>>(code, filter, elements.data(), planes.data(),
                                             elements.size() / sizeof word);
    });
}

void undo_filter(const Filter& filter, ByteView planes, ByteSpan elements, VectorCode code) {
    with_word(filter.word_size, [&](auto word) {
        run_as<unfilter_words<decltype(word)>>(code, filter, planes.data(), elements.data(),
                                               elements.size() / sizeof word);
    });
}

}  // namespace muster::array
