#include <muster/formats/array/zarr/zarr.hpp>

#include <muster/array/conventions/time_units.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/partition.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/formats/array/gridded/attributes.hpp>
#include <muster/formats/array/gridded/chunk_keeper.hpp>
#include <muster/formats/array/gridded/mark_check.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/record_limit.hpp>
#include <muster/formats/array/tiling/whole_sources.hpp>
#include <muster/formats/array/zarr/attributes.hpp>
#include <muster/formats/array/zarr/chunk_files.hpp>
#include <muster/formats/array/zarr/chunk_reader.hpp>
#include <muster/formats/array/zarr/marks.hpp>
#include <muster/formats/array/zarr/values.hpp>

#include <fmt/ranges.h>

#include <filesystem>
#include <numeric>

namespace muster::formats::zarr {
namespace {

using array::Attribute;
using array::Box;
using array::Coords;
using array::Step;
using array::View;

// Zarr's own fill value is 0 unless the writer chose another, and so does not stand for "no value".
Bytes fill_of(const StoredArray& array) {
    const array::ElementType& type = array.type();
    for (const std::string_view name : {gridded::fill_attribute, gridded::missing_attribute}) {
        const Attribute* attribute = gridded::find_attribute(array.attributes, name);
        if (std::optional<Bytes> element =
                attribute != nullptr ? gridded::element_of(*attribute, type) : std::nullopt) {
            return *element;
        }
    }
    if (!type.is_text() || array.fill.empty() ||
        gridded::find_attribute(array.attributes, gridded::fill_attribute) != nullptr) {
        return {};
    }
    return gridded::element_of(Attribute{.type = {type.kind, array.fill.size()}, .elements = array.fill}, type)
        .value_or(Bytes());
}

// Nothing unless it is a list of int64 that can be read as it is. If not, it is read as a variable, which tells why.
std::optional<Coords> read_step_numbers(const Context& context, const StoredArray& array) {
    if (array.type() != array::type_of<std::int64_t>() ||
        std::max(array.shape.front(), array.chunk.front()) > max_records / 8) {
        return std::nullopt;
    }
    ChunkReader reader(context);
    const std::int64_t length = array.chunk.front();
    Coords numbers(array::divide_up(array.shape.front(), length) * length);
    try {
        for (std::int64_t at = 0; at < std::ssize(numbers); at += length) {
            const Box box{.origin = {at}, .shape = {length}};
            const View cells = View::dense(&numbers[at], sizeof(std::int64_t), box);
            if (reader.has_file(array, box.origin)) {
                reader.read(array, box.origin, cells.element_size, {cells.data, cells.size_in_bytes()});
            } else {
                fill(cells, array.fill);
            }
        }
    } catch (const Error& /*error*/) {
        return std::nullopt;
    }
    numbers.resize(array.shape.front());
    return numbers;
}

marks::Findings check_marks(const Context& context, StoreMetadata& store) {
    std::vector<marks::MarkedArray> arrays;
    arrays.reserve(store.arrays.size());
    for (StoredArray& array : store.arrays) {
        arrays.push_back(
            {.path = array.path, .attributes = &array.attributes, .axes = array.axis_names, .shape = array.shape});
    }
    marks::Findings findings = marks::check_marks(
        store.attributes, arrays, [&](std::size_t number) { return read_step_numbers(context, store.arrays[number]); });
    for (const std::size_t number : findings.made_by_sink) {
        store.arrays.erase(store.arrays.begin() + static_cast<std::ptrdiff_t>(number));
    }
    std::ranges::for_each(findings.omissions, [&](const std::string& text) { store.account.omit(text); });
    return findings;
}

std::string axis_path(const StoredArray& array, std::size_t axis) {
    return gridded::path_in(gridded::group_of(array.path), array.axis_names[axis]);
}

// The array's `dimension_names` from the axis `first` on. The sink has to name the steps, so it cannot leave out the
// list.
std::string axes_text(const StoredArray& array, std::size_t first) {
    const std::span names =
        array.axis_texts ? std::span(*array.axis_texts).subspan(first) : std::span<const std::string>();
    const bool has_none = !array.axis_texts || (first > 0 && std::ranges::count(names, "null") == std::ssize(names));
    return has_none ? "null" : fmt::format("[{}]", fmt::join(names, ","));
}

// The coordinate of the array's first axis, among `coordinates` by their paths. Null if it has none.
const StoredArray* first_coordinate(const StoredArray& array,
                                    const std::map<std::string, const StoredArray*>& coordinates) {
    if (array.shape.empty()) {
        return nullptr;
    }
    const auto path_from = [&](const std::string& group) { return gridded::path_in(group, array.axis_names.front()); };
    const std::optional<std::string> home =
        gridded::nearest_group(gridded::group_of(array.path),
                               [&](const std::string& group) { return coordinates.contains(path_from(group)); });
    const StoredArray* coordinate = home ? coordinates.at(path_from(*home)) : nullptr;
    return coordinate != nullptr && coordinate->shape.front() == array.shape.front() ? coordinate : nullptr;
}

// Zarr has no records, so time takes their place: of the dimensions whose coordinates are times, the one that most
// arrays begin with. It is not taken for its coordinate alone, if that describes arrays which have it further in.
// Returns the positions of those that begin with it.
std::vector<std::size_t> find_time_series(std::span<const StoredArray> arrays) {
    std::map<std::string, const StoredArray*> coordinates;
    std::set<std::string> inner_axes;
    for (const StoredArray& array : arrays) {
        if (array.axis_names == std::vector{gridded::leaf_of(array.path)}) {
            coordinates.emplace(array.path, &array);
        } else if (!array.shape.empty()) {
            inner_axes.insert(array.axis_names.begin() + 1, array.axis_names.end());
        }
    }
    std::map<std::string, std::vector<std::size_t>> by_name;
    std::set<std::string> leading_axes;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const StoredArray* coordinate = first_coordinate(arrays[i], coordinates);
        if (coordinate != nullptr && coordinate->shape.front() > 0 &&
            array::is_time_units(array::text_attribute(coordinate->attributes, "units"))) {
            by_name[coordinate->axis_names.front()].push_back(i);
            leading_axes.insert(coordinate == &arrays[i] ? "" : coordinate->axis_names.front());
        }
    }
    std::vector<std::size_t> most;
    for (const auto& [name, series] : by_name) {
        if (series.size() > most.size() && (leading_axes.contains(name) || !inner_axes.contains(name))) {
            most = series;
        }
    }
    return most;
}

class ZarrSource final : public array::Source {
public:
    ZarrSource(const Context& context, std::string folder, std::shared_ptr<ChunkKeeper> keeper, bool wants_steps)
        : context_(&context), name_(std::move(folder)), reader_(context), keeper_(std::move(keeper)) {
        StoreMetadata store = read_metadata(context, name_);
        const marks::Findings findings = check_marks(context, store);
        is_stray_piece_ = findings.is_stray_piece;
        contents_ = {.format = "zarr",
                     .data_model = array::DataModel::named_arrays,
                     .attributes = std::move(store.attributes),
                     .has_whole_definitions = true,
                     .account = std::move(store.account)};
        const Coords rank = take_numbers(contents_.attributes, marks::rank);
        const Coords ranks = take_numbers(contents_.attributes, marks::ranks);
        if (rank.size() == 1 && ranks.size() == 1) {
            contents_.identity = {.rank = rank.front(), .writers = ranks.front()};
        } else if (!rank.empty() || !ranks.empty()) {
            omit_mark(rank.empty() ? marks::ranks : marks::rank);
        }
        require_sound(flaw_in(contents_.identity));
        require_sound(flaw_in(contents_.attributes));
        take_readable_arrays(store);
        progress_ = std::vector<Progress>(arrays_.size());
        find_steps(findings.has_stale_steps, wants_steps);
        std::set<Step> steps;
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
            add_variable(arrays_[i], places_[i]);
            steps.insert(places_[i].steps.begin(), places_[i].steps.end());
        }
        contents_.steps.assign(steps.begin(), steps.end());
        name_step_axis();
        mark_axis_names(store.groups);
        contents_.account.close();
    }

