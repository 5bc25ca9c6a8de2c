#include <muster/array/codec/tile_codec.hpp>

#include <muster/array/codec/quantiser.hpp>
#include <muster/array/codec/tile_filter.hpp>
#include <muster/array/codec/value_range.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/threads/per_thread.hpp>
#include <muster/container/section.hpp>

#include <array>
#include <cmath>

namespace muster::array {
namespace {

constexpr std::uint8_t zstd_codec = 1;
constexpr std::uint8_t no_filter = 0;
constexpr std::uint8_t plane_filter = 1;
constexpr std::uint8_t lattice_filter = 2;
constexpr int highest_level = 22;
// Added to the level, so that a tile can be read without knowing its file's version.
constexpr unsigned has_counts = 32;
// Below this, the planes' own framing eats what they could save.
constexpr std::size_t least_worth_filtering = 256;

enum class Texture : std::uint8_t { noise, skewed, repetitive };

// So many bytes must equal the next to count as a repeat. The differences of rounded values are so small that short
// repeats come by chance, and a search for them is slow and gains nothing.
constexpr std::size_t short_repeat = 4;
constexpr std::size_t long_repeat = 8;

template <std::size_t repeat>
Texture texture_of(ByteView plane) {
    constexpr std::size_t runs = 64;
    constexpr std::size_t run_size = 8;
    constexpr std::size_t samples = runs * run_size;
    if (plane.size() < 4 * samples) {
        return Texture::repetitive;
    }
    std::array<std::uint16_t, 256> counts{};
    std::size_t equal_pairs = 0;
    std::size_t repeats = 0;
    const std::size_t spacing = ((plane.size() - 2 * repeat) / runs - 1) | 1U;
    for (std::size_t run = 0; run < runs; ++run) {
        const ByteView bytes = plane.subspan(run * spacing, 2 * repeat);
        repeats += static_cast<std::size_t>(std::ranges::equal(bytes.first(repeat), bytes.last(repeat)));
        for (const std::uint8_t byte : bytes.first(run_size)) {
            equal_pairs += counts[byte]++;
        }
    }
    constexpr std::size_t pairs = samples * (samples - 1) / 2;
    if (repeats > runs / 4) {
        return Texture::repetitive;
    }
    // In pure noise, one pair in 256 is equal.
    return equal_pairs * 210 < pairs ? Texture::noise : Texture::skewed;
}

// The high planes of smooth data are zeros after the first row, and zstd is slow to make long runs again.
ByteView without_final_zeros(ByteView plane) {
    static constexpr std::array<std::uint8_t, 512> zeros{};
    while (plane.size() >= zeros.size() && std::ranges::equal(plane.last(zeros.size()), zeros)) {
        plane = plane.first(plane.size() - zeros.size());
    }
    return plane;
}

// Higher levels ask for size before speed, so zstd sees all of every plane.
template <std::size_t repeat>
void put_plane(Bytes& out, ByteView plane, int level) {
    const Texture texture = level == 1 ? texture_of<repeat>(plane) : Texture::repetitive;
    if (texture == Texture::skewed) {
        container::put_entropy_section(out, plane);
    } else {
        container::put_section(out, plane, texture == Texture::noise ? 0 : level);
    }
}

void put_summary(Bytes& out, int level, const ValueSummary& values) {
    put_varint(out, level + has_counts);
    put_blob(out, values.range);
    for (const std::int64_t count : {values.counts.nans, values.counts.infinities, values.counts.missing}) {
        put_varint(out, count);
    }
}

void get_plane(ByteReader& reader, ByteSpan into) {
    const container::Section section(reader, into.size());
    section.copy_to(into.first(section.size()));
    std::ranges::fill(into.subspan(section.size()), 0);
}

template <std::size_t repeat>
void put_planes(Bytes& out, ByteView planes, std::size_t word_size, int level) {
    const std::size_t words = planes.size() / word_size;
    for (std::size_t plane = 0; plane < word_size; ++plane) {
        put_plane<repeat>(out, without_final_zeros(planes.subspan(plane * words, words)), level);
    }
}

void get_planes(ByteReader& reader, std::size_t word_size, ByteSpan planes) {
    const std::size_t words = planes.size() / word_size;
    for (std::size_t plane = 0; plane < word_size; ++plane) {
        get_plane(reader, planes.subspan(plane * words, words));
    }
}

void put_quantised(Bytes& out, const QuantisedTile& tile, int level) {
    put_varint(out, tile.element_size);
    put_varint(out, tile.lattice.keepbits);
    if (tile.lattice.keepbits == 0) {
        put(out, tile.lattice.quantum);
    }
    put_varint(out, tile.word_size);
    put_signed(out, tile.base);
    put_varint(out, tile.lags.size());
    for (const std::size_t lag : tile.lags) {
        put_varint(out, lag);
    }
    put_planes<long_repeat>(out, tile.planes, tile.word_size, level);
    container::put_section(out, tile.marks, level);
    container::put_section(out, tile.literals, level);
}

void get_quantised(ByteReader& reader, ByteSpan elements) {
    auto& tile = per_thread<QuantisedTile, TileSummary>();
    tile.element_size = reader.varint();
    const int bits = mantissa_bits({.kind = Kind::real, .size = tile.element_size});
    if (bits == 0 || elements.size() % tile.element_size != 0) {
        malformed("a tile of {} bytes cannot have floats of {}", elements.size(), tile.element_size);
    }
    const std::size_t count = elements.size() / tile.element_size;
    tile.lattice.keepbits = static_cast<int>(reader.varint_up_to(bits - 1, "a number of kept bits"));
    tile.lattice.quantum = tile.lattice.keepbits == 0 ? reader.get<double>() : 0;
    if (tile.lattice.keepbits == 0 && (!std::isnormal(tile.lattice.quantum) || tile.lattice.quantum < 0)) {
        malformed("a tile cannot have the quantum {}", tile.lattice.quantum);
    }
    tile.word_size = reader.varint();
    if (tile.word_size != 4 && tile.word_size != tile.element_size) {
        malformed("floats of {} bytes cannot have words of {}", tile.element_size, tile.word_size);
    }
    tile.base = reader.signed_varint();
    tile.lags.resize(reader.varint_up_to(QuantisedTile::most_lags, "a count of lags"));
    for (std::size_t& lag : tile.lags) {
        lag = reader.varint_up_to(count, "a lag");
    }
    tile.planes.resize(count * tile.word_size);
    get_planes(reader, tile.word_size, tile.planes);
    for (const auto& [bytes, most] : {std::pair(&tile.marks, count), std::pair(&tile.literals, elements.size())}) {
        const container::Section section(reader, most);
        bytes->resize(section.size());
        section.copy_to(*bytes);
    }
    dequantise(tile, elements);
}

void get_elements(ByteReader& reader, ByteSpan into) {
    const container::Section section(reader, into.size());
    if (section.size() != into.size()) {
        malformed("a tile has {} bytes where its box needs {}", section.size(), into.size());
    }
    section.copy_to(into);
}

}  // namespace

void put_tile(Bytes& out, const ElementType& type, ByteView fill, const View& cells, int level,
              const Lattice& lattice) {
    auto& [gathered, planes] = per_thread<std::array<Bytes, 2>, TileSummary>();
    const ByteView elements = cells.gather(gathered);
    constexpr std::size_t framing = 128;
    out.reserve(out.size() + elements.size() + framing);
    put_summary(out, level, value_summary(type, elements, fill));
    out.push_back(zstd_codec);
    if (level == 0 || type.is_text() || type.kind == Kind::boolean || elements.size() < least_worth_filtering) {
        out.push_back(no_filter);
        container::put_section(out, elements, level);
        return;
    }
    if (auto& tile = per_thread<QuantisedTile, TileSummary>();
        quantise(type, lattice, cells.box.shape, elements, tile)) {
        out.push_back(lattice_filter);
        put_quantised(out, tile, level);
        return;
    }
    const Filter filter = choose_filter(type, cells.box.shape, elements);
    out.push_back(plane_filter);
    put_varint(out, filter.word_size);
    put_varint(out, filter.near_lag);
    put_varint(out, filter.far_lag);
    planes.resize(elements.size());
    apply_filter(filter, elements, planes);
    put_planes<short_repeat>(out, planes, filter.word_size, level);
}

TileSummary get_tile_summary(ByteReader& reader) {
    const std::uint64_t head = reader.varint_up_to(has_counts + highest_level, "a tile's level");
    TileSummary summary{.level = static_cast<int>(head % has_counts), .range = reader.blob()};
    if (head >= has_counts) {
        const auto count = [&] {
            return static_cast<std::int64_t>(reader.varint_up_to(INT32_MAX, "a count of cells"));
        };
        summary.counts = {.nans = count(), .infinities = count(), .missing = count()};
    }
    return summary;
}

void decode_tile(ByteView body, ByteSpan elements) {
    ByteReader reader(body);
    static_cast<void>(get_tile_summary(reader));
    const auto codec = reader.get<std::uint8_t>();
    const auto filter_number = reader.get<std::uint8_t>();
    if (codec != zstd_codec || filter_number > lattice_filter) {
        malformed("a tile has codec {} and filter {}, which this muster does not know", codec, filter_number);
    }
    if (filter_number == no_filter) {
        get_elements(reader, elements);
    } else if (filter_number == lattice_filter) {
        get_quantised(reader, elements);
    } else {
        const Filter filter{.word_size = reader.varint_up_to(8, "a word's size"),
                            .near_lag = reader.varint_up_to(elements.size(), "a lag"),
                            .far_lag = reader.varint_up_to(elements.size(), "a lag")};
        if (!std::has_single_bit(filter.word_size) || elements.size() % filter.word_size != 0) {
            malformed("a tile of {} bytes cannot have words of {}", elements.size(), filter.word_size);
        }
        thread_local Bytes planes;
        planes.resize(elements.size());
        get_planes(reader, filter.word_size, planes);
        undo_filter(filter, planes, elements);
    }
    reader.expect_end();
}

}  // namespace muster::array
