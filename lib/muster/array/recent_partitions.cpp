#include <muster/array/recent_partitions.hpp>

namespace muster::array {

std::shared_ptr<const Partition> RecentPartitions::find(const Box& region, std::size_t count, const GetBox& get_box) {
    Box box;
    const std::scoped_lock lock(mutex_);
    for (const auto& [its_region, partition] : entries_) {
        bool is_alike = partition->boxes().size() == count && its_region == region;
        for (std::size_t i = 0; is_alike && i < count; ++i) {
            get_box(i, box);
            is_alike = box == partition->boxes()[i];
        }
        if (is_alike) {
            return partition;
        }
    }
    return nullptr;
}

std::shared_ptr<const Partition> RecentPartitions::get(const Box& region, std::size_t count, const GetBox& get_box) {
    constexpr std::size_t most_kept = 8;
    constexpr std::uint64_t bytes_for_each_box = 256;
    if (auto known = find(region, count, get_box)) {
        return known;
    }
    std::vector<Box> boxes(count);
    for (std::size_t i = 0; i < count; ++i) {
        get_box(i, boxes[i]);
    }
    auto partition = std::make_shared<const Partition>(region, std::move(boxes));
    const std::scoped_lock lock(mutex_);
    entries_.push_front({region, partition});
    boxes_ += count;
    // The latest is in use anyway.
    while (entries_.size() > most_kept || (!claim_.keeps(boxes_ * bytes_for_each_box) && entries_.size() > 1)) {
        boxes_ -= entries_.back().partition->boxes().size();
        entries_.pop_back();
    }
    return partition;
}

}  // namespace muster::array
