#include <muster/formats/array/hdf5/helper/virtual_dataset.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/hdf5/helper/input.hpp>
#include <muster/formats/array/hdf5/helper/limits.hpp>
#include <muster/formats/array/hdf5/helper/types.hpp>

#include <fcntl.h>

#include <filesystem>
#include <list>
#include <set>

namespace muster::formats::hdf5::source {
namespace {

namespace fs = std::filesystem;
using array::Box;
using array::Coords;

// `count` blocks along each axis, which begin `stride` apart.
struct Hyperslab {
    std::vector<hsize_t> start;
    std::vector<hsize_t> stride;
    std::vector<hsize_t> count;
    std::vector<hsize_t> block;
    // The one that has no end.
    std::size_t axis = 0;

    // Nothing unless the selection is unlimited.
    static std::optional<Hyperslab> unlimited(hid_t space) {
        if (checked(H5Sget_select_type(space)) != H5S_SEL_HYPERSLABS || checked(H5Sis_regular_hyperslab(space)) == 0) {
            return std::nullopt;
        }
        const std::vector<hsize_t> zeros(shape_of(space).size());
        Hyperslab slab{zeros, zeros, zeros, zeros};
        checked(H5Sget_regular_hyperslab(space, slab.start.data(), slab.stride.data(), slab.count.data(),
                                         slab.block.data()));
        for (; slab.axis < zeros.size(); ++slab.axis) {
            if (slab.count[slab.axis] == H5S_UNLIMITED || slab.block[slab.axis] == H5S_UNLIMITED) {
                if (slab.stride[slab.axis] == 0 || slab.block[slab.axis] == 0) {
                    malformed("a virtual dataset has a mapping without cells");
                }
                return slab;
            }
        }
        return std::nullopt;
    }

    // How many of its indices along that axis lie before `end`.
    [[nodiscard]] hsize_t indices_before(hsize_t end) const {
        const hsize_t length = end - std::min(end, start[axis]);
        return block[axis] == H5S_UNLIMITED
                   ? length
                   : length / stride[axis] * block[axis] + std::min(block[axis], length % stride[axis]);
    }

    // A copy of `space` that selects `indices` of them, from the block `first` on.
    [[nodiscard]] Handle select(hid_t space, hsize_t first, hsize_t indices) const {
        Handle selection(H5Scopy(space));
        H5S_seloper_t operation = H5S_SELECT_SET;
        const auto add = [&](hsize_t from, hsize_t blocks, hsize_t length) {
            Hyperslab part = *this;
            part.start[axis] += from * stride[axis];
            part.count[axis] = blocks;
            part.block[axis] = length;
            if (blocks > 0 && length > 0) {
                checked(H5Sselect_hyperslab(selection, std::exchange(operation, H5S_SELECT_OR), part.start.data(),
                                            part.stride.data(), part.count.data(), part.block.data()));
            }
        };
        add(first, indices / block[axis], block[axis]);
        add(first + indices / block[axis], 1, indices % block[axis]);
        return selection;
    }
};

std::vector<hsize_t> lengths_of(const Coords& coords) { return {coords.begin(), coords.end()}; }

Box bounds_of(hid_t selection) {
    Box box = Box::whole(shape_of(selection));
    std::vector<hsize_t> first(box.axes());
    std::vector<hsize_t> last(box.axes());
    if (box.axes() > 0) {
        checked(H5Sget_select_bounds(selection, first.data(), last.data()));
    }
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        if (first[axis] > last[axis] || last[axis] >= array::max_array_size) {
            malformed("a virtual dataset has a mapping that no array has room for");
        }
        box.origin[axis] = static_cast<std::int64_t>(first[axis]);
        box.shape[axis] = static_cast<std::int64_t>(last[axis] - first[axis] + 1);
    }
    return box;
}

// Keeps what it selects.
void set_shape(hid_t space, const Coords& shape) {
    checked(H5Sset_extent_simple(space, static_cast<int>(shape.size()), lengths_of(shape).data(), nullptr));
}

// The n-th cell of `from` goes with the n-th of `to`. Selects those of `to` whose partners are in `part`.
Handle partners_of(hid_t part, hid_t from, hid_t to) {
#if H5_VERS_MAJOR > 1 || H5_VERS_MINOR > 10 || H5_VERS_RELEASE >= 6
    return Handle(H5Sselect_project_intersection(from, to, part));
#else
    static_cast<void>(std::tie(part, from, to));
    fail(Fault::too_new, "reading a virtual dataset needs libhdf5 1.10.6");
#endif
}

std::string name_by(ssize_t (*ask)(hid_t, std::size_t, char*, std::size_t), hid_t creation, std::size_t mapping) {
    std::string name(checked(ask(creation, mapping, nullptr, 0)), '\0');
    checked(ask(creation, mapping, name.data(), name.size() + 1));
    return name;
}

// In a source's name, "%b" is the number of the block and "%%" a percent sign.
std::string with_block(std::string_view pattern, std::int64_t block) {
    std::string name;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const bool is_code = pattern[at] == '%' && at + 1 < pattern.size();
        at += is_code ? 1 : 0;
        name += is_code && pattern[at] == 'b' ? std::to_string(block) : std::string(1, pattern[at]);
    }
    return name;
}