    [[nodiscard]] bool is_stray_piece() const { return is_stray_piece_; }
    [[nodiscard]] const std::string& name() const override { return name_; }
    [[nodiscard]] const array::Contents& contents() const override { return contents_; }

    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const override {
        return contents_.variables[variable].constant ? std::vector{array::no_step} : places_[variable].steps;
    }

    [[nodiscard]] array::Field field(std::size_t variable, Step step) const override {
        const Place& place = places_[variable];
        array::Field field{.shape = place.whole, .window = Box::whole(place.whole), .holes = lost_at(place, step)};
        if (!place.chunk.box.empty()) {
            const array::Partition partition(place.chunk.box, field.holes);
            for (const Box& box : partition.holes()) {
                field.chunks.emplace_back(place.chunk).box = box;
            }
        }
        return field;
    }

    void read(const array::ChunkAddress& address, const View& into, const array::ReadAhead& ahead) const override {
        const Place& place = places_[address.variable];
        View target{into.data, into.element_size, in_array(place, into.box), into.strides};
        if (!place.steps.empty()) {
            target.box.origin.front() = index_of(place, address.step);
            target.box.shape.front() = 1;
            target.strides.insert(target.strides.begin(), 0);
        }
        read_cells(address.variable, target, in_array(place, ahead.wanted != nullptr ? *ahead.wanted : into.box),
                   ahead.cache);
    }

