#include <muster/formats/array/hdf5/helper/elements.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/hdf5/helper/chunks.hpp>
#include <muster/formats/array/hdf5/helper/limits.hpp>
#include <muster/formats/array/hdf5/helper/virtual_dataset.hpp>

namespace muster::formats::hdf5::source {
namespace {

using array::Box;
using array::Coords;
using array::View;
using Layout = protocol::Storage::Layout;

std::vector<hsize_t> as_sizes(const Coords& coords) { return {coords.begin(), coords.end()}; }

// The library's own reading, with no conversion.
class BoxSelection {
public:
    BoxSelection(File& file, hid_t dataset, const protocol::Dataset& described, const Box& box)
        : file_(&file),
          dataset_(dataset),
          described_(&described),
          box_(&box),
          type_(H5Dget_type(dataset)),
          in_memory_(box.axes() == 0
                         ? H5Screate(H5S_SCALAR)
                         : H5Screate_simple(static_cast<int>(box.axes()), as_sizes(box.shape).data(), nullptr)) {}

    [[nodiscard]] herr_t read(void* to) const {
        if (described_->is_virtual) {
            file_->view(described_->path).read(type_, *box_, described_->lacks_sources, to);
            return 0;
        }
        const Handle in_file(H5Dget_space(dataset_));
        if (box_->axes() > 0) {
            checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, as_sizes(box_->origin).data(), nullptr,
                                        as_sizes(box_->shape).data(), nullptr));
        }
        // Closing `in_file` would make the library forget a failure.
        return checked(H5Dread(dataset_, type_, in_memory_, in_file, H5P_DEFAULT, to));
    }
    [[nodiscard]] std::vector<std::string> strings() const {
        return read_strings(type_, in_memory_, [this](void* to) { return read(to); });
    }

private:
    File* file_;
    hid_t dataset_;
    const protocol::Dataset* described_;
    const Box* box_;
    Handle type_;
    Handle in_memory_;
};

// Visits the strings of a box in slabs, since the library takes kilobytes for each chunk that one call meets.
void for_strings(File& file, hid_t dataset, const protocol::Dataset& described, const Box& box,
                 const std::function<void(const Box&, const std::vector<std::string>&)>& visit) {
    constexpr std::int64_t batch = 4096;
    constexpr std::int64_t size_in_chunk = 16;
    expect_decoding(array::volume(described.chunk) * size_in_chunk);
    if (!box.empty()) {
        array::for_each_cell(box, array::slab_shape(box.shape, batch), box, [&](const Box& slab, std::int64_t) {
            visit(slab, BoxSelection(file, dataset, described, slab).strings());
        });
    }
}

std::size_t longest_string(File& file, hid_t dataset, const protocol::Storage& storage) {
    // It takes a pass over all, which for a vast dataset that was never written has no end.
    constexpr std::uint64_t most_per_byte = 1024;
    const Coords& shape = storage.dataset.shape;
    if (!array::fits(shape, 1) || array::volume(shape) / most_per_byte > file.input().size() + storage.sources.size) {
        malformed("the file is too small for {} strings", array::to_text(shape));
    }
    std::size_t longest = 1;
    for_strings(file, dataset, storage.dataset, Box::whole(shape),
                [&](const Box&, const std::vector<std::string>& texts) {
                    for (const std::string& text : texts) {
                        longest = std::max(longest, text.size());
                    }
                });
    return longest;
}

Coords chunk_of(hid_t creation, const DatasetInfo& info) {
    if (checked(H5Pget_layout(creation)) != H5D_CHUNKED || std::ranges::count(info.shape, 0) > 0) {
        return {};
    }
    std::vector<hsize_t> lengths(info.shape.size());
    const int axes = checked(H5Pget_chunk(creation, static_cast<int>(lengths.size()), lengths.data()));
    Coords chunk(lengths.begin(), lengths.end());
    const std::size_t element_size = info.stored.type.size;
    if (axes != std::ssize(chunk) || !array::fits(chunk, element_size) || array::volume(chunk) == 0 ||
        array::volume(chunk) * element_size > UINT32_MAX) {
        malformed("a chunk cannot have the shape {}", array::to_text(chunk));
    }
    return chunk;
}

