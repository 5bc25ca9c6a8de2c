#pragma once

#include <muster/array/select/joined_field.hpp>

namespace muster::array {

/// The cells that a choice takes from a joined field, and the coordinates that they have in the output. Those are the
/// array's own, except along an axis with a stride and in a local block, where they count the chosen cells from 0.
class MUSTER_INTERNAL Region {
public:
    /// Throws if a subscript passes the array's end.
    Region(const Choice& choice, const JoinedField& joined);

    /// Of the output's array, and the chosen box in it.
    [[nodiscard]] const Coords& shape() const { return shape_; }
    [[nodiscard]] const Box& window() const { return window_; }
    [[nodiscard]] std::int64_t stride(std::size_t axis) const { return ranges_[axis].stride; }
    [[nodiscard]] bool is_strided() const;
    /// Whether the window begins at the same indices in the output as in the source.
    [[nodiscard]] bool keeps_indices() const {
        return std::ranges::equal(ranges_, window_.origin, {}, &IndexRange::start);
    }

    [[nodiscard]] std::int64_t source_index(std::size_t axis, std::int64_t index) const {
        const std::int64_t own = ranges_[axis].start + (index - window_.origin[axis]) * ranges_[axis].stride;
        return axis == wrapped_axis_ && own >= period_ ? own - period_ : own;
    }
    /// The axis along which the chosen cells run over the end, and on from the beginning.
    [[nodiscard]] std::optional<std::size_t> wrapped_axis() const { return wrapped_axis_; }
    /// The smallest box of the source's array that holds `box`, which is not empty.
    [[nodiscard]] Box to_source(const Box& box) const;
    /// The chosen cells among those of a box of the source's array. Along a wrapped axis, they are those before the
    /// seam or else those after it.
    [[nodiscard]] Box to_output(const Box& box, bool is_past_seam = false) const;
    /// The same into a box that can serve many calls, and then needs no allocation.
    void to_output(const Box& box, bool is_past_seam, Box& output) const;
    /// Whether a box of the source's array has any chosen cell.
    [[nodiscard]] bool meets(const Box& box) const;

private:
    std::vector<IndexRange> ranges_;
    Coords shape_;
    Box window_;
    std::optional<std::size_t> wrapped_axis_;
    /// The length of that axis.
    std::int64_t period_ = 0;
};

}  // namespace muster::array
