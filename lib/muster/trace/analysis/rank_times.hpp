#pragma once

#include <muster/base/memory/sums.hpp>
#include <muster/trace/query/search.hpp>

namespace muster::trace {

/// A time for each of some keys on each rank: a full table if that is small, since it is the quickest.
class RankTimes {
public:
    /// The keys lie below `keys`.
    RankTimes(const Context& context, std::size_t ranks, std::size_t keys)
        : keys_(keys), claim_(context), sparse_(context) {
        if (const std::uint64_t bytes = ranks * keys * sizeof(Total); bytes <= claim_.spare_room()) {
            claim_.hold(bytes);
            is_dense_ = true;
        }
    }

    /// Those of one rank. It must not outlive the table.
    class Row {
    public:
        Row() = default;
        Row(RankTimes& table, Rank rank)
            : table_(&table),
              high_bits_(static_cast<std::uint64_t>(rank) << 32U),
              dense_(table.is_dense_ ? table.dense_.try_emplace(rank, table.keys_).first->second.data() : nullptr) {}

        void add(std::uint32_t key, std::uint64_t time) const {
            (dense_ != nullptr ? dense_[key] : table_->sparse_[high_bits_ | key].time) += time;
        }

    private:
        RankTimes* table_ = nullptr;
        std::uint64_t high_bits_ = 0;
        Total* dense_ = nullptr;
    };

    /// Those that are not 0, by ascending rank. Once.
    void for_each(const std::function<void(Rank, std::uint32_t, Total)>& visit) {
        for (const auto& [rank, row] : dense_) {
            for (std::uint32_t key = 0; key < row.size(); ++key) {
                if (row[key] != 0) {
                    visit(rank, key, row[key]);
                }
            }
        }
        while (const auto entry = sparse_.next()) {
            if (entry->sum.time != 0) {
                visit(static_cast<Rank>(entry->key >> 32U), static_cast<std::uint32_t>(entry->key), entry->sum.time);
            }
        }
    }

private:
    struct Spent {
        Total time = 0;

        void include(const Spent& other) { time += other.time; }
    };

    std::size_t keys_;
    Claim claim_;
    bool is_dense_ = false;
    std::map<Rank, std::vector<Total>> dense_;
    Sums<Spent> sparse_;
};

}  // namespace muster::trace
