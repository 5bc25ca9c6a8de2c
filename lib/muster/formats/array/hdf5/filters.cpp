#include <muster/formats/array/hdf5/filters.hpp>

#include <muster/array/codec/shuffle.hpp>
#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/hdf5/sources.hpp>

namespace muster::formats::hdf5 {
namespace {

using protocol::Filter;

constexpr std::size_t checksum_size = 4;

// Apart from the writers' module, whose libraries take milliseconds to load.
constexpr Module inflate_module{.file = "inflate.so", .package = hdf5_module.package};

void inflate(ByteView raw, ByteSpan to) {
    static Inflate* const succeeds = inflate_module.find<Inflate>("muster_inflate");
    if (!succeeds(raw, to)) {
        malformed("a deflated chunk is damaged");
    }
}

// Fletcher's two sums run over big-endian words of 16 bits, modulo 65535.
bool has_right_checksum(ByteView bytes, std::uint32_t checksum) {
    constexpr std::uint64_t modulus = 65535;
    // So short that no sum overflows.
    constexpr std::size_t run_size = std::size_t{1} << 20U;
    std::uint64_t sum = 0;
    std::uint64_t sum_of_sums = 0;
    for (std::size_t start = 0; start < bytes.size(); start += run_size) {
        const ByteView run = bytes.subspan(start, std::min(run_size, bytes.size() - start));
        for (std::size_t i = 0; i + 1 < run.size(); i += 2) {
            sum += run[i] * 256U + run[i + 1];
            sum_of_sums += sum;
        }
        if (run.size() % 2 != 0) {
            sum += run.back() * 256U;
            sum_of_sums += sum;
        }
        sum %= modulus;
        sum_of_sums %= modulus;
    }
    const auto matches = [&](std::uint64_t factor) {
        return (checksum & modulus) * factor % modulus == sum && (checksum >> 16U) * factor % modulus == sum_of_sums;
    };
    // Before 1.6.3, HDF5 took the words in the machine's order. Swapping their bytes multiplies each sum by 256.
    return matches(1) || matches(256);
}

void take_checksum(Bytes& raw) {
    const std::size_t size = raw.size() - std::min(raw.size(), checksum_size);
    if (raw.size() < checksum_size || !has_right_checksum(ByteView(raw).first(size), load<std::uint32_t>(&raw[size]))) {
        malformed("a chunk is damaged: its checksum is wrong");
    }
    raw.resize(size);
}

}  // namespace

void undo_filters(const protocol::Filters& filters, std::uint32_t skipped, Bytes raw, std::size_t element_size,
                  ByteSpan chunk) {
    std::vector<Filter> applied;
    for (std::size_t i = 0; i < filters.in_order.size(); ++i) {
        if ((skipped >> i & 1U) == 0) {
            applied.push_back(filters.in_order[i]);
        }
    }
    while (!applied.empty()) {
        const Filter filter = applied.back();
        applied.pop_back();
        if (filter == Filter::fletcher32) {
            take_checksum(raw);
            continue;
        }
        const std::size_t size = filter == Filter::shuffle
                                     ? raw.size()
                                     : chunk.size() + checksum_size * std::ranges::count(applied, Filter::fletcher32);
        // The last step saves a copy.
        const bool is_last = applied.empty() && size == chunk.size();
        Bytes undone(is_last ? 0 : size);
        const ByteSpan to = is_last ? chunk : ByteSpan(undone);
        if (filter == Filter::shuffle) {
            array::unshuffle(raw, element_size, to);
        } else {
            inflate(raw, to);
        }
        if (is_last) {
            return;
        }
        raw = std::move(undone);
    }
    if (raw.size() != chunk.size()) {
        malformed("a chunk has {} bytes, and should have {}", raw.size(), chunk.size());
    }
    std::ranges::copy(raw, chunk.begin());
}

}  // namespace muster::formats::hdf5
