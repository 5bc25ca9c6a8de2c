#pragma once

#include <array>
#include <cstdint>
#include <map>

namespace muster::formats::mpe {

/// A number for each event id of one rank, such as how often it is used. Every rank may have thousands,
/// which mostly follow one another.
class IdTable {
public:
    /// Makes `id` a used one, even if its number stays 0. The reference stays valid.
    std::uint64_t& of(std::int32_t id) {
        Block& block = blocks_[id & ~(block_size - 1)];
        const auto place = static_cast<unsigned>(id & (block_size - 1));
        block.used |= 1U << place;
        return block.numbers[place];
    }

    /// 0 for an id that is not used.
    [[nodiscard]] std::uint64_t find(std::int32_t id) const {
        const auto block = blocks_.find(id & ~(block_size - 1));
        return block == blocks_.end() ? 0 : block->second.numbers[static_cast<unsigned>(id & (block_size - 1))];
    }

    /// What it takes in memory.
    [[nodiscard]] std::uint64_t bytes() const { return blocks_.size() * (sizeof(Block) + 56); }

    /// Calls `visit` with each used id and its number, in ascending order.
    template <class Visit>
    void for_each(const Visit& visit) const {
        for (const auto& [first, block] : blocks_) {
            for (unsigned place = 0; place < block.numbers.size(); ++place) {
                if ((block.used >> place & 1U) != 0) {
                    visit(first + static_cast<std::int32_t>(place), block.numbers[place]);
                }
            }
        }
    }

private:
    static constexpr std::int32_t block_size = 16;

    struct Block {
        std::array<std::uint64_t, block_size> numbers{};
        unsigned used = 0;
    };

    /// By their first ids.
    std::map<std::int32_t, Block> blocks_;
};

}  // namespace muster::formats::mpe
