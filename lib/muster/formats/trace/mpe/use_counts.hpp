#pragma once

#include <array>
#include <cstdint>
#include <map>

namespace muster::formats::mpe {

/// How often one rank uses each event id. Every rank may use thousands, which mostly follow one another.
class UseCounts {
public:
    /// Makes `id` a used one, even if its count stays 0. The reference stays valid.
    std::uint64_t& of(std::int32_t id) {
        Block& block = blocks_[id & ~(block_size - 1)];
        const auto place = static_cast<unsigned>(id & (block_size - 1));
        block.used |= 1U << place;
        return block.counts[place];
    }

    /// Calls `visit` with each used id and its count, in ascending order.
    template <class Visit>
    void for_each(const Visit& visit) const {
        for (const auto& [first, block] : blocks_) {
            for (unsigned place = 0; place < block.counts.size(); ++place) {
                if ((block.used >> place & 1U) != 0) {
                    visit(first + static_cast<std::int32_t>(place), block.counts[place]);
                }
            }
        }
    }

private:
    static constexpr std::int32_t block_size = 16;

    struct Block {
        std::array<std::uint64_t, block_size> counts{};
        unsigned used = 0;
    };

    /// By their first ids.
    std::map<std::int32_t, Block> blocks_;
};

}  // namespace muster::formats::mpe
