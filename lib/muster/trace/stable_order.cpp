#include <muster/trace/stable_order.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace muster::trace {
namespace {

// Stable, on the bits from `low` up to `high`.
void radix_sort(Buffer<std::uint64_t>& keys, unsigned low, unsigned high) {
    constexpr unsigned widest_digit = 11;
    const unsigned passes = (high - low + widest_digit - 1) / widest_digit;
    Buffer<std::uint64_t> sorted(keys.size());
    for (unsigned pass = 0; pass < passes; ++pass) {
        const unsigned digit_bits = (high - low + passes - 1) / passes;
        const unsigned shift = low + pass * digit_bits;
        const std::uint64_t mask = (std::uint64_t{1} << digit_bits) - 1;
        std::array<std::uint32_t, 1U << widest_digit> starts{};
        for (const std::uint64_t key : keys) {
            ++starts[key >> shift & mask];
        }
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint32_t{0});
        std::uint64_t* const out = sorted.data();
        for (const std::uint64_t key : keys) {
            out[starts[key >> shift & mask]++] = key;
        }
        keys.swap(sorted);
    }
}

}  // namespace

Buffer<std::uint64_t> stable_order(Buffer<std::uint64_t> keys) {
    const std::size_t count = keys.size();
    const auto position_bits = static_cast<unsigned>(std::bit_width(count));
    const auto key_bits =
        static_cast<unsigned>(std::bit_width(std::reduce(keys.begin(), keys.end(), std::uint64_t{0}, std::bit_or<>())));
    if (count < 64 || position_bits + key_bits > 64) {
        Buffer<std::uint64_t> order(count);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](std::uint64_t position) { return keys[position]; });
        return order;
    }
    for (std::size_t position = 0; position < count; ++position) {
        keys[position] = keys[position] << position_bits | position;
    }
    radix_sort(keys, position_bits, position_bits + key_bits);
    for (std::uint64_t& key : keys) {
        key &= (std::uint64_t{1} << position_bits) - 1;
    }
    return keys;
}

}  // namespace muster::trace