    [[nodiscard]] array::Series series(std::size_t variable, Step first, Step last) const override {
        const Place& place = places_[variable];
        array::Series series{
            .steps = {std::ranges::lower_bound(place.steps, first), std::ranges::upper_bound(place.steps, last)}};
        if (series.steps.empty() || !place.lost.empty()) {
            return {};
        }
        const Box box{.origin = {index_of(place, first)}, .shape = {std::ssize(series.steps)}};
        read_cells(variable, View::in(series.values, place.chunk.element_size, box), box, nullptr);
        return series;
    }

    [[nodiscard]] std::uint64_t size_on_disk() const override {
        std::call_once(measured_, [&] {
            for (const std::string& folder : folders_) {
                std::error_code error;
                using Entries = std::filesystem::recursive_directory_iterator;
                for (Entries entry(folder, error), end; entry != end; entry.increment(error)) {
                    const FileStatus status = status_of(entry->path());
                    size_on_disk_ += status.type == FileStatus::Type::regular ? status.size : 0;
                }
            }
        });
        return size_on_disk_;
    }

private:
    // What the marks make of an array.
    struct Place {
        std::vector<Step> steps;
        Coords whole;
        array::Chunk chunk;
        /// The cells of the files that are gone, in the stored array.
        std::vector<Box> lost;
    };

    // Of the reads of an array.
    struct Progress {
        ChunkKeeper::History history;
        /// A chunk that spans the steps is read at each, and its file is looked for only once. These are
        /// the numbers of some recent ones, plus 1.
        std::array<std::atomic<std::int64_t>, 32> found{};
    };

    // The boxes are of the stored array.
    void read_cells(std::size_t variable, const View& target, const Box& wanted, array::TileCache* cache) const {
        const StoredArray& array = arrays_[variable];
        const std::size_t size = places_[variable].chunk.element_size;
        Progress& progress = progress_[variable];
        array::for_each_cell(
            Box::whole(array.shape), array.chunk, target.box, [&](const Box& box, std::int64_t number) {
                const Box part = intersection(box, target.box);
                std::atomic<std::int64_t>& found = progress.found.at(number % std::ssize(progress.found));
                if (found != number + 1 && !reader_.has_file(array, box.origin)) {
                    fill(target.part(part), array.fill);
                    return;
                }
                found = number + 1;
                static_cast<void>(reader_.chunk_size(array, size));  // Refuses one that is too large.
                keeper_->read(
                    {.tile = {.key = {&array, number},
                              .box = {box.origin, array.chunk},
                              .element_size = size,
                              .wanted = array::volume(intersection(box, wanted).shape),
                              .decode = [&](ByteSpan cells) { reader_.read(array, box.origin, size, cells); }},
                     .shape = &array.shape,
                     .history = &progress.history},
                    target.part(part), {.cache = cache, .wanted = &wanted});
            });
    }

    static std::int64_t index_of(const Place& place, Step step) {
        return std::ranges::lower_bound(place.steps, step) - place.steps.begin();
    }

