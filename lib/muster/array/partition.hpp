#pragma once

#include <muster/array/box.hpp>

namespace muster::array {

/// How a set of boxes covers a region. It cuts the region in two, again and again, along the boxes' own faces; that
/// takes O(n log n) for the decompositions that programs make, pinwheels among them.
class MUSTER_INTERNAL Partition {
public:
    Partition() = default;
    /// The boxes must lie in `region`, and none may be empty.
    Partition(const Box& region, std::vector<Box> boxes);

    [[nodiscard]] const std::vector<Box>& boxes() const { return boxes_; }
    [[nodiscard]] bool has_overlaps() const { return has_overlaps_; }
    /// The cells that lie in some box, as disjoint boxes in ascending order. No two share a whole face, and boxes that
    /// fill their bounding box and touch no other have become that one.
    [[nodiscard]] const std::vector<Box>& covered() const { return covered_; }
    /// The other cells, in the same form.
    [[nodiscard]] const std::vector<Box>& holes() const { return holes_; }
    /// The positions of the boxes that meet `box`, ascending.
    [[nodiscard]] std::vector<std::size_t> meeting(const Box& box) const;

private:
    struct Node {
        /// In `listed_`: the boxes that are looked at here rather than further down.
        std::size_t first = 0;
        std::size_t count = 0;
        std::size_t axis = 0;
        std::int64_t cut = 0;
        /// The node above the cut, or 0 in a leaf. The one below it is the next.
        std::size_t upper = 0;
    };
    struct Cover {
        std::vector<Box> covered;
        std::vector<Box> holes;
    };

    Cover build(Box& region, std::vector<std::size_t> members, bool is_covered);
    void collect(std::size_t position, const Box& box, std::vector<std::size_t>& found) const;

    std::vector<Box> boxes_;
    std::vector<Node> nodes_;
    std::vector<std::size_t> listed_;
    std::vector<Box> covered_;
    std::vector<Box> holes_;
    bool has_overlaps_ = false;
};

}  // namespace muster::array
