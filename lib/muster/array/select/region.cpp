#include <muster/array/select/region.hpp>

#include <muster/base/fail.hpp>

namespace muster::array {

Region::Region(const Choice& choice, const JoinedField& joined) : shape_(joined.shape), window_(joined.window) {
    // Whoever gives a value for missing cells wants those outside an extract too.
    const Box open_ends = choice.filler ? Box::whole(joined.shape) : joined.window;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
        const Subscript subscript = choice.subscripts.empty() ? Subscript() : choice.subscripts[axis];
        const std::optional<IndexRange> range = resolve(subscript, joined.shape, open_ends, axis);
        if (!range) {
            fail(Fault::usage, "{}: {} passes the end of axis {}; the shape is {}",
                 describe(choice.variable, joined.step), to_text(subscript), axis, to_text(joined.shape));
        }
        if (subscript.wraps && wrapped_axis_) {
            fail(Fault::usage, "{}: only one axis can be cut across its seam", describe(choice.variable, joined.step));
        }
        if (subscript.wraps) {
            wrapped_axis_ = axis;
            period_ = joined.shape[axis];
        }
        const bool from_zero = choice.variable.local || subscript.stride.value_or(1) != 1 || subscript.wraps;
        ranges_.push_back(*range);
        shape_[axis] = from_zero ? range->count : shape_[axis];
        window_.origin[axis] = from_zero ? 0 : range->start;
        window_.shape[axis] = range->count;
    }
}

bool Region::is_strided() const {
    return std::ranges::any_of(ranges_, [](const IndexRange& range) { return range.stride != 1; });
}

Box Region::to_source(const Box& box) const {
    Box source = box;
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        const std::int64_t first = source_index(axis, box.origin[axis]);
        const std::int64_t last = source_index(axis, box.end(axis) - 1);
        const bool crosses_seam = axis == wrapped_axis_ && last < first;
        source.origin[axis] = crosses_seam ? 0 : std::min(first, last);
        source.shape[axis] = crosses_seam ? period_ : std::abs(last - first) + 1;
    }
    return source;
}

bool Region::meets(const Box& box) const {
    return !to_output(box).empty() || (wrapped_axis_ && !to_output(box, true).empty());
}

Box Region::to_output(const Box& box, bool is_past_seam) const {
    Box output;
    to_output(box, is_past_seam, output);
    return output;
}

void Region::to_output(const Box& box, bool is_past_seam, Box& output) const {
    output.origin.resize(box.axes());
    output.shape.resize(box.axes());
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        const std::int64_t shift = is_past_seam && axis == wrapped_axis_ ? period_ : 0;
        const auto [first, end] = ranges_[axis].positions_in(box.origin[axis] + shift, box.end(axis) + shift);
        output.origin[axis] = window_.origin[axis] + first;
        output.shape[axis] = end - first;
    }
}

}  // namespace muster::array