    // In the whole variable.
    static std::vector<Box> lost_at(const Place& place, Step step) {
        std::vector<Box> boxes;
        for (Box box : place.lost) {
            if (!place.steps.empty()) {
                if (const std::int64_t index = index_of(place, step); index < box.origin[0] || index >= box.end(0)) {
                    continue;
                }
                box.origin.erase(box.origin.begin());
                box.shape.erase(box.shape.begin());
            }
            std::ranges::transform(box.origin, place.chunk.box.origin, box.origin.begin(), std::plus());
            boxes.push_back(std::move(box));
        }
        return boxes;
    }

    // At all steps.
    static Box in_array(const Place& place, Box box) {
        std::ranges::transform(box.origin, place.chunk.box.origin, box.origin.begin(), std::minus());
        if (!place.steps.empty()) {
            box.origin.insert(box.origin.begin(), 0);
            box.shape.insert(box.shape.begin(), std::ssize(place.steps));
        }
        return box;
    }

    void require_sound(const std::string& flaw) const {
        if (!flaw.empty()) {
            fail(Fault::damaged, "{}: {}", name_, flaw);
        }
    }

    // For what opening the store goes through one by one.
    void count_items(std::int64_t count, const StoredArray& array, std::string_view what) {
        items_ += std::min(count, max_records + 1);
        if (count > max_records || (items_ > free_records && items_ > most_records_in(size_on_disk()))) {
            fail(Fault::limit, "{}: {} {} are past the limit for a store of {} bytes", array.folder, count, what,
                 size_on_disk());
        }
    }

    void omit_mark(std::string_view name) {
        contents_.account.omit(fmt::format("the attribute '{}' does not fit what it marks, and is left out", name));
    }

    Coords take_numbers(std::vector<Attribute>& attributes, std::string_view name) {
        const std::optional<Attribute> attribute = gridded::take_attribute(attributes, name);
        if (attribute && attribute->type != array::type_of<std::int64_t>()) {
            omit_mark(name);
            return {};
        }
        Coords numbers;
        for (std::size_t i = 0; attribute && i < attribute->count(); ++i) {
            numbers.push_back(load<std::int64_t>(attribute->element(i).data()));
        }
        return numbers;
    }

    std::vector<Box> find_lost(const StoredArray& array) {
        if (!array.written || array::volume(array.written->shape()) == 0) {
            return {};
        }
        count_items(array::cell_count(array.written->shape(), array.file_shape()), array, "shards");
        const Box whole = Box::whole(array.shape);
        std::vector<Box> lost;
        array::for_each_cell(
            whole, array.file_shape(), Box::whole(array.written->shape()), [&](const Box& box, std::int64_t) {
                const std::string path = path_of(array, file_box(array, box.origin));
                if (array.written->must_have(box.origin) && status_of(path).type == FileStatus::Type::missing) {
                    context_->salvage_or_throw(lost_file(path), "its cells are holes");
                    lost.push_back(box);
                }
            });
        return lost;
    }

    std::vector<Step> take_steps(StoredArray& array) {
        const std::optional<Attribute> mark = gridded::take_attribute(array.attributes, marks::steps);
        if (!mark) {
            return {};
        }
        std::optional<std::vector<Step>> steps;
        if (!array.shape.empty()) {
            count_items(array.shape.front(), array, "steps");
            steps = marks::parse_steps(array::text_of(mark->elements), array.shape.front());
        }
        if (!steps) {
            context_->note(fmt::format("{}: {} does not fit the first axis of '{}'", name_, marks::steps, array.path));
            omit_mark(marks::steps);
        }
        return steps.value_or(std::vector<Step>());
    }

    std::size_t longest_string(const StoredArray& array, const std::vector<Box>& lost) {
        count_items(array::cell_count(array.shape, array.chunk), array, "chunks of strings");
        std::size_t longest = std::max<std::size_t>(array.fill.size(), 1);
        const Box whole = Box::whole(array.shape);
        const array::Partition partition(whole, lost);
        for (const Box& kept : partition.holes()) {
            array::for_each_cell(whole, array.chunk, kept, [&](const Box& box, std::int64_t /*position*/) {
                longest = std::max(longest, reader_.longest_string(array, box.origin));
            });
        }
        if (longest >
            std::min(array::max_element_size, static_cast<std::size_t>(largest_chunk / array::volume(array.chunk)))) {
            fail(Fault::limit, "{}: a string of {} bytes is too long for so large a chunk", array.folder, longest);
        }
        return longest;
    }

