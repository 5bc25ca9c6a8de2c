#include <support/property.hpp>
#include <support/test.hpp>

#include <muster/base/error.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/codec/block_decoder.hpp>
#include <muster/trace/codec/block_encoder.hpp>

#include <algorithm>
#include <random>

namespace muster::test {
namespace {

// Steady gaps with a few vast ones, and attributes of a few shapes with integers of any size.
trace::Slice steady_slice(std::size_t events, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto unit = pick::one_of<trace::Time>({1, 10, 1000});
    const auto keys = pick::one_of<std::uint64_t>({1, 3, 200});
    trace::Slice slice;
    for (trace::Rank rank = 0; rank < 3; ++rank) {
        trace::Time time = trace::earliest_time / 2;
        for (std::size_t at = 0; at < events; ++at) {
            const auto name = static_cast<trace::NameId>(at % 5 * 512);
            const std::uint64_t pause = random() % 100 == 0 ? random() >> (20 + random() % 40) : random() % 8;
            time += unit * static_cast<trace::Time>(100'000 + name + pause);
            trace::Attributes attributes;
            for (std::uint64_t left = random() % 4; left > 0; --left) {
                const std::string key = std::to_string(random() % keys);
                const std::uint64_t number = random() >> (random() % 64);
                left == 1   ? attributes.add(key, number)
                : left == 2 ? attributes.add(key, static_cast<std::int64_t>(0 - number))
                            : attributes.add(key, std::string_view("text"));
            }
            slice.add({.rank = rank}, time, trace::Kind::instant, name, {}, attributes.bytes());
        }
    }
    return slice;
}

trace::EncodedBlock compact_block(const trace::Slice& slice) {
    return encode_block(slice, slice.runs, 0, trace::Coding::compact);
}

TEST_CASE("A compact block gives back its events") {
    check_property(100, [] {
        const trace::Slice slice = steady_slice(static_cast<std::size_t>(pick::between(1, 1000)), pick::seed());
        const trace::EncodedBlock block = compact_block(slice);
        const trace::SlicePointer again = trace::decode_block(block.payload, block.base, {});
        expect(std::ranges::equal(slice.events, again->events,
                                  [&](const trace::Event& a, const trace::Event& b) {
                                      return a.time == b.time && a.name == b.name &&
                                             std::ranges::equal(slice.attributes(a), again->attributes(b));
                                  }),
               "the events are the same");
    });
}

// Without compression, so that the changes reach the decoders.
TEST_CASE("A compact block with wrong bytes is refused, or is another sound block") {
    std::size_t refused = 0;
    check_property(20, [&] {
        const trace::EncodedBlock block = compact_block(steady_slice(30, pick::seed()));
        std::mt19937_64 random(pick::seed());
        for (int attempt = 0; attempt < 500; ++attempt) {
            Bytes payload;
            payload.append(block.payload);
            for (std::uint64_t left = 1 + random() % 3; left > 0; --left) {
                payload[random() % payload.size()] = static_cast<std::uint8_t>(random() >> (56 + random() % 8));
            }
            trace::SlicePointer slice;
            try {
                slice = trace::decode_block(payload, block.base, {});
            } catch (const Malformed&) {
                ++refused;
                continue;
            }
            for (const trace::Run& run : slice->runs) {
                expect(std::ranges::is_sorted(slice->events_of(run), {}, &trace::Event::time), "times ascend");
            }
            for (const trace::Event& event : slice->events) {
                trace::check_attributes(slice->attributes(event));
            }
        }
    });
    CHECK(refused > 0);
}

}  // namespace
}  // namespace muster::test
