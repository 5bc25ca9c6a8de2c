#include <muster/trace/native/file.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/section.hpp>
#include <muster/trace/native/layout.hpp>

namespace muster::trace::native {

File::File(const Context& context, InputPointer input, bool may_mend)
    : context_(&context),
      reader_(std::move(input), container::FileKind::trace, catalogue_frame, may_mend),
      is_ordered_((reader_.header().flags & ordered_flag) != 0) {
    if ((reader_.header().flags & ~(ordered_flag | contents_flag)) != 0) {
        fail(Fault::too_new, "{}: uses features that this muster does not know", reader_.name());
    }
    set_limits({});
}

void File::set_limits(const Definitions& definitions, std::size_t undefined) {
    limits_ = {.names = definitions.names.size() + undefined,
               .communicators = definitions.communicators.size() + undefined};
}

std::optional<Catalogue> File::read_catalogue_up_to(std::uint64_t most_bytes) {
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
    const std::uint64_t bytes = reader_.decode(frame, [&] {
        ByteReader payload(frame.payload());
        return container::Section(payload, container::max_payload_size).size();
    });
    if (bytes > most_bytes) {
        return std::nullopt;
    }
    NameQuota quota(*context_);
    Catalogue catalogue =
        reader_.decode(frame, [&] { return decode_catalogue(container::unpack(frame.payload()), &quota); });
    set_limits(catalogue.definitions);
    return catalogue;
}

void File::use_index(container::IndexEntries entries) {
    rebuilt_ = std::make_shared<container::Index>(reader_, std::move(entries));
}

std::shared_ptr<const container::Index> File::index() const {
    return rebuilt_ ? rebuilt_ : std::make_shared<container::Index>(reader_);
}

bool File::is_own(const container::FrameHeader& header) const {
    if (!reader_.knows(header.type) && !has_named_unknown_frames_.test_and_set()) {
        context_->omit(fmt::format("{}: frames of type {}, which this muster does not know, are left out",
                                   reader_.name(), header.type));
    }
    return header.type >= container::first_kind_frame && reader_.knows(header.type);
}

bool File::scan(container::Scanner& scanner, container::Frame& frame) const {
    while (scanner.next_header(frame)) {
        scanner.read_payload(frame);
        if (is_own(frame.header)) {
            return true;
        }
    }
    return false;
}

void File::scan_all_but_blocks() const {
    const auto held = reader_.file().hold();
    container::Scanner scanner(reader_);
    for (container::Frame frame; scanner.next_header(frame);) {
        if (!is_own(frame.header) || frame.header.type != block_frame) {
            scanner.read_payload(frame);
        }
    }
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
