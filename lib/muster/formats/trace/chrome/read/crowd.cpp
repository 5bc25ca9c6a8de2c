#include <muster/formats/trace/chrome/read/crowd.hpp>

namespace muster::formats::chrome {

void Crowd::add(const trace::Slice& slice) {
    const std::uint64_t offset = attributes_.append(slice.attribute_bytes).offset;
    for (const trace::Run& run : slice.runs) {
        for (const trace::Event& event : slice.events_of(run)) {
            const trace::Detail& detail = slice.detail(event);
            events_.add({event.time, run.location, events_.size(), offset + detail.attributes_offset, detail,
                         event.name, event.kind()});
        }
    }
}

trace::SlicePointer Crowd::next(std::size_t bytes) {
    trace::Slice slice;
    Bytes attributes;
    for (const Event* event = nullptr; slice.size_in_bytes() < bytes && (event = events_.next()) != nullptr;) {
        attributes.resize(event->detail.attributes_size);
        attributes_.read(event->attributes_offset, attributes);
        slice.add(event->location, event->time, event->kind, event->name, event->detail, attributes);
    }
    std::vector<trace::Segment> segments;
    append_segments(segments, slice);
    return slice.empty() ? nullptr : std::make_shared<trace::Slice>(gather(std::move(segments)));
}

}  // namespace muster::formats::chrome