    // A store of which nothing can be read is an error.
    void take_readable_arrays(StoreMetadata& store) {
        std::ranges::transform(store.arrays, std::back_inserter(folders_), &StoredArray::folder);
        // The reader knows an array by its address, so none may take that of another.
        arrays_.reserve(store.arrays.size());
        for (StoredArray& array : store.arrays) {
            Place place{.lost = find_lost(array)};
            try {
                place.chunk.element_size =
                    array.data_type.is_string() ? longest_string(array, place.lost) : array.type().size;
                places_.push_back(std::move(place));
                arrays_.push_back(std::move(array));
            } catch (const Unsupported& what) {
                store.unread.push_back(what.in(array.folder));
            } catch (const Error& error) {
                context_->salvage_or_throw(error, "the array is left out");
            }
        }
        if (arrays_.empty() && !store.unread.empty()) {
            throw Error(store.unread.front());
        }
        for (const Error& error : store.unread) {
            context_->omit(std::string(error.what()) + "; left out");
            contents_.lacks_arrays = true;
        }
    }

    void find_steps(bool has_stale_mark, bool wants_steps) {
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
            places_[i].steps = take_steps(arrays_[i]);
        }
        // What muster wrote without steps must read back so.
        const bool is_ours =
            std::ranges::any_of(arrays_, [](const StoredArray& array) { return array.written.has_value(); });
        if ((!has_stale_mark && (is_ours || !wants_steps)) ||
            std::ranges::any_of(places_, [](const Place& place) { return !place.steps.empty(); })) {
            return;
        }
        for (const std::size_t i : find_time_series(arrays_)) {
            const StoredArray& array = arrays_[i];
            count_items(array.shape.front(), array, "steps");
            places_[i].steps.resize(array.shape.front());
            std::iota(places_[i].steps.begin(), places_[i].steps.end(), 0);
            // A group with a time of its own says so as in netCDF.
            const std::string mark = marks::name_for(marks::dimension, array.path);
            if (array.path != array.axis_names.front() && array.path == axis_path(array, 0) &&
                gridded::find_attribute(contents_.attributes, mark) == nullptr) {
                contents_.attributes.push_back(Attribute::text(mark, std::string(marks::unlimited_dimension)));
            }
        }
    }

    void add_variable(StoredArray& array, Place& place) {
        const int first = place.steps.empty() ? 0 : 1;
        const array::ElementType& type = array.type();
        const Coords shape(array.shape.begin() + first, array.shape.end());
        place.chunk = {.box = {.origin = take_numbers(array.attributes, marks::offset), .shape = shape},
                       .grain = {array.chunk.begin() + first, array.chunk.end()},
                       .writer = contents_.identity.rank,
                       .element_size = place.chunk.element_size};
        place.whole = take_numbers(array.attributes, marks::shape);
        const Coords count = take_numbers(array.attributes, marks::count);
        if (place.whole.empty() && place.chunk.box.origin.empty()) {
            place.whole = shape;
            place.chunk.box = Box::whole(shape);
        }
        if (place.chunk.box.origin.size() != shape.size() || (!count.empty() && count != shape) ||
            !array::fits(place.whole, type.size) || !place.chunk.box.lies_in(place.whole)) {
            require_sound(fmt::format("'{}' does not fit its {} and {}", array.path, marks::offset, marks::shape));
        }
        array::Variable variable{.name = array.path,
                                 .type = type,
                                 .axes = shape.size(),
                                 .axis_names = {array.axis_names.begin() + first, array.axis_names.end()},
                                 .fill = fill_of(array),
                                 .attributes = std::move(array.attributes),
                                 .constant = place.steps.empty()};
        if (std::ranges::all_of(variable.axis_names, &std::string::empty)) {
            variable.axis_names.clear();
        }
        // The sink makes one of the variable's.
        if (const std::string fill = fill_text(type, array.fill); fill != fill_text(type, variable.fill)) {
            variable.attributes.push_back(Attribute::text(std::string(fill_mark), fill));
        }
        require_sound(flaw_in(variable));
        contents_.variables.push_back(std::move(variable));
    }

    // The model has one name for the steps, which the sink numbers for arrays that lack some.
    void name_step_axis() {
        std::string common = gridded::step_axis_name(contents_.attributes);
        const auto whole = std::ranges::find(places_, contents_.steps, &Place::steps);
        if (common.empty() && !contents_.steps.empty() && whole != places_.end()) {
            common = arrays_[whole - places_.begin()].axis_names.front();
            if (!common.empty() && common != "step") {
                contents_.attributes.push_back(Attribute::text(std::string(array::step_axis_attribute), common));
            }
        }
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
            const std::string name = places_[i].steps.empty() ? "" : arrays_[i].axis_names.front();
            const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
            if (!name.empty() && name != common && stem != (common.empty() ? "step" : common) + '_') {
                contents_.account.omit(
                    fmt::format("the name '{}' of the steps of '{}' is left out", name, arrays_[i].path));
            }
        }
    }

    // The sink names every axis, and renames one whose name also stands for another length, a group or the steps.
    void mark_axis_names(const std::set<std::string>& groups) {
        std::map<std::string, std::set<std::int64_t>> lengths;
        std::set<std::string> step_names;
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
            const StoredArray& array = arrays_[i];
            for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
                if (axis == 0 && !places_[i].steps.empty()) {
                    step_names.insert(array.axis_names[axis]);
                } else {
                    lengths[axis_path(array, axis)].insert(array.shape[axis]);
                }
            }
        }
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
            const StoredArray& array = arrays_[i];
            const std::size_t first = places_[i].steps.empty() ? 0 : 1;
            bool would_change = false;
            for (std::size_t axis = first; axis < array.shape.size(); ++axis) {
                const std::string& name = array.axis_names[axis];
                would_change = would_change || name.empty() || name.find('\0') != std::string::npos ||
                               step_names.contains(name) || groups.contains(axis_path(array, axis)) ||
                               lengths.at(axis_path(array, axis)).size() > 1;
            }
            if (would_change) {
                contents_.variables[i].attributes.push_back(
                    Attribute::text(std::string(axes_mark), axes_text(array, first)));
            }
        }
    }

    const Context* context_;
    std::string name_;
    mutable ChunkReader reader_;
    std::shared_ptr<ChunkKeeper> keeper_;
    mutable std::vector<Progress> progress_;
    std::vector<StoredArray> arrays_;
    std::vector<Place> places_;
    /// Of all its arrays.
    std::vector<std::string> folders_;
    array::Contents contents_;
    std::int64_t items_ = 0;
    bool is_stray_piece_ = false;
    mutable std::once_flag measured_;
    mutable std::uint64_t size_on_disk_ = 0;
};

