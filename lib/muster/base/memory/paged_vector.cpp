#include <muster/base/memory/paged_vector.hpp>

namespace muster {

std::uint32_t PagePool::add() {
    pages_.emplace_back();
    return static_cast<std::uint32_t>(pages_.size() - 1);
}

// A hand goes round the frames, and takes the first that has not been used since it last passed.
std::size_t PagePool::free_frame() {
    constexpr std::size_t least_frames = 64;
    if (frames_.size() < least_frames || claim_.try_hold((frames_.size() + 1) * page_bytes)) {
        frames_.emplace_back(Bytes(page_bytes), 0);
        return frames_.size() - 1;
    }
    while (std::exchange(pages_[frames_[hand_].second].is_used, false)) {
        hand_ = (hand_ + 1) % frames_.size();
    }
    const auto& [bytes, number] = frames_[hand_];
    Page& page = pages_[number];
    page.bytes = nullptr;
    if (page.place == nowhere) {
        page.place = static_cast<std::uint32_t>(store_.append(bytes).offset / page_bytes);
    } else if (page.is_changed) {
        store_.overwrite(std::uint64_t{page.place} * page_bytes, bytes);
    }
    page.is_changed = false;
    return std::exchange(hand_, (hand_ + 1) % frames_.size());
}

void PagePool::load(std::uint32_t number) {
    auto& [bytes, held] = frames_[free_frame()];
    held = number;
    Page& page = pages_[number];
    page.bytes = bytes.data();
    if (page.place != nowhere) {
        store_.read(std::uint64_t{page.place} * page_bytes, bytes);
    }
}

}  // namespace muster
