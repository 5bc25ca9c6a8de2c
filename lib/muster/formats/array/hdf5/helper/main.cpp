// read-hdf5: answers muster's questions about HDF5 and netCDF-4 files, one at a time, until muster hangs up.

#include <muster/base/fail.hpp>
#include <muster/formats/array/hdf5/helper/chunks.hpp>
#include <muster/formats/array/hdf5/helper/elements.hpp>
#include <muster/formats/array/hdf5/helper/input.hpp>
#include <muster/formats/array/hdf5/helper/limits.hpp>
#include <muster/formats/array/hdf5/sources.hpp>

#include <malloc.h>
#include <sys/resource.h>

#include <list>

namespace muster::formats::hdf5::source {

extern "C" SurveyFunction muster_hdf5_survey;

namespace {

using protocol::Request;

// Each takes a descriptor, and half a megabyte or more.
std::size_t most_open_files() {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    return std::clamp<std::size_t>(limit.rlim_cur / 2, 1, 32);
}

// The last few that were used stay open.
File& find_file(const Request& request, Descriptor input) {
    using Entry = std::pair<std::uint64_t, File>;
    static std::list<Entry> recent;
    if (const auto found = std::ranges::find(recent, request.file_number, &Entry::first); found != recent.end()) {
        recent.splice(recent.begin(), recent, found);
        return found->second;
    }
    if (recent.size() >= most_open_files()) {
        recent.pop_back();
    }
    return recent.emplace_front(request.file_number, open_input(std::move(input))).second;
}

std::string survey(const Request& request, Descriptor input) {
    protocol::Listing found{.inventory = {.file = open_input(std::move(input))}};
    begin_question(found.inventory.file->size());
    muster_hdf5_survey(found.inventory, request.survey.as_hdf5, request.survey.is_lazy);
    for (const StoredArray& stored : found.inventory.arrays) {
        found.storages.push_back(storage_of(*stored.elements));
    }
    found.account_entries = found.inventory.account.entries();
    found.is_account_closed = found.inventory.account.is_closed();
    return helper::encoded(std::move(found));
}

std::string answer_on_dataset(const Request& request, Descriptor input) {
    const auto lock = lock_quietly();
    File& file = find_file(request, std::move(input));
    begin_question(file.input().size());
    const hid_t dataset = file.dataset(request.dataset.path);
    if (request.question == protocol::Question::locate) {
        return helper::encoded(locate_chunks(file, dataset, request.dataset, request.page));
    }
    if (request.question == protocol::Question::locate_all) {
        return helper::encoded(locate_all_chunks(file, dataset, request.dataset));
    }
    const std::size_t element_size = request.dataset.stored.type.size;
    const std::size_t size = array::volume(request.box.shape) * element_size;
    expect_decoding(size);
    std::string cells(size, '\0');
    read_cells(file, dataset, request.dataset, array::View::dense(cells.data(), element_size, request.box));
    return cells;
}

std::string answer(std::string_view question, int file) {
    const auto request = helper::decoded<Request>(question);
    Descriptor input(file, request.file);
    try {
        return request.question == protocol::Question::survey ? survey(request, std::move(input))
                                                              : answer_on_dataset(request, std::move(input));
    } catch (const Error& error) {
        if (std::string_view(error.what()).find(missing_filter) != std::string_view::npos) {
            helper::give_up({.fault = Fault::too_new,
                             .cause = request.dataset.path.empty()
                                          ? error.what()
                                          : fmt::format("cannot read '{}': {}", request.dataset.path, error.what()),
                             .hint = "set HDF5_PLUGIN_PATH to a folder that has the filter's plugin"});
        }
        helper::give_up({.fault = error.fault(), .cause = error.what(), .hint = error.hint()});
    }
}

}  // namespace
}  // namespace muster::formats::hdf5::source

int main() {
#ifdef M_MMAP_THRESHOLD
    // Each file's caches, and each chunk, would otherwise be handed back to the kernel and faulted in anew.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
    muster::helper::serve(muster::formats::hdf5::source::answer);
}
