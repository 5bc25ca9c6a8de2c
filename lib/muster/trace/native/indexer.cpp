#include <muster/trace/native/indexer.hpp>

#include <muster/container/section.hpp>

namespace muster::trace::native {
namespace {

Bytes value_of(const container::FrameRef& ref) {
    Bytes value;
    put_frame_ref(value, ref);
    return value;
}

}  // namespace

BlockFacts facts_of(const Slice& slice, bool with_contents) {
    BlockFacts facts{.summary = summarise(slice), .slice_bytes = slice.size_in_bytes()};
    if (with_contents) {
        facts.contents = BlockContents::of(slice, facts.summary);
    }
    return facts;
}

void Indexer::add_block(Location series, const container::FrameRef& ref, const BlockFacts& facts) {
    list_block(series, ref, facts.summary.total(), facts.slice_bytes, facts.contents);
    catalogue.summary.include(facts.summary);
}

void Indexer::list_block(Location series, const container::FrameRef& ref, const Extent& extent, std::size_t slice_bytes,
                         const std::optional<BlockContents>& contents) {
    Bytes value = value_of(ref);
    put_varint(value, distance(extent.first, extent.last));
    if (contents) {
        contents->put(value);
    }
    entries.add(index_key(Table::blocks, series, extent.last, ref.sequence), value);
    catalogue.largest_block = std::max(catalogue.largest_block, slice_bytes);
}

void Indexer::add_checkpoint(Location series, const container::FrameRef& ref, Time time) {
    entries.add(index_key(Table::checkpoints, series, time, ref.sequence), value_of(ref));
}

void Indexer::finish(container::Writer& writer, int level) {
    const Bytes bytes = encode_catalogue(catalogue, std::move(encoded_definitions));
    entries.add(catalogue_key,
                value_of(writer.append(container::seal(catalogue_frame, container::pack(bytes, level)))));
    writer.finish(std::move(entries), level);
}

BlockEntry get_block_entry(ByteReader& value) {
    return {.ref = container::get_frame_ref(value), .span = value.varint()};
}

}  // namespace muster::trace::native
