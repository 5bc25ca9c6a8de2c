#include <muster/array/copy/field_index.hpp>

#include <ranges>

namespace muster::array {

FieldIndex::FieldIndex(JoinedField field, RecentPartitions& partitions)
    : outline_(std::move(field)), contributions_(std::exchange(outline_.contributions, {})) {
    std::erase_if(contributions_, [](const Contribution& contribution) { return contribution.chunk->box.empty(); });
    std::vector<Box> holes = std::exchange(outline_.stated_holes, {});
    std::erase_if(holes, [](const Box& hole) { return hole.empty(); });
    const std::size_t chunks = contributions_.size();
    partition_ = partitions.get(Box::whole(shape()), chunks + holes.size(), [&](std::size_t i, Box& box) {
        box = i < chunks ? contributions_[i].chunk->box : holes[i - chunks];
    });
}

JoinedField FieldIndex::around(const Box& box) const {
    JoinedField field = outline_;
    for (const std::size_t position : box.empty() ? std::vector<std::size_t>() : partition_->meeting(box)) {
        if (position < contributions_.size()) {
            field.contributions.push_back(contributions_[position]);
        } else {
            field.stated_holes.push_back(partition_->boxes()[position]);
        }
    }
    return field;
}

bool FieldIndex::is_cut_as(const JoinedField& field) const {
    const auto place_of = [](const Contribution& contribution) {
        const Chunk& chunk = *contribution.chunk;
        return std::tie(contribution.holding.source, chunk.box, chunk.grain, chunk.writer, chunk.number,
                        chunk.element_size, chunk.is_made_up, chunk.origins);
    };
    const auto has_cells = [](const Contribution& contribution) { return !contribution.chunk->box.empty(); };
    return field.shape == outline_.shape && field.window == outline_.window &&
           std::ranges::equal(field.contributions | std::views::filter(has_cells), contributions_, {}, place_of,
                              place_of) &&
           std::ranges::equal(field.stated_holes, std::span(partition_->boxes()).subspan(contributions_.size()));
}

std::uint64_t FieldIndex::size_in_bytes() const {
    constexpr std::uint64_t for_each_box = 512;
    return (partition_->boxes().size() + 1) * for_each_box;
}

std::shared_ptr<const FieldIndex> FieldIndexCache::get(std::size_t variable, Step step,
                                                       const std::function<FieldIndex()>& make) {
    const Key key(variable, step);
    std::unique_lock lock(mutex_);
    if (const auto found = by_key_.find(key); found != by_key_.end()) {
        by_age_.splice(by_age_.end(), by_age_, found->second);
        return found->second->second;
    }
    lock.unlock();
    auto index = std::make_shared<const FieldIndex>(make());
    lock.lock();
    if (!by_key_.contains(key)) {
        by_key_[key] = by_age_.emplace(by_age_.end(), key, index);
        held_ += index->size_in_bytes();
    }
    for (; held_ > claim_.spare_room() && by_age_.size() > 1; by_age_.pop_front()) {
        held_ -= by_age_.front().second->size_in_bytes();
        by_key_.erase(by_age_.front().first);
    }
    claim_.hold(held_);
    return index;
}

}  // namespace muster::array
