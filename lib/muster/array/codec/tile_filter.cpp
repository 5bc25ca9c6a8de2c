#include <muster/array/codec/tile_filter.hpp>

#include <muster/array/codec/word_group.hpp>
#include <muster/base/bytes.hpp>

namespace muster::array {
namespace {

// How far back the three words of a prediction lie. One that is not used lies before the start of any tile.
struct Lags {
    static constexpr std::size_t unused = SIZE_MAX / 2;

    explicit Lags(const Filter& filter)
        : near(filter.near_lag > 0 ? filter.near_lag : unused),
          far(filter.far_lag > 0 ? filter.far_lag : unused),
          both(near + far) {}

    std::size_t near;
    std::size_t far;
    std::size_t both;
};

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

template <class Word>
Word difference_at(const Filter& filter, const std::uint8_t* data, std::size_t index) {
    const auto earlier = [&](std::size_t lag) { return lag <= index ? word_at<Word>(data, index - lag) : Word{0}; };
    const Lags lags(filter);
    return static_cast<Word>(earlier(0) - earlier(lags.near) - earlier(lags.far) + earlier(lags.both));
}

template <class Word, std::size_t width>
void filter_words(Filter filter, const std::uint8_t* data, std::uint8_t* planes, std::size_t words) {
    const Lags lags(filter);
    WordGroup<Word, width> group;
    for (std::size_t first = 0; first < words; first += width) {
        const auto starts_inside = [&](std::size_t lag) { return lag - first - 1 < width - 1; };
        if (words - first < width || starts_inside(lags.near) || starts_inside(lags.far) || starts_inside(lags.both)) {
            for (std::size_t index = first; index < std::min(words, first + width); ++index) {
                const Word coded = zigzag_word(difference_at<Word>(filter, data, index));
                for (std::size_t plane = 0; plane < sizeof(Word); ++plane) {
                    planes[plane * words + index] = static_cast<std::uint8_t>(coded >> (8 * plane));
                }
            }
            continue;
        }
        const auto earlier = [&](std::size_t lag) { return data + (first - lag) * sizeof(Word); };
        group.load(earlier(0));
        if (lags.near <= first) {
            group.template add<-1>(earlier(lags.near));
        }
        if (lags.far <= first) {
            group.template add<-1>(earlier(lags.far));
        }
        if (lags.both <= first) {
            group.template add<1>(earlier(lags.both));
        }
        group.zigzag();
        group.to_planes();
        group.store(planes + first, words);
    }
}

// Adds to each word from `first` on the one that lies `lag` earlier.
template <class Word, std::size_t width>
void accumulate(std::uint8_t* data, std::size_t words, std::size_t lag, std::size_t first = 0) {
    if (lag == 0) {
        return;
    }
    std::size_t index = std::max(first, lag);
    for (WordGroup<Word, width> group; lag >= width && index + width <= words; index += width) {
        group.load(data + index * sizeof(Word));
        group.template add<1>(data + (index - lag) * sizeof(Word));
        group.store(data + index * sizeof(Word));
    }
    for (; index < words; ++index) {
        store(data + index * sizeof(Word),
              static_cast<Word>(word_at<Word>(data, index) + word_at<Word>(data, index - lag)));
    }
}

template <class Word>
void subtract_earlier(const std::uint8_t* __restrict data, std::uint8_t* __restrict out, std::size_t words,
                      std::size_t lag) {
    std::memcpy(out, data, std::min(lag, words) * sizeof(Word));
    for (std::size_t index = lag; index < words; ++index) {
        store(out + index * sizeof(Word),
              static_cast<Word>(word_at<Word>(data, index) - word_at<Word>(data, index - lag)));
    }
}

// The lags may be undone in either order, and one of 1 is undone on the way.
template <class Word, std::size_t width>
void unfilter_words(Filter filter, const std::uint8_t* planes, std::uint8_t* data, std::size_t words) {
    const auto [first_lag, second_lag] =
        filter.far_lag == 1 ? std::pair(filter.far_lag, filter.near_lag) : std::pair(filter.near_lag, filter.far_lag);
    std::size_t grouped = 0;
    for (WordGroup<Word, width> group; grouped + width <= words; grouped += width) {
        group.load(planes + grouped, words);
        group.from_planes();
        group.unzigzag();
        if (first_lag == 1) {
            group.accumulate();
        }
        group.store(data + grouped * sizeof(Word));
    }
    for (std::size_t index = grouped; index < words; ++index) {
        Word coded = 0;
        for (std::size_t plane = 0; plane < sizeof(Word); ++plane) {
            coded |= static_cast<Word>(static_cast<Word>(planes[plane * words + index]) << (8 * plane));
        }
        store(data + index * sizeof(Word), unzigzag_word(coded));
    }
    accumulate<Word, width>(data, words, first_lag, first_lag == 1 ? grouped : 0);
    accumulate<Word, width>(data, words, second_lag);
}

// The bits in which the filtered words of a sample vary.
template <class Word>
std::size_t cost_of(const Filter& filter, ByteView elements) {
    constexpr std::size_t runs = 16;
    constexpr std::size_t run_size = 8;
    const std::size_t words = elements.size() / sizeof(Word);
    const bool differenced = filter.near_lag + filter.far_lag > 0;
    const Word usual = differenced ? Word{0} : word_at<Word>(elements.data(), words / 2);
    std::size_t bits = 0;
    for (std::size_t number = 1; number <= runs; ++number) {
        // Steps of the golden ratio fall in with no tile's rows.
        const std::size_t first = (number * 40503 % 65536) * (words - run_size) / 65536;
        for (std::size_t index = first; index < first + run_size; ++index) {
            const Word word = difference_at<Word>(filter, elements.data(), index);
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
        using Word = decltype(word);
        run_as<filter_words<Word, 16>, filter_words<Word, 32>>(code, filter, elements.data(), planes.data(),
                                                               elements.size() / sizeof word);
    });
}

void undo_filter(const Filter& filter, ByteView planes, ByteSpan elements, VectorCode code) {
    with_word(filter.word_size, [&](auto word) {
        using Word = decltype(word);
        run_as<unfilter_words<Word, 16>, unfilter_words<Word, 32>>(code, filter, planes.data(), elements.data(),
                                                                   elements.size() / sizeof word);
    });
}

void take_differences(std::size_t word_size, std::size_t lag, ByteView words, ByteSpan differences, VectorCode code) {
    with_word(word_size, [&](auto word) {
        run_as<subtract_earlier<decltype(word)>>(code, words.data(), differences.data(), words.size() / sizeof word,
                                                 lag);
    });
}

void undo_differences(std::size_t word_size, std::size_t lag, ByteSpan words, VectorCode code) {
    with_word(word_size, [&](auto word) {
        using Word = decltype(word);
        run_as<accumulate<Word, 16>, accumulate<Word, 32>>(code, words.data(), words.size() / sizeof word, lag,
                                                           std::size_t{0});
    });
}

}  // namespace muster::array
