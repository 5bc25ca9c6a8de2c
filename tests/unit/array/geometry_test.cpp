#include <array/model.hpp>
#include <support/test.hpp>

#include <muster/array/codec/tile_codec.hpp>
#include <muster/array/codec/tile_filter.hpp>
#include <muster/array/codec/value_range.hpp>
#include <muster/array/element_text.hpp>
#include <muster/array/partition.hpp>
#include <muster/array/tile_cache.hpp>

#include <cmath>
#include <numeric>
#include <random>

namespace muster::test {
namespace {

using namespace array;

std::vector<int> times_covered(const Coords& shape, const std::vector<Box>& boxes) {
    std::vector<int> times(volume(shape));
    for (const Box& box : boxes) {
        for (const Coords& cell : cells_of(box)) {
            ++times[flat_index(shape, cell)];
        }
    }
    return times;
}

bool any_share_a_face(const std::vector<Box>& boxes) {
    for (const Box& a : boxes) {
        for (const Box& b : boxes) {
            if (a != b && volume(hull(a, b).shape) == volume(a.shape) + volume(b.shape)) {
                return true;
            }
        }
    }
    return false;
}

TEST_CASE("a partition agrees with counting every cell", "[array][partition]") {
    check_property(300, [] {
        const Coords shape = random_shape();
        std::vector<Box> boxes = random_decomposition(Box::whole(shape));
        std::erase_if(boxes, [](const Box&) { return pick::between(0, 3) == 0; });
        for (auto extra = pick::one_of<int>({0, 0, 2, 50}); extra > 0; --extra) {
            boxes.push_back(random_box(shape));
        }
        const Partition partition(Box::whole(shape), boxes);
        const std::vector<int> times = times_covered(shape, boxes);
        const std::vector<int> covered = times_covered(shape, partition.covered());
        const std::vector<int> holes = times_covered(shape, partition.holes());
        for (std::size_t cell = 0; cell < times.size(); ++cell) {
            expect(covered[cell] == std::min(times[cell], 1) && holes[cell] == 1 - covered[cell], "the cover");
        }
        expect(partition.has_overlaps() == (std::ranges::max(times) > 1), "overlaps");
        expect(!any_share_a_face(partition.covered()), "coalescing goes on until no face is shared");

        const Box probe = random_box(shape);
        std::vector<std::size_t> meeting;
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            if (std::ranges::max(times_covered(shape, {probe, boxes[i]})) == 2) {
                meeting.push_back(i);
            }
        }
        expect(partition.meeting(probe) == meeting, "the boxes that meet another");
    });
}

TEST_CASE("islands that fill their bounding boxes become those boxes", "[array][partition]") {
    check_property(200, [] {
        const std::vector<Box> islands{{{0, 1, 2}, {9, 8, 7}}, {{3, 10, 0}, {12, 9, 9}}, {{10, 0, 1}, {9, 9, 5}}};
        std::vector<Box> boxes;
        for (const Box& island : islands) {
            std::ranges::copy(random_decomposition(island), std::back_inserter(boxes));
        }
        expect(Partition(Box::whole({20, 20, 9}), boxes).covered() == islands, "the islands");
    });
}

TEST_CASE("100,000 boxes in staggered rows coalesce around one that is missing", "[array][partition]") {
    constexpr std::int64_t rows = 320;
    std::vector<Box> bricks;
    for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t left = -(row * 3 % 7); left < 7 * rows; left += 7) {
            bricks.push_back(intersection({{row, left}, {1, 7}}, Box::whole({rows, 7 * rows})));
        }
    }
    const Box missing = bricks[54321];
    std::erase(bricks, missing);
    const Partition partition(Box::whole({rows, 7 * rows}), bricks);
    CHECK(partition.holes() == std::vector{missing});
    CHECK_FALSE(partition.has_overlaps());
}

// The filter as muster-array(5) words it.
Bytes filtered_by_the_book(const Filter& filter, const Bytes& elements) {
    const std::size_t count = elements.size() / filter.word_size;
    std::vector<std::uint64_t> words(count);
    for (std::size_t i = 0; i < count; ++i) {
        std::memcpy(&words[i], &elements[i * filter.word_size], filter.word_size);
    }
    for (const std::size_t lag : {filter.near_lag, filter.far_lag}) {
        for (std::size_t i = count; lag > 0 && i-- > lag;) {
            words[i] -= words[i - lag];
        }
    }
    Bytes planes(elements.size());
    for (std::size_t i = 0; i < count; ++i) {
        const bool negative = (words[i] >> (8 * filter.word_size - 1) & 1U) != 0;
        const std::uint64_t coded = negative ? ~(words[i] * 2) : words[i] * 2;
        for (std::size_t plane = 0; plane < filter.word_size; ++plane) {
            planes[plane * count + i] = static_cast<std::uint8_t>(coded >> (8 * plane));
        }
    }
    return planes;
}

Bytes random_bytes(std::size_t count) {
    std::mt19937_64 random(pick::seed());
    Bytes bytes(count);
    std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(random()); });
    return bytes;
}

TEST_CASE("vector and portable filters both follow the specification", "[array][tile]") {
    check_property(600, [] {
        const Filter filter{.word_size = pick::one_of<std::size_t>({1, 2, 4, 8}),
                            .near_lag = pick::one_of<std::size_t>({0, 1, 2}),
                            .far_lag = pick::one_of<std::size_t>({0, 1, 3, 16, 31, 32, 37, 64, 1500})};
        const Bytes elements = random_bytes(filter.word_size * pick::between(1, 3000));
        const Bytes expected = filtered_by_the_book(filter, elements);
        for (const VectorCode code : {VectorCode::portable, best_vector_code()}) {
            Bytes result(elements.size());
            apply_filter(filter, elements, result, code);
            expect(result == expected, "filtering");
            undo_filter(filter, expected, result, code);
            expect(result == elements, "undoing");
        }
    });
}

