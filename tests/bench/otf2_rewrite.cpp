// The baseline for merging: reads an archive made by make-halo in time order, through libotf2's global reader, and
// writes every event to another. It skips the definitions, which only flatters it.

#include "otf2_archive.hpp"

#include <cstdio>
#include <vector>

namespace {

using bench::check;
using Writers = std::vector<OTF2_EvtWriter*>;

template <auto write, class... Fields>
OTF2_CallbackCode copy(OTF2_LocationRef location, OTF2_TimeStamp time, void* writers, OTF2_AttributeList* attributes,
                       Fields... fields) {
    const OTF2_ErrorCode code = write((*static_cast<Writers*>(writers))[location], attributes, time, fields...);
    return code == OTF2_SUCCESS ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

OTF2_GlobalEvtReaderCallbacks* copying_callbacks() {
    OTF2_GlobalEvtReaderCallbacks* callbacks = OTF2_GlobalEvtReaderCallbacks_New();
    OTF2_GlobalEvtReaderCallbacks_SetEnterCallback(callbacks, copy<OTF2_EvtWriter_Enter>);
    OTF2_GlobalEvtReaderCallbacks_SetLeaveCallback(callbacks, copy<OTF2_EvtWriter_Leave>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiSendCallback(callbacks, copy<OTF2_EvtWriter_MpiSend>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiRecvCallback(callbacks, copy<OTF2_EvtWriter_MpiRecv>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiCollectiveBeginCallback(callbacks, copy<OTF2_EvtWriter_MpiCollectiveBegin>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, copy<OTF2_EvtWriter_MpiCollectiveEnd>);
    return callbacks;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) {
        static_cast<void>(std::fputs("usage: otf2-rewrite IN.otf2 FOLDER\n", stderr));
        return 2;
    }
    OTF2_Reader* reader = OTF2_Reader_Open(argv[1]);
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader));
    std::uint64_t locations = 0;
    check(OTF2_Reader_GetNumberOfLocations(reader, &locations));
    for (std::uint64_t location = 0; location < locations; ++location) {
        check(OTF2_Reader_SelectLocation(reader, location));
    }
    check(OTF2_Reader_OpenEvtFiles(reader));

    OTF2_Archive* archive = bench::create_archive(argv[2]);
    Writers writers;
    for (std::uint64_t location = 0; location < locations; ++location) {
        OTF2_Reader_GetEvtReader(reader, location);
        writers.push_back(OTF2_Archive_GetEvtWriter(archive, location));
    }
    OTF2_GlobalEvtReader* events = OTF2_Reader_GetGlobalEvtReader(reader);
    check(OTF2_Reader_RegisterGlobalEvtCallbacks(reader, events, copying_callbacks(), &writers));
    std::uint64_t count = 0;
    check(OTF2_Reader_ReadAllGlobalEvents(reader, events, &count));

    for (OTF2_EvtWriter* writer : writers) {
        check(OTF2_Archive_CloseEvtWriter(archive, writer));
    }
    bench::finish_locations(archive, locations);
    check(OTF2_Archive_Close(archive));
    check(OTF2_Reader_Close(reader));
}
