#include <muster/formats/array/hdf5/helper/chunks.hpp>

#include <muster/array/grid.hpp>
#include <muster/formats/array/hdf5/helper/chunk_tree.hpp>
#include <muster/formats/array/hdf5/helper/driver.hpp>

namespace muster::formats::hdf5::source {
namespace {

using protocol::Filter;
using protocol::Place;

std::optional<Filter> known_filter(hid_t creation, unsigned index, std::size_t element_size) {
    unsigned parameter = 0;
    std::size_t parameters = 1;
    switch (checked(H5Pget_filter2(creation, index, nullptr, &parameters, &parameter, 0, nullptr, nullptr))) {
        case H5Z_FILTER_SHUFFLE:
            return parameter == element_size ? std::optional(Filter::shuffle) : std::nullopt;
        case H5Z_FILTER_DEFLATE:
            return Filter::deflate;
        case H5Z_FILTER_FLETCHER32:
            return Filter::fletcher32;
        default:
            return std::nullopt;
    }
}

// The library's call for a chunk's address walks through all the chunks, and in some releases is wrong after a user
// block or with a second unlimited axis. So it is asked to read the chunk, and the driver notes from where.
Place locate(hid_t dataset, const hsize_t* origin, std::uint64_t file_size) {
    hsize_t size = 0;
    if (H5Dget_chunk_storage_size(dataset, origin, &size) < 0) {
        const bool is_unwritten = take_library_error() == "chunk storage is not allocated";
        return {.state = is_unwritten ? Place::State::unwritten : Place::State::unknown};
    }
    if (size == 0) {
        return {.state = Place::State::unwritten};
    }
    // Wherever it begins, muster will find that it passes the end of the file.
    if (size > file_size) {
        return {.state = Place::State::stored, .size = 1, .address = file_size};
    }
    if (size > UINT32_MAX) {
        return {};
    }
    // Never written to, so it takes no memory.
    static Bytes room;
    room.clear();
    room.resize(size);
    std::uint32_t skipped = 0;
    herr_t status = 0;
    const std::optional<Extent> extent =
        extent_read_into(room, [&] { status = H5Dread_chunk(dataset, H5P_DEFAULT, origin, &skipped, room.data()); });
    helper::note_progress();
    if (status < 0 || !extent) {
        return {};
    }
    return {.state = Place::State::stored,
            .skipped_filters = static_cast<std::uint8_t>(skipped),
            .size = static_cast<std::uint32_t>(extent->size),
            .address = extent->offset};
}

}  // namespace

protocol::Filters filters_of(hid_t creation, std::size_t element_size) {
    protocol::Filters filters;
    const auto count = static_cast<unsigned>(checked(H5Pget_nfilters(creation)));
    for (unsigned i = 0; i < count && filters.are_known; ++i) {
        const std::optional<Filter> filter = known_filter(creation, i, element_size);
        filters.are_known = filter && std::ranges::count(filters.in_order, *filter) == 0;
        if (filters.are_known) {
            filters.in_order.push_back(*filter);
        }
    }
    unsigned options = 0;
    checked(H5Pget_chunk_opts(creation, &options));
    filters.are_known = filters.are_known && options == 0;
    return filters;
}

protocol::Page locate_chunks(File& file, hid_t dataset, const protocol::Dataset& described, std::int64_t page) {
    const array::Coords& chunk = described.chunk;
    const std::int64_t first = page * protocol::page_length;
    const std::int64_t end = std::min(first + protocol::page_length, array::cell_count(described.shape, chunk));
    if (auto places = walk_chunk_tree(file, dataset, described, first, end)) {
        return std::move(*places);
    }
    protocol::Page places;
    std::vector<hsize_t> origin(chunk.size());
    for (std::int64_t position = first; position < end; ++position) {
        std::int64_t rest = position;
        for (std::size_t axis = chunk.size(); axis-- > 0;) {
            const std::int64_t count = array::divide_up(described.shape[axis], chunk[axis]);
            origin[axis] = rest % count * chunk[axis];
            rest /= count;
        }
        places.push_back(locate(dataset, origin.data(), file.input().size()));
    }
    return places;
}

std::vector<Place> locate_all_chunks(File& file, hid_t dataset, const protocol::Dataset& described) {
    const std::int64_t count = array::cell_count(described.shape, described.chunk);
    if (count <= protocol::page_length) {
        return locate_chunks(file, dataset, described, 0);
    }
    return file.take_places(count) ? walk_chunk_tree(file, dataset, described, 0, count).value_or(std::vector<Place>())
                                   : std::vector<Place>();
}

}  // namespace muster::formats::hdf5::source
