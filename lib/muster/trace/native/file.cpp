#include <muster/trace/native/file.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/scanner.hpp>
#include <muster/container/section.hpp>
#include <muster/trace/native/indexer.hpp>

namespace muster::trace::native {
namespace {

void index_frame(File& file, const container::Frame& frame, Indexer& indexer) {
    if (frame.header.type == definitions_frame) {
        decode_definitions(container::unpack(frame.payload()), indexer.catalogue.definitions);
        file.set_limits(indexer.catalogue.definitions);
    } else if (frame.header.type == clock_frame) {
        decode_clock(frame.payload(), frame.header.base, indexer.catalogue);
    } else if (frame.header.type != catalogue_frame) {
        const SlicePointer slice = file.decode(frame);
        const Location series = file.is_ordered() ? whole_file : slice->runs[0].location;
        if (frame.header.type == block_frame) {
            indexer.add_block(series, frame.ref, facts_of(*slice));
        } else {
            indexer.add_checkpoint(series, frame.ref, slice->last_time());
        }
    }
}

}  // namespace

File::File(InputPointer input) : reader_(std::move(input), container::FileKind::trace, catalogue_frame) {
    if ((reader_.header().flags & ~ordered_flag) != 0) {
        fail(Fault::too_new, "{}: uses features that this muster does not know", reader_.name());
    }
    set_limits({});
}

bool File::is_ordered() const { return (reader_.header().flags & ordered_flag) != 0; }

void File::set_limits(const Definitions& definitions) {
    limits_ = {.names = definitions.names.size(), .communicators = definitions.communicators.size()};
}

Catalogue File::read_catalogue() {
    std::optional<container::FrameRef> ref;
    index()->scan(catalogue_key, catalogue_key, [&](const container::IndexKey&, ByteReader& value) {
        ref = container::get_frame_ref(value);
        return false;
    });
    if (!ref) {
        throw_damaged(reader_.name(), reader_.read_footer().offset, "the index lists no catalogue");
    }
    container::Frame frame;
    reader_.read(*ref, catalogue_frame, frame);
    Catalogue catalogue = reader_.decode(frame, [&] { return decode_catalogue(container::unpack(frame.payload())); });
    set_limits(catalogue.definitions);
    return catalogue;
}

Catalogue File::rebuild_catalogue(const Context& context) {
    Indexer indexer;
    try {
        container::Scanner scanner(reader_);
        for (container::Frame frame; scanner.next(frame);) {
            reader_.decode(frame, [&] { index_frame(*this, frame, indexer); });
        }
    } catch (const Error& error) {
        const Extent kept = indexer.catalogue.summary.total();
        context.salvage_or_throw(error, kept.events == 0 ? "no events were kept"
                                                         : fmt::format("kept the {} events before that, up to time {}",
                                                                       kept.events, seconds_text(kept.last)));
    }
    rebuilt_ = std::make_shared<container::Index>(reader_, std::move(indexer.entries));
    return std::move(indexer.catalogue);
}

std::shared_ptr<const container::Index> File::index() const {
    return rebuilt_ ? rebuilt_ : std::make_shared<container::Index>(reader_);
}

SlicePointer File::decode(const container::Frame& frame) const {
    return reader_.decode(frame, [&] {
        SlicePointer slice = decode_block(frame.payload(), frame.header.base, limits_);
        if (!is_ordered() && slice->runs.size() != 1) {
            malformed("a block of a raw trace holds {} locations", slice->runs.size());
        }
        return slice;
    });
}

}  // namespace muster::trace::native