// Where libhdf5 looks for a file that `referrer` names, in its order. `variable` may list more folders.
std::vector<fs::path> places_of(fs::path name, const fs::path& referrer, const char* variable) {
    std::vector<fs::path> places;
    if (name.is_absolute()) {
        places.push_back(std::exchange(name, name.filename()));
    }
    const char* const prefixes = std::getenv(variable);
    for (const std::string_view prefix : split(prefixes != nullptr ? prefixes : "", ":")) {
        constexpr std::string_view origin = "${ORIGIN}";
        if (prefix.starts_with(origin)) {
            places.push_back((referrer.parent_path() / ".").concat(prefix.substr(origin.size())) / name);
        } else if (!prefix.empty()) {
            places.push_back(prefix / name);
        }
    }
    std::error_code unresolved;
    places.insert(places.end(),
                  {referrer.parent_path() / name, name, fs::canonical(referrer, unresolved).parent_path() / name});
    return places;
}

// The last few stay open, for all views together.
std::shared_ptr<File> open_named(const std::string& name, const File& referrer, const char* variable) {
    constexpr std::size_t most_open = 8;
    static std::list<std::shared_ptr<File>> recent;
    for (const fs::path& path : places_of(name, referrer.input().name(), variable)) {
        const FileStatus status = status_of(path);
        if (status.type != FileStatus::Type::regular) {
            continue;
        }
        const auto found = std::ranges::find_if(recent, [&](const std::shared_ptr<File>& file) {
            const FileStatus& known = file->input().status();
            return file->input().name() == path.native() && known.identity == status.identity &&
                   known.modified == status.modified && known.size == status.size;
        });
        if (found != recent.end()) {
            recent.splice(recent.begin(), recent, found);
        } else {
            recent.resize(std::min(recent.size(), most_open - 1));
            recent.push_front(std::make_shared<File>(open_input(Descriptor::open(path, O_RDONLY, path))));
        }
        return recent.front();
    }
    fail(Fault::damaged, "{} is missing", name);
}

Coords source_chunk(hid_t dataset) {
    const Handle creation(H5Dget_create_plist(dataset));
    if (checked(H5Pget_layout(creation)) == H5D_VIRTUAL || checked(H5Pget_external_count(creation)) > 0) {
        throw VirtualDataset::Refusal("its sources have their values elsewhere too");
    }
    if (checked(H5Pget_nfilters(creation)) == 0) {
        return {};
    }
    std::vector<hsize_t> lengths(H5S_MAX_RANK);
    lengths.resize(checked(H5Pget_chunk(creation, H5S_MAX_RANK, lengths.data())));
    return {lengths.begin(), lengths.end()};
}

