#include <muster/formats/hdf5/module/source_elements.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/tile_cache.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/hdf5/module/source_filters.hpp>
#include <muster/formats/pieces/stored_source.hpp>

namespace muster::formats::hdf5::source {
namespace {

using array::Box;
using array::Coords;
using array::ReadAhead;
using array::View;

std::vector<hsize_t> as_sizes(const Coords& coords) { return {coords.begin(), coords.end()}; }

// The library's own reading, with no conversion.
class BoxSelection {
public:
    BoxSelection(hid_t dataset, const Box& box)
        : dataset_(dataset),
          type_(H5Dget_type(dataset)),
          in_file_(H5Dget_space(dataset)),
          in_memory_(box.axes() == 0
                         ? H5Screate(H5S_SCALAR)
                         : H5Screate_simple(static_cast<int>(box.axes()), as_sizes(box.shape).data(), nullptr)) {
        if (box.axes() > 0) {
            checked(H5Sselect_hyperslab(in_file_, H5S_SELECT_SET, as_sizes(box.origin).data(), nullptr,
                                        as_sizes(box.shape).data(), nullptr));
        }
    }

    [[nodiscard]] herr_t read(void* to) const {
        return H5Dread(dataset_, type_, in_memory_, in_file_, H5P_DEFAULT, to);
    }
    [[nodiscard]] std::vector<std::string> strings() const {
        return read_strings(type_, in_memory_, [this](void* to) { return read(to); });
    }

private:
    hid_t dataset_;
    Handle type_;
    Handle in_file_;
    Handle in_memory_;
};

void read_by_library(const DatasetInfo& info, hid_t dataset, const View& into) {
    const BoxSelection selection(dataset, into.box);
    Bytes cells;
    std::size_t size = info.stored.type.size;
    if (info.stored.type.kind == array::Kind::string) {
        size = array::pad_strings(selection.strings(), cells).size;
    } else {
        // Cells that were never written are left as they are, if the dataset has no fill value.
        fill(View::in(cells, size, into.box), info.blank);
        checked(selection.read(cells.data()));
        array::normalise(cells, info.stored);
    }
    if (size > into.element_size) {
        malformed("a string has grown since the file was opened");
    }
    copy(View::dense(cells.data(), size, into.box), into);
}

class DatasetElements : public Elements {
public:
    explicit DatasetElements(DatasetInfo info) : info_(std::move(info)) {}

    void read(const View& into, const ReadAhead& ahead) const final {
        try {
            if (into.box.lies_in(info_.shape)) {
                read_inside(into, ahead);
                return;
            }
            fill(into, info_.blank);
            if (const Box whole = Box::whole(info_.shape); whole.meets(into.box) && !whole.empty()) {
                read_inside(into.part(intersection(whole, into.box)), ahead);
            }
        } catch (const Malformed& cause) {
            fail(Fault::damaged, "{}: cannot read {} of '{}': {}", info_.file->input().name(), to_text(into.box),
                 info_.path, cause.what());
        }
    }

protected:
    virtual void read_inside(const View& into, const ReadAhead& /*ahead*/) const {
        const auto lock = lock_quietly();
        read_by_library(info_, info_.file->dataset(info_.path), into);
    }

    // `box` is stored in C order at `address`.
    void read_plain(std::uint64_t address, const Box& box, const View& into) const {
        read_stored(info_.file->input(), address, info_.stored, View::dense(nullptr, info_.stored.type.size, box),
                    into);
    }

    DatasetInfo info_;
};

class ContiguousElements final : public DatasetElements {
public:
    ContiguousElements(DatasetInfo info, std::uint64_t address) : DatasetElements(std::move(info)), address_(address) {}

private:
    void read_inside(const View& into, const ReadAhead& /*ahead*/) const override {
        read_plain(address_, Box::whole(info_.shape), into);
    }

    std::uint64_t address_;
};

// So few that keeping them is cheaper than opening the file again.
class KeptElements final : public DatasetElements {
public:
    KeptElements(DatasetInfo info, hid_t dataset) : DatasetElements(std::move(info)) {
        const View cells = View::in(cells_, info_.stored.type.size, Box::whole(info_.shape));
        if (!cells.box.empty()) {
            read_by_library(info_, dataset, cells);
        }
    }

private:
    void read_inside(const View& into, const ReadAhead& /*ahead*/) const override {
        copy(View::dense(cells_.data(), info_.stored.type.size, Box::whole(info_.shape)).part(into.box), into);
    }

