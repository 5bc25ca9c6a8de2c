#include <muster/trace/event.hpp>

#include <muster/base/fail.hpp>

#include <algorithm>
#include <unordered_set>
#include <utility>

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

std::vector<Rank> RankList::among(std::span<const Rank> ranks) const {
    std::vector<Rank> members;
    std::unordered_set<Rank> seen;
    for (const Range& range : ranges_) {
        const auto last = static_cast<Rank>(last_of(range));
        const std::span<const Rank> between(std::ranges::lower_bound(ranks, std::min(range.first, last)),
                                            std::ranges::upper_bound(ranks, std::max(range.first, last)));
        const bool is_shorter = std::cmp_less(range.count, between.size());
        for (std::size_t i = 0; i < std::min<std::size_t>(range.count, between.size()); ++i) {
            const Rank rank = is_shorter ? range.first + static_cast<Rank>(i) * range.stride
                                         : between[range.stride < 0 ? between.size() - 1 - i : i];
            const bool is_in_both = is_shorter ? std::ranges::binary_search(between, rank)
                                               : range.stride == 0 || (rank - range.first) % range.stride == 0;
            if (is_in_both && seen.insert(rank).second) {
                members.push_back(rank);
            }
        }
    }
    return members;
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
