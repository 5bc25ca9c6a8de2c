#include <muster/formats/trace/otf2/module/write/archive_writer.hpp>

#include <muster/base/io/interruption.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/formats/trace/otf2/module/write/collective_role.hpp>
#include <muster/formats/trace/otf2/module/write/definition_writer.hpp>
#include <muster/formats/trace/otf2/module/write/location_writer.hpp>

#include <cstdlib>
#include <filesystem>

namespace muster::formats::otf2 {
namespace {

constexpr OTF2_FlushCallbacks always_flush{
    .otf2_pre_flush = [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; },
    .otf2_post_flush = nullptr};

// The library would hold 128 MB for each file. Refused a second chunk, it writes the first.
constexpr OTF2_MemoryCallbacks one_chunk{
    .otf2_allocate = [](void*, OTF2_FileType, OTF2_LocationRef, void** chunk, std::uint64_t size) -> void* {
        return *chunk == nullptr ? *chunk = std::malloc(size) : nullptr;
    },
    .otf2_free_all = [](void*, OTF2_FileType, OTF2_LocationRef, void** chunk,
                        bool) { std::free(std::exchange(*chunk, nullptr)); }};

// A chunk, the library's buffer for the file, and pieces of the spool.
constexpr std::uint64_t memory_per_writer = 6U << 20U;

OTF2_Archive* open_archive(const Draft& draft, const std::filesystem::path& anchor,
                           std::uint64_t definition_chunk_size) {
    const auto require = [&](auto result) { return check(result, draft.file, true); };
    OTF2_Archive* archive = require(OTF2_Archive_Open(anchor.parent_path().c_str(), anchor.stem().c_str(),
                                                      OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, definition_chunk_size,
                                                      OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
    require(OTF2_Archive_SetFlushCallbacks(archive, &always_flush, nullptr));
    require(OTF2_Archive_SetMemoryCallbacks(archive, &one_chunk, nullptr));
    return archive;
}

// A handle searches all the locations that it has ever written for each new one. So each gets a handle of its own.
// Its file of definitions is empty, and so the same for any size of chunk.
void write_files(const Draft& draft, const Roster& roster, const CollectiveRole& primary,
                 const std::filesystem::path& anchor, trace::Location location, Track& track) {
    const auto require = [&](auto result) { return check(result, draft.file, true); };
    OTF2_Archive* archive = open_archive(draft, anchor, OTF2_CHUNK_SIZE_MIN);
    CollectiveRole role = CollectiveRole::after(primary);
    require(role.give_to(archive));
    require(OTF2_Archive_OpenEvtFiles(archive));
    OTF2_EvtWriter* writer = require(OTF2_Archive_GetEvtWriter(archive, location_id(location)));
    write_location(draft, roster, location, track, writer);
    require(OTF2_EvtWriter_GetNumberOfEvents(writer, &track.record_count));
    require(OTF2_Archive_CloseEvtWriter(archive, writer));
    require(OTF2_Archive_CloseEvtFiles(archive));
    require(OTF2_Archive_OpenDefFiles(archive));
    require(OTF2_Archive_CloseDefWriter(archive, require(OTF2_Archive_GetDefWriter(archive, location_id(location)))));
    require(OTF2_Archive_CloseDefFiles(archive));
    require(OTF2_Archive_Close(archive));
}

void describe_archive(const Draft& draft, OTF2_Archive* archive) {
    const auto require = [&](auto result) { return check(result, draft.file, true); };
    const Contents* original = draft.originals.only();
    const Anchor anchor = original == nullptr ? Anchor() : original->anchor;
    const std::string creator =
        fmt::format("muster {}{}{}", version(), anchor.creator.empty() ? "" : ", from ", anchor.creator);
    require(OTF2_Archive_SetCreator(archive, creator.c_str()));
    require(OTF2_Archive_SetMachineName(archive, anchor.machine.c_str()));
    require(OTF2_Archive_SetDescription(archive, anchor.description.c_str()));
    for (const auto& [name, value] : anchor.properties) {
        // Such as OTF2::MPI_COMMUNICATION_COMPLETE, which analysers rely on.
        const bool is_cut =
            name.ends_with("_COMPLETE") && original != nullptr && original->extent.events != draft.extent.events;
        require(OTF2_Archive_SetProperty(archive, name.c_str(), is_cut ? "false" : value.c_str(), true));
    }
}

}  // namespace

// After an error the archive is abandoned, not closed: closing would only write again, from an unknown state.
void write_archive(const Context& context, Draft& draft, const Roster& roster, const std::string& path) {
    const auto require = [&](auto result) { return check(result, draft.file, true); };
    const std::filesystem::path anchor = std::filesystem::absolute(path);
    OTF2_Archive* archive = open_archive(draft, anchor, OTF2_UNDEFINED_UINT64);
    CollectiveRole primary;
    {
        // This makes the archive's folders, and would make the temporary anew behind a signal handler.
        const Uninterrupted until_created;
        require(primary.give_to(archive));
    }
    describe_archive(draft, archive);

    std::vector<std::pair<trace::Location, Track*>> tracks;
    for (auto& [location, track] : draft.tracks) {
        tracks.emplace_back(location, &track);
    }
    Context limited = context;
    Claim claim(context);
    limited.threads =
        static_cast<unsigned>(claim.hold_some(memory_per_writer, 1, std::min(thread_count(context), 64U)));
    parallel_for(limited, tracks.size(), [&](std::size_t index) {
        write_files(draft, roster, primary, anchor, tracks[index].first, *tracks[index].second);
    });

    write_globals(draft, roster, archive);
    require(OTF2_Archive_Close(archive));
}

}  // namespace muster::formats::otf2
