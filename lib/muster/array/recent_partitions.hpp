#pragma once

#include <muster/array/partition.hpp>
#include <muster/base/memory/ledger.hpp>

#include <deque>
#include <mutex>

namespace muster::array {

/// A job cuts most of its fields alike, so they share a few partitions. Safe on several threads at once.
class RecentPartitions {
public:
    /// Assigns the box at this position. Most partitions are found, and then no box has to be allocated.
    using GetBox = std::function<void(std::size_t, Box&)>;

    explicit RecentPartitions(const Context& context) : claim_(context) {}

    /// Of `region` by `count` boxes.
    [[nodiscard]] std::shared_ptr<const Partition> get(const Box& region, std::size_t count, const GetBox& get_box);

private:
    struct Entry {
        Box region;
        std::shared_ptr<const Partition> partition;
    };

    [[nodiscard]] std::shared_ptr<const Partition> find(const Box& region, std::size_t count, const GetBox& get_box);

    std::mutex mutex_;
    Claim claim_;
    /// The latest first.
    std::deque<Entry> entries_;
    std::uint64_t boxes_ = 0;
};

}  // namespace muster::array