// A small source takes longer to open than to read. Tiny ones are best read many at a time.
bool is_best_read_whole(const Box& mapped) {
    constexpr std::int64_t fewest = 1 << 10;
    constexpr std::int64_t most = 1 << 17;
    return array::fits(mapped.shape, 1) && array::volume(mapped.shape) >= fewest && array::volume(mapped.shape) <= most;
}

// A source's `chunk` on the axes of the view. Axes that are 1 long come and go; empty if the others do not pair off.
Coords chunk_in_view(const Coords& chunk, const Box& in_source, const Box& in_view) {
    Coords lengths;
    for (std::size_t axis = chunk.size(); axis-- > 0;) {
        if (in_source.shape.at(axis) > 1) {
            lengths.push_back(std::clamp<std::int64_t>(chunk[axis], 1, in_source.shape[axis]));
        }
    }
    if (std::ssize(lengths) + std::ranges::count(in_view.shape, 1) != std::ssize(in_view.shape)) {
        return {};
    }
    Coords shape = in_view.shape;
    for (std::int64_t& length : shape) {
        if (length > 1) {
            length = std::min(length, lengths.back());
            lengths.pop_back();
        }
    }
    return shape;
}

}  // namespace

struct VirtualDataset::Series {
    Name pattern;
    Hyperslab slab;
    Handle in_view;
    Handle in_source;
    std::int64_t blocks = 0;
};

VirtualDataset::VirtualDataset(File& file, hid_t dataset)
    : file_(&file), shape_(shape_of(Handle(H5Dget_space(dataset)))) {
    const Handle creation(H5Dget_create_plist(dataset));
    std::size_t count = 0;
    checked(H5Pget_virtual_count(creation, &count));
    std::vector<Series> all_series;
    for (std::size_t i = 0; i < count; ++i) {
        const Name pattern{name_by(H5Pget_virtual_filename, creation, i),
                           name_by(H5Pget_virtual_dsetname, creation, i)};
        const Name source{with_block(pattern.file, 0), with_block(pattern.dataset, 0)};
        Handle in_view(H5Pget_virtual_vspace(creation, i));
        Handle in_source(H5Pget_virtual_srcspace(creation, i));
        const std::optional<Hyperslab> slab = Hyperslab::unlimited(in_view);
        if (!slab) {
            add(source, std::move(in_view), std::move(in_source));
        } else if (Hyperslab::unlimited(in_source)) {
            add_growing(source, in_view, in_source);
        } else {
            add_blocks(all_series.emplace_back(Series{pattern, *slab, std::move(in_view), std::move(in_source)}),
                       count_blocks(pattern));
        }
    }
    // One that ends before the others lacks sources.
    const Coords reached = shape_;
    for (Series& series : all_series) {
        const Hyperslab& slab = series.slab;
        add_blocks(series,
                   static_cast<std::int64_t>(slab.indices_before(reached.at(slab.axis)) / slab.block[slab.axis]));
        if (series.blocks == 0) {
            unmeasured_.push_back(fmt::format("{} is missing", with_block(series.pattern.file, 0)));
        }
    }
    for (const Mapping& mapping : mappings_) {
        if (H5Sget_select_type(mapping.in_view) == H5S_SEL_HYPERSLABS) {
            set_shape(mapping.in_view, shape_);
        }
    }
}

void VirtualDataset::add(Name source, Handle in_view, Handle in_source) {
    if (checked(H5Sget_select_npoints(in_view)) == 0) {
        return;
    }
    Box bounds = bounds_of(in_view);
    if (bounds.axes() != shape_.size()) {
        malformed("a virtual dataset of {} axes has a mapping of {}", shape_.size(), bounds.axes());
    }
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
        shape_[axis] = std::max(shape_[axis], bounds.end(axis));
    }
    mappings_.push_back({std::move(source), std::move(in_view), std::move(in_source), std::move(bounds)});
}