    mutable Bytes cells_;
};

class ChunkedElements final : public DatasetElements {
public:
    ChunkedElements(DatasetInfo info, hid_t dataset, hid_t creation, bool has_plain_addresses)
        : DatasetElements(std::move(info)), filters_(creation, info_.stored.type.size) {
        std::vector<hsize_t> lengths(info_.shape.size());
        checked(H5Pget_chunk(creation, static_cast<int>(lengths.size()), lengths.data()));
        chunk_.assign(lengths.begin(), lengths.end());
        if (!array::fits(chunk_, info_.stored.type.size) || array::volume(chunk_) == 0 || chunk_size() > UINT32_MAX) {
            malformed("a chunk cannot have the shape {}", array::to_text(chunk_));
        }
        // The library finds each address by a walk through all the chunks, so it is asked only if they are few.
        constexpr std::int64_t most_indexed = 64;
        if (has_plain_addresses && filters_.are_known() && array::cell_count(info_.shape, chunk_) <= most_indexed) {
            make_index(dataset);
        }
    }

    [[nodiscard]] Coords grain() const override { return filters_.are_none() && !index_.empty() ? Coords() : chunk_; }

private:
    struct Place {
        haddr_t address = HADDR_UNDEF;
        hsize_t size = 0;
        std::uint32_t skipped_filters = 0;
    };

    [[nodiscard]] std::size_t chunk_size() const { return array::volume(chunk_) * info_.stored.type.size; }

    void make_index(hid_t dataset) {
        const Box whole = Box::whole(info_.shape);
        index_.resize(array::cell_count(whole.shape, chunk_));
        array::for_each_cell(whole, chunk_, whole, [&](const Box& cell, std::int64_t position) {
            Place& place = index_[position];
            checked(H5Dget_chunk_info_by_coord(dataset, as_sizes(cell.origin).data(), &place.skipped_filters,
                                               &place.address, &place.size));
        });
    }

    void read_inside(const View& into, const ReadAhead& ahead) const override {
        // No such chunk can have been written, so none is given room.
        const bool is_vast = chunk_size() >> 16U > info_.file->input().size();
        if (is_vast ||
            (filters_.are_none() && index_.empty() && array::volume(into.box.shape) < array::volume(chunk_) / 2)) {
            DatasetElements::read_inside(into, ahead);
            return;
        }
        array::for_each_cell(Box::whole(info_.shape), chunk_, into.box, [&](const Box& cell, std::int64_t position) {
            read_chunk(cell, position, into.part(intersection(cell, into.box)), ahead);
        });
    }

    // `cell` is the chunk without what passes the dataset's end.
    void read_chunk(const Box& cell, std::int64_t position, const View& into, const ReadAhead& ahead) const {
        const Box box{.origin = cell.origin, .shape = chunk_};
        if (!index_.empty() && index_[position].address == HADDR_UNDEF) {
            fill(into, info_.blank);
            return;
        }
        if (!index_.empty() && filters_.are_none()) {
            read_plain(index_[position].address, box, into);
            return;
        }
        array::read_tile({.key = {this, position},
                          .box = box,
                          .element_size = info_.stored.type.size,
                          .wanted = array::volume(intersection(cell, *ahead.wanted).shape),
                          .decode = [&](ByteSpan to) { decode(cell, position, to); }},
                         into, ahead.cache);
    }

    void decode(const Box& cell, std::int64_t position, ByteSpan to) const {
        Bytes raw;
        if (const std::optional<std::uint32_t> skipped = fetch(cell, position, raw)) {
            filters_.undo(std::move(raw), *skipped, to);
            array::normalise(to, info_.stored);
        } else {
            DatasetElements::read_inside(
                View::dense(to.data(), info_.stored.type.size, {.origin = cell.origin, .shape = chunk_}).part(cell),
                {});
        }
    }

