#include <muster/formats/trace/otf2/module/write/collective_role.hpp>

#include <algorithm>

namespace muster::formats::otf2 {
namespace {

// The library promises to send only numbers.
std::size_t size_of_number(OTF2_Type type) {
    switch (type) {
        case OTF2_TYPE_UINT8:
        case OTF2_TYPE_INT8:
            return 1;
        case OTF2_TYPE_UINT16:
        case OTF2_TYPE_INT16:
            return 2;
        case OTF2_TYPE_UINT32:
        case OTF2_TYPE_INT32:
        case OTF2_TYPE_FLOAT:
            return 4;
        default:
            return 8;
    }
}

}  // namespace

void CollectiveRole::broadcast(ByteSpan data) {
    if (primary_ == nullptr) {
        sent_.emplace_back(ByteView(data));
    } else if (heard_ < primary_->sent_.size() && primary_->sent_[heard_].size() == data.size()) {
        std::ranges::copy(primary_->sent_[heard_++], data.begin());
    } else {
        fail(Fault::io, "this libotf2 waits for a broadcast that it has not made");
    }
}

OTF2_ErrorCode CollectiveRole::give_to(OTF2_Archive* archive) {
    static constexpr OTF2_CollectiveCallbacks callbacks{
        .otf2_get_size = [](void*, OTF2_CollectiveContext*,
                            std::uint32_t* size) { return guarded([&] { *size = 2; }); },
        .otf2_get_rank =
            [](void* role, OTF2_CollectiveContext*, std::uint32_t* rank) {
                return guarded([&] { *rank = static_cast<CollectiveRole*>(role)->primary_ == nullptr ? 0 : 1; });
            },
        .otf2_barrier = [](auto...) { return OTF2_CALLBACK_SUCCESS; },
        .otf2_bcast =
            [](void* role, OTF2_CollectiveContext*, void* data, std::uint32_t count, OTF2_Type type, std::uint32_t) {
                return guarded([&] {
                    static_cast<CollectiveRole*>(role)->broadcast(
                        {static_cast<std::uint8_t*>(data), count * size_of_number(type)});
                });
            },
        // Plain files need none of these.
        .otf2_gather = [](auto...) { return OTF2_CALLBACK_ERROR; },
        .otf2_gatherv = [](auto...) { return OTF2_CALLBACK_ERROR; },
        .otf2_scatter = [](auto...) { return OTF2_CALLBACK_ERROR; },
        .otf2_scatterv = [](auto...) { return OTF2_CALLBACK_ERROR; }};
    return OTF2_Archive_SetCollectiveCallbacks(archive, &callbacks, this, nullptr, nullptr);
}

}  // namespace muster::formats::otf2