void VirtualDataset::add_growing(const Name& source, hid_t in_view, hid_t in_source) {
    const Hyperslab from = Hyperslab::unlimited(in_source).value_or(Hyperslab());
    const Hyperslab to = Hyperslab::unlimited(in_view).value_or(Hyperslab());
    Coords shape;
    try {
        shape = shape_of(Handle(H5Dget_space(open(source).dataset)));
        if (shape.size() != from.start.size()) {
            malformed("'{}' of {} does not have {} axes", source.dataset, source.file, from.start.size());
        }
    } catch (const Error& error) {
        unmeasured_.emplace_back(error.what());
        return;
    }
    if (const hsize_t indices = from.indices_before(shape[from.axis]); indices > 0) {
        add(source, to.select(in_view, 0, indices), from.select(in_source, 0, indices));
    }
}

void VirtualDataset::add_blocks(Series& series, std::int64_t count) {
    // Each takes a few kilobytes, and costs a damaged file nothing.
    constexpr std::int64_t most = std::int64_t{1} << 18U;
    if (std::ssize(mappings_) + count - series.blocks > most) {
        throw Refusal(fmt::format("it has over {} sources", most));
    }
    for (; series.blocks < count; ++series.blocks) {
        add({with_block(series.pattern.file, series.blocks), with_block(series.pattern.dataset, series.blocks)},
            series.slab.select(series.in_view, series.blocks, series.slab.block[series.slab.axis]),
            Handle(H5Scopy(series.in_source)));
    }
}

// libhdf5 stops at the first that is missing, and so hides the loss of all those after it.
std::int64_t VirtualDataset::count_blocks(const Name& pattern) {
    constexpr std::int64_t longest_gap = 64;
    if (with_block(pattern.file + pattern.dataset, 0) == with_block(pattern.file + pattern.dataset, 1)) {
        malformed("a virtual dataset has a mapping without an end to a source with one");
    }
    std::int64_t count = 0;
    for (std::int64_t block = 0; block <= count + longest_gap; ++block) {
        const Name name{with_block(pattern.file, block), with_block(pattern.dataset, block)};
        try {
            // A numbered file counts even if it is damaged.
            if (name.file != with_block(pattern.file, block + 1)) {
                open_named(name.file, *file_, "HDF5_VDS_PREFIX");
            } else {
                static_cast<void>(open(name));
            }
            count = block + 1;
        } catch (const Error& error) {
            count = error.fault() == Fault::io ? block + 1 : count;
        }
    }
    return count;
}

VirtualDataset::Opened VirtualDataset::open(Name source) {
    constexpr int most_links = 16;
    // It does not own the view's file.
    std::shared_ptr<File> file(std::shared_ptr<File>(), file_);
    if (source.file != ".") {
        file = open_named(source.file, *file, "HDF5_VDS_PREFIX");
    }
    // NeXus files map their own external links.
    H5L_info_t link{};
    for (int links = 0;
         links < most_links && H5Lget_info(file->handle(), source.dataset.c_str(), &link, H5P_DEFAULT) >= 0 &&
         link.type == H5L_TYPE_EXTERNAL;
         ++links) {
        std::string value(link.u.val_size, '\0');
        checked(H5Lget_val(file->handle(), source.dataset.c_str(), value.data(), value.size(), H5P_DEFAULT));
        const char* other_file = nullptr;
        const char* other_dataset = nullptr;
        checked(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &other_file, &other_dataset));
        source = {other_file, other_dataset};
        file = open_named(source.file, *file, "HDF5_EXT_PREFIX");
    }
    const hid_t dataset = H5Dopen2(file->handle(), source.dataset.c_str(), H5P_DEFAULT);
    if (dataset < 0) {
        malformed("{} has no dataset '{}' ({})", file->input().name(), source.dataset, take_library_error());
    }
    return {std::move(file), Handle(dataset)};
}