    // Returns the filters that the writer skipped; nothing if the library has to do the reading.
    std::optional<std::uint32_t> fetch(const Box& cell, std::int64_t position, Bytes& raw) const {
        InputFile& input = info_.file->input();
        const auto make_room = [&](hsize_t size) {
            if (size > input.size()) {
                malformed("a chunk of {} bytes is larger than the file", size);
            }
            raw.resize(size);
        };
        if (!filters_.are_known()) {
            return std::nullopt;
        }
        if (!index_.empty()) {
            const Place& place = index_[position];
            make_room(place.size);
            if (input.read_some(place.address, raw) < raw.size()) {
                malformed("a chunk at byte {} passes the end of the file", place.address);
            }
            return place.skipped_filters;
        }
        const auto lock = lock_quietly();
        const hid_t dataset = info_.file->dataset(info_.path);
        const std::vector<hsize_t> origin = as_sizes(cell.origin);
        hsize_t size = 0;
        // It fails for a chunk that was never written. The library's read tells that from damage.
        if (H5Dget_chunk_storage_size(dataset, origin.data(), &size) < 0 || size == 0) {
            return std::nullopt;
        }
        make_room(size);
        std::uint32_t skipped = 0;
        checked(H5Dread_chunk(dataset, H5P_DEFAULT, origin.data(), &skipped, raw.data()));
        return skipped;
    }

    Filters filters_;
    Coords chunk_;
    // Empty, or a place for each chunk.
    std::vector<Place> index_;
};

std::size_t longest_string(hid_t dataset, const Coords& shape) {
    constexpr std::int64_t batch = 4096;
    std::size_t longest = 1;
    const Box whole = Box::whole(shape);
    if (!whole.empty()) {
        array::for_each_cell(whole, array::slab_shape(shape, batch), whole,
                             [&](const Box& slab, std::int64_t /*position*/) {
                                 for (const std::string& text : BoxSelection(dataset, slab).strings()) {
                                     longest = std::max(longest, text.size());
                                 }
                             });
    }
    return longest;
}

// Chunks' addresses count from the end of a user block in some releases of the library, and in some they are mixed up
// if an axis other than the first is unlimited.
bool has_plain_addresses(File& file, hid_t dataset) {
    hsize_t user_block = 0;
    checked(H5Pget_userblock(Handle(H5Fget_create_plist(file.handle())), &user_block));
    std::vector<hsize_t> limits(H5S_MAX_RANK);
    checked(H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), nullptr, limits.data()));
    return user_block == 0 && std::count(limits.begin() + 1, limits.end(), H5S_UNLIMITED) == 0;
}

}  // namespace

std::shared_ptr<const Elements> open_elements(hid_t dataset, hid_t creation, DatasetInfo& info) {
    constexpr std::int64_t most_kept = 256;
    const bool is_string = info.stored.type.kind == array::Kind::string;
    H5D_fill_value_t has_fill = H5D_FILL_VALUE_UNDEFINED;
    checked(H5Pfill_value_defined(creation, &has_fill));
    if (is_string) {
        // Finding the longest takes a pass over all, which for a vast dataset that was never written has no end.
        constexpr std::uint64_t most_per_byte = 1024;
        if (!array::fits(info.shape, 1) || array::volume(info.shape) / most_per_byte > info.file->input().size()) {
            malformed("the file is too small for {} strings", array::to_text(info.shape));
        }
        info.stored.type.size = longest_string(dataset, info.shape);
    } else if (has_fill == H5D_FILL_VALUE_USER_DEFINED) {
        info.blank.resize(info.stored.type.size);
        checked(H5Pget_fill_value(creation, Handle(H5Dget_type(dataset)), info.blank.data()));
        array::normalise(info.blank, info.stored);
    }
    if (!array::fits(info.shape, info.stored.type.size)) {
        malformed("it cannot have the shape {}", array::to_text(info.shape));
    }
    const std::int64_t size = array::volume(info.shape) * static_cast<std::int64_t>(info.stored.type.size);
    const H5D_layout_t layout = checked(H5Pget_layout(creation));
    if (layout == H5D_CHUNKED && !is_string && size > 0) {
        return std::make_shared<ChunkedElements>(info, dataset, creation, has_plain_addresses(*info.file, dataset));
    }
    // Without storage, the offset is not to be trusted.
    if (layout == H5D_CONTIGUOUS && !is_string && size > 0 && std::cmp_equal(H5Dget_storage_size(dataset), size)) {
        if (const haddr_t address = H5Dget_offset(dataset); address != HADDR_UNDEF) {
            return std::make_shared<ContiguousElements>(info, address);
        }
    }
    if (size <= most_kept) {
        return std::make_shared<KeptElements>(info, dataset);
    }
    return std::make_shared<DatasetElements>(info);
}

}  // namespace muster::formats::hdf5::source
