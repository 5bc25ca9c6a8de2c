#include <muster/array/native/frame_writer.hpp>

#include <muster/container/section.hpp>

namespace muster::array {

FrameWriter::FrameWriter(FrameOutlet& outlet, const Identity& identity, const std::vector<Attribute>& attributes,
                         int level)
    : outlet_(&outlet), level_(level) {
    append_record(file_frame, encode_file(identity, attributes));
}

void FrameWriter::define(const Variable& variable) {
    // The number lets it be used when an earlier one is lost.
    append_record(variable_frame, encode_variable(variable), variables_++);
}

std::uint32_t FrameWriter::add_origins(ByteView record) {
    if (origins_ == UINT32_MAX) {
        return 0;
    }
    append_record(origins_frame, record, ++origins_);
    return origins_;
}

void FrameWriter::announce(const Directory& directory) {
    // Short records keep frames and index pages small, however many boxes there are.
    constexpr std::size_t boxes_per_record = 4096;
    const Field& field = directory.field;
    const auto share = [](const auto& boxes, std::size_t first) {
        const auto at = [&](std::size_t index) {
            return boxes.begin() + static_cast<std::ptrdiff_t>(std::min(index, boxes.size()));
        };
        return std::vector(at(first), at(first + boxes_per_record));
    };
    std::size_t first = 0;
    do {
        append_record(directory_frame, encode_directory({.variable = directory.variable,
                                                         .step = directory.step,
                                                         .field = {.shape = field.shape,
                                                                   .window = field.window,
                                                                   .holes = share(field.holes, first),
                                                                   .chunks = share(field.chunks, first)}}));
        first += boxes_per_record;
    } while (first < std::max(field.holes.size(), field.chunks.size()));
}

void FrameWriter::commit(Step step) {
    Bytes record;
    put_step(record, step);
    append_record(commit_frame, record);
}

container::SealedFrame FrameWriter::seal_tile(Bytes payload) {
    const container::FrameType type = payload.size() <= max_small_tile_size ? small_tile_frame : tile_frame;
    return container::seal(type, std::move(payload));
}

void FrameWriter::append_record(container::FrameType type, ByteView record, std::int64_t base) {
    outlet_->append(container::seal(type, container::pack(record, level_), base));
}

}  // namespace muster::array