protocol::Storage find_storage(File& file, hid_t dataset, hid_t creation, protocol::Storage storage) {
    constexpr std::int64_t most_kept = 256;
    const array::ElementType type = storage.dataset.stored.type;
    const Box whole = Box::whole(storage.dataset.shape);
    const std::int64_t size = array::volume(whole.shape) * static_cast<std::int64_t>(type.size);
    const bool has_plain_cells = type.kind != array::Kind::string && size > 0;
    if (has_plain_cells && !storage.dataset.chunk.empty()) {
        storage.layout = Layout::chunked;
        storage.filters =
            storage.dataset.is_virtual ? protocol::Filters{.are_known = false} : filters_of(creation, type.size);
        if (storage.filters.are_known) {
            storage.places = locate_all_chunks(file, dataset, storage.dataset);
        }
        return storage;
    }
    // Without storage, the offset is not to be trusted.
    if (has_plain_cells && H5Pget_layout(creation) == H5D_CONTIGUOUS &&
        std::cmp_equal(H5Dget_storage_size(dataset), size)) {
        if (const haddr_t address = H5Dget_offset(dataset); address != HADDR_UNDEF) {
            storage.layout = Layout::contiguous;
            storage.address = address;
            return storage;
        }
    }
    if (size <= most_kept && !storage.dataset.is_virtual) {
        storage.layout = Layout::kept;
        if (size > 0) {
            read_cells(file, dataset, storage.dataset, View::in(storage.cells, type.size, whole));
        }
    }
    return storage;
}

// Stands in an inventory until that has crossed to muster.
class DescribedElements final : public Elements {
public:
    DescribedElements(std::shared_ptr<File> file, protocol::Storage storage)
        : file_(std::move(file)), storage_(std::move(storage)) {}

    [[nodiscard]] const protocol::Storage& storage() const { return storage_; }

    void read(const View& into, const array::ReadAhead& /*ahead*/) const override {
        const auto lock = lock_quietly();
        const protocol::Dataset& described = storage_.dataset;
        Bytes room;
        const View cells = View::in(room, described.stored.type.size, into.box);
        read_cells(*file_, file_->dataset(described.path), described, cells);
        copy(cells, into);
    }

private:
    std::shared_ptr<File> file_;
    protocol::Storage storage_;
};

}  // namespace

void read_cells(File& file, hid_t dataset, const protocol::Dataset& described, const View& into) {
    expect_decoding(into.size_in_bytes());
    if (described.stored.type.kind == array::Kind::string) {
        for_strings(file, dataset, described, into.box, [&](const Box& slab, const std::vector<std::string>& texts) {
            Bytes cells;
            const std::size_t size = array::pad_strings(texts, cells).size;
            if (size > into.element_size) {
                malformed("a string has grown since the file was opened");
            }
            copy(View::dense(cells.data(), size, slab), into.part(slab));
        });
        return;
    }
    expect_decoding(described.chunk_size());
    // Cells that were never written are left as they are, if the dataset has no fill value.
    fill(into, described.blank);
    checked(BoxSelection(file, dataset, described, into.box).read(into.data));
    array::normalise({into.data, into.size_in_bytes()}, described.stored);
}

std::shared_ptr<const Elements> open_elements(hid_t dataset, hid_t creation, DatasetInfo& info) {
    protocol::Storage storage{.dataset = {.path = info.path,
                                          .shape = info.shape,
                                          .chunk = chunk_of(creation, info),
                                          .padding = info.padding,
                                          .is_virtual = H5Pget_layout(creation) == H5D_VIRTUAL}};
    if (storage.dataset.is_virtual) {
        storage.sources = info.file->view(info.path).survey(storage.dataset.chunk);
        storage.dataset.lacks_sources = !storage.sources.lacking.empty();
    }
    H5D_fill_value_t has_fill = H5D_FILL_VALUE_UNDEFINED;
    checked(H5Pfill_value_defined(creation, &has_fill));
    if (info.stored.type.kind == array::Kind::string) {
        info.stored.type.size = longest_string(*info.file, dataset, storage);
    } else if (has_fill == H5D_FILL_VALUE_USER_DEFINED) {
        info.blank.resize(info.stored.type.size);
        checked(H5Pget_fill_value(creation, Handle(H5Dget_type(dataset)), info.blank.data()));
        array::normalise(info.blank, info.stored);
    }
    if (!array::fits(info.shape, info.stored.type.size)) {
        malformed("it cannot have the shape {}", array::to_text(info.shape));
    }
    storage.dataset.stored = info.stored;
    storage.dataset.blank = info.blank;
    return std::make_shared<DescribedElements>(info.file,
                                               find_storage(*info.file, dataset, creation, std::move(storage)));
}

const protocol::Storage& storage_of(const Elements& elements) {
    return dynamic_cast<const DescribedElements&>(elements).storage();
}

}  // namespace muster::formats::hdf5::source
