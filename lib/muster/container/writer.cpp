#include <muster/container/writer.hpp>

#include <muster/base/random_id.hpp>
#include <muster/container/entry_sorter.hpp>
#include <muster/container/section.hpp>

namespace muster::container {

FrameRef Place::take(FrameHeader& header) {
    header.file_id = file_id;
    header.sequence = sequence++;
    const FrameRef ref{.offset = offset, .sequence = header.sequence, .payload_size = header.payload_size};
    offset = ref.end();
    return ref;
}

Writer::Writer(OutputFile& output, FileKind kind, std::uint32_t flags)
    : output_(&output), place_{.file_id = random_id(), .offset = FileHeader::size} {
    output.write(encode(FileHeader{.kind = kind, .flags = flags, .file_id = place_.file_id}));
}

void Writer::skip_to(const Place& place) {
    output_->skip_to(place.offset);
    place_ = place;
}

FrameRef Writer::append(FrameHeader header, ByteView payload) {
    const FrameRef ref = place_.take(header);
    output_->write(encode(header));
    output_->write(payload);
    return ref;
}

FrameRef Writer::append_page(ByteView page, const IndexKey& first, int level, IndexEntries& parents) {
    const FrameRef ref = append(seal(index_page_frame, pack(page, level)));
    Bytes value;
    put_frame_ref(value, ref);
    parents.add(first, value);
    return ref;
}

void Writer::finish(IndexEntries entries, int level) {
    entries.sort();
    finish_from(0, std::move(entries), {}, level);
}

void Writer::finish(EntrySorter& entries, int level) {
    IndexEntries parents;
    FrameRef last;
    Bytes value;
    const IndexKey* key = entries.next(value);
    do {
        const IndexKey first = key == nullptr ? IndexKey{} : *key;
        Bytes page;
        put_varint(page, 0);
        for (IndexKey previous{}; key != nullptr && page.size() < index_page_size; key = entries.next(value)) {
            put_entry(page, previous, *key, value);
        }
        last = append_page(page, first, level, parents);
    } while (key != nullptr);
    finish_from(1, std::move(parents), last, level);
}

void Writer::finish_from(unsigned height, IndexEntries entries, FrameRef root, int level) {
    for (; height == 0 || entries.size() > 1; ++height) {
        IndexEntries parents;
        std::size_t position = 0;
        do {
            const IndexKey first = entries.size() == 0 ? IndexKey{} : entries.key(position);
            root = append_page(encode_page(entries, height, position), first, level, parents);
        } while (position < entries.size());
        entries = std::move(parents);
    }
    Bytes footer;
    put(footer, root.offset);
    put(footer, root.sequence);
    put<std::uint64_t>(footer, root.payload_size);
    put(footer, output_->position() + footer_size);
    append(seal(footer_frame, std::move(footer)));
}

}  // namespace muster::container
