#include <muster/array/native/origin_writer.hpp>

#include <muster/container/checksum.hpp>

namespace muster::array {
namespace {

constexpr std::size_t most_remembered = std::size_t{1} << 15U;

}  // namespace

void OriginWriter::forget_sources() {
    finder_ = {};
    by_plan_.clear();
}

// Of all that the origins depend on.
std::uint64_t OriginWriter::checksum_of_plan(const Assembly& assembly) {
    const Region& region = assembly.region();
    const Box& window = region.window();
    plan_.clear();
    const auto add = [&](std::initializer_list<std::int64_t> numbers) {
        std::ranges::copy(numbers, plan_.extend(numbers.size()));
    };
    add({std::ssize(window.shape), assembly.choice().filler ? 1 : 0});
    for (std::size_t axis = 0; axis < window.axes(); ++axis) {
        add({window.origin[axis], window.shape[axis], region.shape()[axis], assembly.joined().shape[axis],
             region.source_index(axis, window.origin[axis]), region.stride(axis)});
    }
    for (std::size_t i = 0; const Contribution& contribution : assembly.joined().contributions) {
        const Chunk& chunk = *contribution.chunk;
        add({std::bit_cast<std::int64_t>(&contribution.source()), chunk.writer,
             chunk.is_made_up ? -1 : std::int64_t{chunk.origins}});
        const Box& box = assembly.partition().boxes()[i++];
        for (std::size_t axis = 0; axis < box.axes(); ++axis) {
            add({box.origin[axis], box.shape[axis]});
        }
    }
    return container::checksum(
        {reinterpret_cast<const std::uint8_t*>(plan_.data()), plan_.size() * sizeof(std::int64_t)});
}

std::uint32_t OriginWriter::number_for(const Assembly& assembly, FrameWriter& frames) {
    if (by_plan_.size() >= most_remembered) {
        by_plan_.clear();
    }
    const std::uint64_t plan = checksum_of_plan(assembly);
    if (const auto known = by_plan_.find(plan); known != by_plan_.end()) {
        return known->second;
    }
    const Origins origins = finder_.of_all(assembly);
    const std::uint32_t number = origins.size() == 0 ? 0 : write(origins, frames);
    return by_plan_[plan] = number;
}

std::uint32_t OriginWriter::write(const Origins& origins, FrameWriter& frames) {
    const Bytes boxes = encode_origin_boxes(origins);
    const Bytes files = encode_origin_files(origins);
    const std::uint64_t of_boxes = container::checksum(boxes);
    const std::uint64_t of_both = container::checksum(bytes_of(std::array{of_boxes, container::checksum(files)}));
    if (const auto known = by_boxes_and_files_.find(of_both); known != by_boxes_and_files_.end()) {
        return known->second;
    }
    if (by_boxes_and_files_.size() >= most_remembered) {
        by_boxes_and_files_.clear();
        by_boxes_.clear();
    }
    // Files of their own for each step still share their boxes.
    std::uint32_t& earlier = by_boxes_[of_boxes];
    Bytes record;
    put_varint(record, earlier);
    record.append(earlier == 0 ? ByteView(boxes) : ByteView());
    record.append(files);
    const std::uint32_t number = frames.add_origins(record);
    earlier = earlier == 0 ? number : earlier;
    return by_boxes_and_files_[of_both] = number;
}

}  // namespace muster::array