std::string folder_of(const InputFile& file) {
    const std::string leaf = gridded::leaf_of(file.name());
    if (!is_metadata(leaf, 3) && (!is_metadata(leaf, 2) || leaf == zarr2::attributes)) {
        fail(Fault::wrong_format, "{}: a Zarr store is read by the name of its folder", file.name());
    }
    return leaf == file.name() ? "." : file.name().substr(0, std::max<std::size_t>(file.name().rfind('/'), 1));
}

}  // namespace

array::Sources open(const Context& context, std::span<const InputPointer> files, const ArrayInputOptions& options) {
    std::vector<tiling::WholeSource> sources(files.size());
    const auto keeper = std::make_shared<ChunkKeeper>(context);
    parallel_for(context, files.size(), [&](std::size_t i) {
        try {
            auto source = std::make_unique<ZarrSource>(context, folder_of(*files[i]), keeper, options.wants_steps);
            const bool is_stray_piece = source->is_stray_piece();
            sources[i] = {std::move(source), files[i], is_stray_piece};
        } catch (const Error& error) {
            context.salvage_or_throw(error, "left out");
        }
    });
    std::erase_if(sources, [](const tiling::WholeSource& one) { return !one.source; });
    return tiling::place_sources(context, std::move(sources), options);
}

}  // namespace muster::formats::zarr