template <class T>
void check_range() {
    const Bytes elements = random_bytes(sizeof(T) * pick::between(1, 600));
    std::vector<T> values;
    for (std::size_t at = 0; at < elements.size(); at += sizeof(T)) {
        values.push_back(load<T>(&elements[at]));
    }
    ValueCounts counts;
    counts.nans = static_cast<std::int64_t>(std::erase_if(values, [](T value) { return std::isnan(value); }));
    Bytes fill;
    if (!values.empty() && pick::coin()) {
        const T largest = std::ranges::max(values);
        fill = bytes_of(largest);
        counts.missing = static_cast<std::int64_t>(std::erase(values, largest));
    }
    counts.infinities = std::ranges::count_if(values, [](T value) { return std::isinf(value); });
    Bytes expected;
    if (!values.empty()) {
        put(expected, std::ranges::min(values));
        put(expected, std::ranges::max(values));
    }
    for (const VectorCode code : {VectorCode::portable, best_vector_code()}) {
        expect(value_range(type_of<T>(), elements, fill, code) == expected, "the range");
        expect(value_summary(type_of<T>(), elements, fill, code).counts == counts, "the counts");
    }
}

TEST_CASE("a range leaves out NaN and the fill value", "[array][tile]") {
    check_property(60, [] {
        check_range<float>();
        check_range<double>();
        check_range<std::int8_t>();
        check_range<std::uint16_t>();
        check_range<std::int32_t>();
        check_range<std::uint64_t>();
    });
    CHECK(value_range(type_of<float>(), bytes_of(NAN), {}).empty());
}

TEST_CASE("a tile gives back its bits, and shrinks if it has any order", "[array][tile]") {
    const Box box = Box::whole({16, 32, 64});
    std::mt19937 random(1);
    std::vector<std::uint32_t> noise(volume(box.shape));
    std::ranges::generate(noise, [&] { return static_cast<std::uint32_t>(random()); });
    const auto stored_share = [&](const auto& value_at) {
        std::vector<std::uint32_t> values(noise.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = static_cast<std::uint32_t>(value_at(i));
        }
        Bytes body;
        put_tile(body, type_of<std::uint32_t>(), {}, View::dense(values.data(), 4, box), 1);
        Bytes decoded(4 * values.size());
        decode_tile(body, decoded);
        CHECK(std::memcmp(decoded.data(), values.data(), decoded.size()) == 0);
        return static_cast<double>(body.size()) / static_cast<double>(decoded.size());
    };
    CHECK(stored_share([&](std::size_t i) { return noise[i]; }) < 1.001);
    CHECK(stored_share([](std::size_t) { return 7; }) < 0.002);
    CHECK(stored_share([](std::size_t i) { return i * 1001; }) < 0.002);
    CHECK(stored_share([&](std::size_t i) { return noise[i % 2048]; }) < 0.08);
    CHECK(stored_share([&](std::size_t i) { return noise[i] % 16; }) < 0.15);
}

// Tile n holds the bytes n, n + 1 and so on. Returns how often it was decoded.
int take_cell(TileCache& cache, std::uint64_t tile, std::int64_t cell, std::int64_t wanted) {
    int decoded = 0;
    std::uint8_t value = 0;
    const auto decode = [&](ByteSpan to) {
        std::iota(to.begin(), to.end(), static_cast<std::uint8_t>(tile));
        ++decoded;
    };
    read_tile({{nullptr, tile}, Box::whole({100}), 1, wanted, decode}, View::dense(&value, 1, {{cell}, {1}}), &cache);
    CHECK(value == tile + cell);
    return decoded;
}

TEST_CASE("the cache decodes a shared tile once, and keeps nothing that is used up", "[array][tile]") {
    TileCache cache(Context{.memory = 500});
    const auto take = [&](std::uint64_t tile) { return take_cell(cache, tile, 7, 3); };
    CHECK(std::vector{take(1), take(1), take(1), take(1)} == std::vector{1, 0, 0, 1});
    CHECK(std::vector{take(2), take(3), take(2), take(1)} == std::vector{1, 1, 0, 1});
}

TEST_CASE("tiles that span all steps and take four times the cache are not decoded for each step", "[array][tile]") {
    constexpr int tiles = 10;
    TileCache cache(Context{.memory = 500});
    int decoded = 0;
    for (std::int64_t step = 0; step < 100; ++step) {
        for (std::uint64_t tile = 0; tile < tiles; ++tile) {
            decoded += take_cell(cache, tile, step, 100);
        }
    }
    CHECK(decoded <= 7 * tiles);
}

TEST_CASE("every half prints as text that reads back to it", "[array][text]") {
    for (std::uint16_t bits = 0; bits <= 0x7C00; ++bits) {
        if (parse_element(to_text(half_type, bytes_of(bits)), half_type) != bytes_of(bits)) {
            FAIL(bits);
        }
    }
    CHECK(to_text(half_type, bytes_of<std::uint16_t>(0x2E66)) == "0.1");
    CHECK_FALSE(parse_element("70000", half_type));
}

}  // namespace
}  // namespace muster::test
