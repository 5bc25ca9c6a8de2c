#pragma once

#include <muster/array/box.hpp>

namespace muster::array {

/// A list of boxes of an array, each with the rank and the file that its cells were merged from. A cell belongs to
/// the first box that holds it. A box without axes holds all cells.
class MUSTER_INTERNAL Origins {
public:
    /// They keep a list within some tens of megabytes.
    static constexpr std::size_t most_boxes = std::size_t{1} << 18U;
    static constexpr std::size_t most_name_bytes = std::size_t{1} << 25U;

    /// All boxes have one number of axes. Returns false, and adds nothing, past a limit.
    [[nodiscard]] bool add(const Box& box, std::int64_t rank, std::string_view file);

    [[nodiscard]] std::size_t size() const { return ranks_.size(); }
    [[nodiscard]] std::size_t axes() const { return axes_; }
    /// Into a box that can serve many calls.
    void get_box(std::size_t position, Box& box) const;
    [[nodiscard]] std::int64_t rank(std::size_t position) const { return ranks_[position]; }
    /// Empty if the cells came from no file.
    [[nodiscard]] std::string_view file(std::size_t position) const;
    /// The positions of the boxes that meet `box`, ascending.
    [[nodiscard]] std::vector<std::size_t> meeting(const Box& box) const;

private:
    std::size_t axes_ = 0;
    /// For each box and axis: the first index, and the one after the last.
    Coords bounds_;
    /// Likewise for the hull of each run of boxes. Neighbouring ranks lie close together, so a search skips most runs.
    Coords hulls_;
    std::vector<std::int64_t> ranks_;
    std::string names_;
    std::vector<std::uint32_t> name_ends_;
};

}  // namespace muster::array
