// MPI-IO. The bytes are those that were moved, which at the end of a file are fewer than were asked for.

#include <muster/record/call.hpp>

namespace muster::record {
namespace {

int transfer(Call& call, const auto& run, auto&... all) {
    MPI_Status*& status = from_end(all...);
    const OwnStatus own(status);
    const int code = plain(call, run);
    if (code == MPI_SUCCESS) {
        call.bytes = size_of(*status);
    }
    return code;
}

int start_transfer(Call& call, const auto& run, auto... all) {
    const int code = plain(call, run);
    if (code == MPI_SUCCESS) {
        const auto lock = call.session.lock();
        call.session.requests.add(*from_end(all...), {.type = Request::Type::file,
                                                      .entry = {.name = call.name, .type = Entry::Type::instant}});
    }
    return code;
}

}  // namespace
}  // namespace muster::record

MUSTER_WRAP(File_open, 5, plain)
MUSTER_WRAP(File_close, 1, plain)
MUSTER_WRAP(File_delete, 2, plain)
MUSTER_WRAP(File_set_size, 2, plain)
MUSTER_WRAP(File_preallocate, 2, plain)
MUSTER_WRAP(File_get_size, 2, plain)
MUSTER_WRAP(File_set_info, 2, plain)
MUSTER_WRAP(File_set_view, 6, plain)
MUSTER_WRAP(File_set_atomicity, 2, plain)
MUSTER_WRAP(File_sync, 1, plain)
MUSTER_WRAP(File_seek, 3, plain)
MUSTER_WRAP(File_seek_shared, 3, plain)
MUSTER_WRAP(File_read_all_begin, 4, plain)
MUSTER_WRAP(File_read_at_all_begin, 5, plain)
MUSTER_WRAP(File_read_ordered_begin, 4, plain)
MUSTER_WRAP(File_write_all_begin, 4, plain)
MUSTER_WRAP(File_write_at_all_begin, 5, plain)
MUSTER_WRAP(File_write_ordered_begin, 4, plain)
MUSTER_WRAP(File_read, 5, transfer)
MUSTER_WRAP(File_read_all, 5, transfer)
MUSTER_WRAP(File_read_at, 6, transfer)
MUSTER_WRAP(File_read_at_all, 6, transfer)
MUSTER_WRAP(File_read_shared, 5, transfer)
MUSTER_WRAP(File_read_ordered, 5, transfer)
MUSTER_WRAP(File_read_all_end, 3, transfer)
MUSTER_WRAP(File_read_at_all_end, 3, transfer)
MUSTER_WRAP(File_read_ordered_end, 3, transfer)
MUSTER_WRAP(File_write, 5, transfer)
MUSTER_WRAP(File_write_all, 5, transfer)
MUSTER_WRAP(File_write_at, 6, transfer)
MUSTER_WRAP(File_write_at_all, 6, transfer)
MUSTER_WRAP(File_write_shared, 5, transfer)
MUSTER_WRAP(File_write_ordered, 5, transfer)
MUSTER_WRAP(File_write_all_end, 3, transfer)
MUSTER_WRAP(File_write_at_all_end, 3, transfer)
MUSTER_WRAP(File_write_ordered_end, 3, transfer)
MUSTER_WRAP(File_iread, 5, start_transfer)
MUSTER_WRAP(File_iread_at, 6, start_transfer)
MUSTER_WRAP(File_iread_shared, 5, start_transfer)
MUSTER_WRAP(File_iwrite, 5, start_transfer)
MUSTER_WRAP(File_iwrite_at, 6, start_transfer)
MUSTER_WRAP(File_iwrite_shared, 5, start_transfer)
#if MPI_VERSION > 3 || MPI_SUBVERSION >= 1
MUSTER_WRAP(File_iread_all, 5, start_transfer)
MUSTER_WRAP(File_iread_at_all, 6, start_transfer)
MUSTER_WRAP(File_iwrite_all, 5, start_transfer)
MUSTER_WRAP(File_iwrite_at_all, 6, start_transfer)
#endif
