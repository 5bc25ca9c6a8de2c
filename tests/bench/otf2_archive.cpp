#include "otf2_archive.hpp"

#include <stdexcept>

namespace bench {

void check(OTF2_ErrorCode code) {
    if (code != OTF2_SUCCESS) {
        throw std::runtime_error(OTF2_Error_GetDescription(code));
    }
}

OTF2_Archive* create_archive(const std::string& folder) {
    static const OTF2_FlushCallbacks flushing{.otf2_pre_flush = [](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                                                   bool) -> OTF2_FlushType { return OTF2_FLUSH; },
                                              .otf2_post_flush = nullptr};
    OTF2_Archive* archive =
        OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
                          OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    check(OTF2_Archive_SetFlushCallbacks(archive, &flushing, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_OpenEvtFiles(archive));
    return archive;
}

void finish_locations(OTF2_Archive* archive, std::uint64_t count) {
    check(OTF2_Archive_CloseEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    for (std::uint64_t location = 0; location < count; ++location) {
        check(OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, location)));
    }
    check(OTF2_Archive_CloseDefFiles(archive));
}

}  // namespace bench