Handle VirtualDataset::selection_in(hid_t dataset, const Mapping& mapping) {
    Handle whole(H5Dget_space(dataset));
    const Coords shape = shape_of(whole);
    const bool is_whole = checked(H5Sget_select_type(mapping.in_source)) == H5S_SEL_ALL;
    if (checked(H5Sget_select_npoints(is_whole ? whole : mapping.in_source)) !=
            H5Sget_select_npoints(mapping.in_view) ||
        !(is_whole ||
          (shape_of(mapping.in_source).size() == shape.size() && bounds_of(mapping.in_source).lies_in(shape)))) {
        malformed("'{}' of {} has the shape {}, which does not fit", mapping.source.dataset, mapping.source.file,
                  array::to_text(shape));
    }
    if (is_whole) {
        return whole;
    }
    Handle selection(H5Scopy(mapping.in_source));
    set_shape(selection, shape);
    return selection;
}

protocol::ViewSources VirtualDataset::survey(Coords& chunk) {
    if (!unmeasured_.empty() && std::ranges::count(shape_, 0) > 0) {
        throw Refusal("its source " + unmeasured_.front());
    }
    protocol::ViewSources sources;
    for (const std::string& cause : unmeasured_) {
        sources.lacking.push_back({Box::whole(shape_), cause});
    }
    std::set<std::string> seen{file_->input().name()};
    for (const Mapping& mapping : mappings_) {
        try {
            const Opened source = open(mapping.source);
            if (const InputFile& input = source.file->input(); seen.insert(input.name()).second) {
                sources.files.push_back(input.identity());
                sources.size += input.size();
            }
            const Coords own = source_chunk(source.dataset);
            const Handle selection = selection_in(source.dataset, mapping);
            if (chunk.empty() && !own.empty()) {
                chunk = chunk_in_view(own, bounds_of(selection), mapping.bounds);
            } else if (chunk.empty() && is_best_read_whole(mapping.bounds)) {
                chunk = mapping.bounds.shape;
            }
        } catch (const Refusal&) {
            throw;
        } catch (const Error& error) {
            sources.lacking.push_back({mapping.bounds, error.what()});
        }
    }
    return sources;
}

void VirtualDataset::read(hid_t type, const Box& box, bool may_lack_sources, void* to) {
    if (!box.lies_in(shape_) || (!unmeasured_.empty() && !may_lack_sources)) {
        fail(Fault::io, "the sources of a virtual dataset have changed while it was being read");
    }
    const auto axes = static_cast<int>(box.axes());
    const Handle room(H5Screate_simple(axes, lengths_of(box.shape).data(), nullptr));
    const Handle wanted(H5Screate_simple(axes, lengths_of(shape_).data(), nullptr));
    if (axes > 0) {
        checked(H5Sselect_hyperslab(wanted, H5S_SELECT_SET, lengths_of(box.origin).data(), nullptr,
                                    lengths_of(box.shape).data(), nullptr));
    }
    for (const Mapping& mapping : mappings_) {
        if (!mapping.bounds.meets(box)) {
            continue;
        }
        const Handle in_room = axes == 0 ? Handle(H5Scopy(room)) : partners_of(mapping.in_view, wanted, room);
        if (checked(H5Sget_select_npoints(in_room)) == 0) {
            continue;
        }
        std::optional<Opened> source;
        std::optional<Handle> mapped;
        try {
            mapped.emplace(selection_in(source.emplace(open(mapping.source)).dataset, mapping));
        } catch (const Error&) {
            if (may_lack_sources) {
                continue;
            }
            throw;
        }
        if (const Coords chunk = source_chunk(source->dataset); array::fits(chunk, H5Tget_size(type))) {
            expect_decoding(std::min<std::uint64_t>(array::volume(chunk) * H5Tget_size(type), UINT32_MAX));
        }
        const Handle in_source =
            box.contains(mapping.bounds) ? std::move(*mapped) : partners_of(wanted, mapping.in_view, *mapped);
        checked(H5Dread(source->dataset, type, in_room, in_source, H5P_DEFAULT, to));
    }
}

}  // namespace muster::formats::hdf5::source
