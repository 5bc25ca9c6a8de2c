#include <muster/array/partition.hpp>

#include <muster/base/fail.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

namespace muster::array {
namespace {

struct Cut {
    std::size_t axis = 0;
    std::int64_t at = 0;
};

// The face that best halves a sample of `members`, none of which holds all of `region`.
Cut choose_cut(const Box& region, const std::vector<Box>& boxes, std::span<const std::size_t> members) {
    constexpr std::size_t most_samples = 24;
    constexpr std::size_t large_prime = 2654435761;
    std::array<const Box*, most_samples> chosen{};
    const std::span sample(chosen.data(), std::min(members.size(), most_samples));
    for (std::size_t i = 0; i < sample.size(); ++i) {
        sample[i] = &boxes[members[i * large_prime % members.size()]];
    }
    Cut best;
    std::size_t least_cost = SIZE_MAX;
    for (std::size_t axis = 0; axis < region.axes(); ++axis) {
        std::array<std::int64_t, 2 * most_samples> faces;
        auto* end = faces.begin();
        for (const Box* box : sample) {
            for (const std::int64_t face : {box->origin[axis], box->end(axis)}) {
                if (face > region.origin[axis] && face < region.end(axis)) {
                    *end++ = face;
                }
            }
        }
        if (end == faces.begin()) {
            continue;
        }
        auto* median = faces.begin() + (end - faces.begin()) / 2;
        std::nth_element(faces.begin(), median, end);
        std::size_t below = 0;
        std::size_t above = 0;
        for (const Box* box : sample) {
            below += static_cast<std::size_t>(box->origin[axis] < *median);
            above += static_cast<std::size_t>(box->end(axis) > *median);
        }
        // A box that the cut passes through counts on both sides.
        if (const std::size_t cost = std::max(below, above) + below + above; cost < least_cost) {
            least_cost = cost;
            best = {.axis = axis, .at = *median};
        }
    }
    return best;
}

// Joins the disjoint boxes that share a whole face across `axis`, and says whether any did.
bool join_across(std::vector<Box>& boxes, std::size_t axis) {
    const auto compare_faces = [axis](const Box& a, const Box& b) {
        for (std::size_t other = 0; other < a.axes(); ++other) {
            const auto order =
                std::pair(a.origin[other], a.shape[other]) <=> std::pair(b.origin[other], b.shape[other]);
            if (other != axis && order != 0) {
                return order;
            }
        }
        return std::strong_ordering::equal;
    };
    std::ranges::sort(boxes, [&](const Box& a, const Box& b) {
        const auto order = compare_faces(a, b);
        return order != 0 ? order < 0 : a.origin[axis] < b.origin[axis];
    });
    std::size_t kept = 0;
    for (Box& box : boxes) {
        if (kept > 0 && boxes[kept - 1].end(axis) == box.origin[axis] && compare_faces(boxes[kept - 1], box) == 0) {
            boxes[kept - 1].shape[axis] += box.shape[axis];
        } else {
            std::swap(boxes[kept++], box);
        }
    }
    const bool joined = kept < boxes.size();
    boxes.resize(kept);
    return joined;
}

void join_halves(std::vector<Box>& lower, std::vector<Box>& upper, const Cut& cut) {
    std::ranges::move(upper, std::back_inserter(lower));
    const auto is_apart = [&](const Box& box) { return box.origin[cut.axis] != cut.at && box.end(cut.axis) != cut.at; };
    const auto first = std::partition(lower.begin(), lower.end(), is_apart);
    std::vector<Box> touching(std::make_move_iterator(first), std::make_move_iterator(lower.end()));
    lower.erase(first, lower.end());
    join_across(touching, cut.axis);
    std::ranges::move(touching, std::back_inserter(lower));
}

std::vector<Box> joined(std::vector<Box> boxes, std::size_t axes) {
    for (bool changed = boxes.size() > 1; changed;) {
        changed = false;
        for (std::size_t axis = axes; axis-- > 0;) {
            changed = join_across(boxes, axis) || changed;
        }
    }
    std::sort(boxes.begin(), boxes.end());
    return boxes;
}

}  // namespace

Partition::Partition(const Box& region, std::vector<Box> boxes) : boxes_(std::move(boxes)) {
    if (region.empty()) {
        return;
    }
    std::vector<std::size_t> members(boxes_.size());
    std::iota(members.begin(), members.end(), 0);
    Box current = region;
    Cover cover = build(current, std::move(members), false);
    covered_ = joined(std::move(cover.covered), region.axes());
    holes_ = joined(std::move(cover.holes), region.axes());
}

// `is_covered`: a box further up holds the region, so that cutting on only serves to speed up `meeting`.
Partition::Cover Partition::build(Box& region, std::vector<std::size_t> members, bool is_covered) {
    constexpr std::size_t few = 32;
    constexpr std::size_t nodes_per_box = 256;
    if (nodes_.size() > nodes_per_box * (boxes_.size() + 4096)) {
        fail(Fault::limit, "{} boxes cross each other in too many ways to be planned", boxes_.size());
    }
    const auto holding = std::partition(members.begin(), members.end(),
                                        [&](std::size_t member) { return !boxes_[member].contains(region); });
    const bool covers = holding != members.end();
    has_overlaps_ = has_overlaps_ || (covers && members.size() > 1);
    const bool is_leaf =
        holding == members.begin() || ((covers || is_covered) && holding - members.begin() <= int{few});
    const auto listed = is_leaf ? members.begin() : holding;
    const std::size_t position = nodes_.size();
    nodes_.push_back({.first = listed_.size(), .count = static_cast<std::size_t>(members.end() - listed)});
    listed_.insert(listed_.end(), listed, members.end());
    members.erase(listed, members.end());

    Cover cover;
    if (!is_leaf) {
        const Cut cut = choose_cut(region, boxes_, members);
        std::vector<std::size_t> below;
        below.reserve(members.size());
        std::ranges::copy_if(members, std::back_inserter(below),
                             [&](std::size_t member) { return boxes_[member].origin[cut.axis] < cut.at; });
        std::erase_if(members, [&](std::size_t member) { return boxes_[member].end(cut.axis) <= cut.at; });
        const auto half = [&](std::int64_t begin, std::int64_t end, std::vector<std::size_t>& its_members) {
            const std::int64_t origin = std::exchange(region.origin[cut.axis], begin);
            const std::int64_t length = std::exchange(region.shape[cut.axis], end - begin);
            Cover result = build(region, std::move(its_members), covers || is_covered);
            region.origin[cut.axis] = origin;
            region.shape[cut.axis] = length;
            return result;
        };
        cover = half(region.origin[cut.axis], cut.at, below);
        nodes_[position].axis = cut.axis;
        nodes_[position].cut = cut.at;
        nodes_[position].upper = nodes_.size();
        Cover upper = half(cut.at, region.end(cut.axis), members);
        join_halves(cover.covered, upper.covered, cut);
        join_halves(cover.holes, upper.holes, cut);
    }
    if (!is_covered && (covers || is_leaf)) {
        (covers ? cover.covered : cover.holes).push_back(region);
    }
    return cover;
}

std::vector<std::size_t> Partition::meeting(const Box& box) const {
    std::vector<std::size_t> found;
    if (!nodes_.empty()) {
        collect(0, box, found);
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

void Partition::collect(std::size_t position, const Box& box, std::vector<std::size_t>& found) const {
    const Node& node = nodes_[position];
    for (const std::size_t member : std::span(listed_).subspan(node.first, node.count)) {
        if (boxes_[member].meets(box)) {
            found.push_back(member);
        }
    }
    if (node.upper != 0 && box.origin[node.axis] < node.cut) {
        collect(position + 1, box, found);
    }
    if (node.upper != 0 && box.end(node.axis) > node.cut) {
        collect(node.upper, box, found);
    }
}

}  // namespace muster::array
