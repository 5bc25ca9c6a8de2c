#pragma once

#include <muster/trace/event.hpp>

#include <span>
#include <string>
#include <vector>

namespace muster::trace {

/// World ranks in a given order, such as a communicator's members. Regular lists take no room.
class MUSTER_API RankList {
public:
    struct Range {
        Rank first;
        std::int32_t stride;
        std::int32_t count;
        auto operator<=>(const Range&) const = default;
    };

    RankList() = default;
    explicit RankList(std::span<const Rank> ranks);
    /// 0 to `count` - 1.
    [[nodiscard]] static RankList world(Rank count);

    void push_back(Rank rank);
    /// Throws `Malformed` if the range holds anything but ranks.
    void append(Range range);

    [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
    [[nodiscard]] bool empty() const { return ranges_.empty(); }
    [[nodiscard]] std::uint64_t size() const;
    /// Of a list that is not empty.
    [[nodiscard]] Rank lowest() const;
    /// Those of its members that are among `ranks`, which ascend. It takes no longer for a vast list.
    [[nodiscard]] std::vector<Rank> among(std::span<const Rank> ranks) const;
    /// As in "0-3,8,15-9:-2".
    [[nodiscard]] std::string text() const;

    auto operator<=>(const RankList&) const = default;

private:
    std::vector<Range> ranges_;
};

}  // namespace muster::trace
