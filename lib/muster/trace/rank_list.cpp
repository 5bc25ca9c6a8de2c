#include <muster/trace/rank_list.hpp>

#include <muster/base/fail.hpp>

#include <algorithm>

namespace muster::trace {
namespace {

std::int64_t last_of(const RankList::Range& range) {
    return range.first + std::int64_t{range.stride} * (range.count - 1);
}

}  // namespace

RankList::RankList(std::span<const Rank> ranks) {
    for (const Rank rank : ranks) {
        push_back(rank);
    }
}

RankList RankList::world(Rank count) {
    RankList list;
    if (count > 0) {
        list.append({.first = 0, .stride = 1, .count = count});
    }
    return list;
}

void RankList::push_back(Rank rank) {
    if (rank >= 0 && rank <= max_rank && !ranges_.empty()) {
        Range& range = ranges_.back();
        if (range.count == 1) {
            range.stride = rank - range.first;
        }
        const std::int64_t last = last_of(range);
        if (last + range.stride == rank) {
            ++range.count;
            return;
        }
        // Two ranks are no pattern, and the second may start one.
        if (range.count == 2 && range.stride != 1) {
            range = {.first = range.first, .stride = 1, .count = 1};
            append({.first = static_cast<Rank>(last), .stride = static_cast<std::int32_t>(rank - last), .count = 2});
            return;
        }
    }
    append({.first = rank, .stride = 1, .count = 1});
}

void RankList::append(Range range) {
    if (range.count < 1 || std::min<std::int64_t>(range.first, last_of(range)) < 0 ||
        std::max<std::int64_t>(range.first, last_of(range)) > max_rank) {
        malformed("a list of ranks leaves the range 0 to {}", max_rank);
    }
    ranges_.push_back(range);
}

std::uint64_t RankList::size() const {
    std::uint64_t count = 0;
    for (const Range& range : ranges_) {
        count += static_cast<std::uint64_t>(range.count);
    }
    return count;
}

Rank RankList::lowest() const {
    std::int64_t lowest = max_rank;
    for (const Range& range : ranges_) {
        lowest = std::min({lowest, std::int64_t{range.first}, last_of(range)});
    }
    return static_cast<Rank>(lowest);
}

std::string RankList::text() const {
    std::string text;
    for (const Range& range : ranges_) {
        text += fmt::format("{}{}", text.empty() ? "" : ",", range.first);
        if (range.count > 1) {
            text += fmt::format("{}{}", range.count == 2 && range.stride != 1 ? ',' : '-', last_of(range));
        }
        if (range.count > 2 && range.stride != 1) {
            text += fmt::format(":{}", range.stride);
        }
    }
    return text;
}

}  // namespace muster::trace
