#include <muster/formats/array_formats.hpp>

#include <muster/array/native/sink.hpp>
#include <muster/array/native/source.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/input_order.hpp>
#include <muster/container/file_header.hpp>
#include <muster/formats/array/adios/adios.hpp>
#include <muster/formats/array/flat/fortran.hpp>
#include <muster/formats/array/flat/npy.hpp>
#include <muster/formats/array/flat/raw.hpp>
#include <muster/formats/array/hdf5/placement.hpp>
#include <muster/formats/array/hdf5/sinks.hpp>
#include <muster/formats/array/hdf5/sources.hpp>
#include <muster/formats/array/mitgcm/mitgcm.hpp>
#include <muster/formats/array/placing/manifest.hpp>
#include <muster/formats/array/placing/place.hpp>
#include <muster/formats/array/zarr/zarr.hpp>
#include <muster/formats/array_traits.hpp>

#include <ranges>

namespace muster::formats {
namespace {

// A format's files are opened one by one, or are pieces that have to be placed, or are opened as a set.
struct ArrayRow {
    std::unique_ptr<array::Source> (*open)(const Context&, const InputPointer&, bool keeps_parts) = nullptr;
    const PieceFormat* pieces = nullptr;
    OpenArraySet* open_set = nullptr;
    CreateArraySink* create = nullptr;
    ArrayTraits traits;
};
struct ArrayFormat : Format, ArrayRow {};

using Model = ArrayTraits::Model;

bool is_native(ByteView head) { return container::looks_like(container::FileKind::array, head); }

constexpr ArrayFormat mar_format{
    {"mar", "muster arrays", Half::array, ".mar", is_native, true, true},
    {.open = array::open_native, .create = array::create_native, .traits = {.model = Model::whole}}};
constexpr ArrayFormat npy_format{
    {"npy", "NumPy array", Half::array, ".npy", npy::recognise, true, true},
    {.pieces = &npy::pieces, .create = npy::create, .traits = {.model = Model::one_array}}};
constexpr ArrayFormat raw_format{{"raw", "bare elements", Half::array, ".raw .bin", nullptr, true, true},
                                 {.pieces = &raw::pieces, .create = raw::create}};
constexpr ArrayFormat fortran_format{
    {"fortran", "Fortran unformatted sequential", Half::array, "", nullptr, true, false}, {.pieces = &fortran::pieces}};
constexpr ArrayFormat netcdf_format{{"netcdf", "netCDF, whole or in tiles", Half::array, ".nc .nc4",
                                     hdf5::recognise_netcdf, true, true, &hdf5::hdf5_module},
                                    {.open_set = hdf5::open,
                                     .create = hdf5::create_netcdf,
                                     .traits = {.model = Model::fixed_arrays, .has_coordinates = true}}};
constexpr ArrayFormat hdf5_format{
    {"hdf5", "HDF5", Half::array, ".h5 .hdf5", hdf5::recognise, true, true, &hdf5::hdf5_module},
    {.open_set = hdf5::open, .create = hdf5::create, .traits = {.model = Model::fixed_arrays}}};
constexpr ArrayFormat zarr_format{
    {"zarr", "Zarr 3", Half::array, ".zarr", zarr::recognise, true, true, nullptr, zarr::is_store},
    {.open_set = zarr::open,
     .create = zarr::create,
     .traits = {.model = Model::fixed_arrays, .has_coordinates = true}}};
constexpr ArrayFormat mitgcm_format{
    {"mds", "MITgcm .meta and .data", Half::array, "", mitgcm::recognise, true, false},
    {.open_set = mitgcm::open, .traits = {.model = Model::fixed_arrays, .lacks_axis_names = true}}};
constexpr ArrayFormat adios_format{
    {"bp", "ADIOS BP3, BP4 and BP5", Half::array, "", adios::recognise, true, false, &adios::reader},
    {.open_set = adios::open, .traits = {.model = Model::whole}}};

constexpr std::array<const Format*, 9> rows{&mar_format,  &npy_format,  &raw_format,    &fortran_format, &netcdf_format,
                                            &hdf5_format, &zarr_format, &mitgcm_format, &adios_format};

bool describes_bytes(const Placing& placing) {
    return !placing.name.empty() || placing.type || placing.skip > 0 || !placing.records.empty() || placing.single;
}

bool places_anything(const Placing& placing) {
    return describes_bytes(placing) || placing.shape || !placing.ghost.empty() || !placing.grid.empty() ||
           placing.order != array::Order::c || !placing.offset_attribute.empty() || !placing.shape_attribute.empty();
}

void check_options(const Placing& placing) {
    if (!placing.grid.empty() && !placing.manifest.empty()) {
        fail(Fault::usage, "--grid and --manifest both place the pieces: give one of them");
    }
    if (!placing.offset_attribute.empty() && (!placing.grid.empty() || !placing.manifest.empty())) {
        fail(Fault::usage, "--offset-attr places the pieces, so --grid and --manifest do not go with it");
    }
    if (placing.grid_order && placing.grid.empty()) {
        fail(Fault::usage, "--grid-order needs --grid");
    }
    if (placing.records.empty() && placing.skip_records > 0) {
        fail(Fault::usage, "--skip-records needs --records");
    }
    if (!placing.records.empty() && (placing.type || !placing.name.empty())) {
        fail(Fault::usage, "--records gives the names and types, so --name and --dtype do not go with it");
    }
}

// Names with a step and a rank differ in two numbers. Those of one step differ in one, and so can be put in order.
std::vector<Input> in_order_within_steps(const Context& context, std::span<const Input> inputs,
                                         const std::string& pattern) {
    std::vector<Input> ordered;
    std::map<array::Step, std::vector<Input>> by_step;
    for (const Input& input : inputs) {
        (input.from_directory ? ordered : by_step[array::step_in_name(input.file->name(), pattern)]).push_back(input);
    }
    if (!ordered.empty()) {
        return {inputs.begin(), inputs.end()};
    }
    for (auto& [step, set] : by_step) {
        const auto name_of = [](const Input& input) { return input.file->name(); };
        std::vector<std::string> names;
        std::ranges::transform(set, std::back_inserter(names), name_of);
        if (needs_natural_order(names)) {
            std::ranges::stable_sort(set, naturally_before, name_of);
            set.front().is_reordered = true;
        }
        if (step == by_step.begin()->first) {
            note_order(context, set);
        }
        ordered.insert(ordered.end(), set.begin(), set.end());
    }
    return ordered;
}

class Opener {
public:
    Opener(const Context& context, const ArrayInputOptions& options)
        : context_(&context), options_(&options), placing_(&options.placing) {}

    array::Sources open(std::span<const Input> inputs) {
        if (placing_->manifest.empty()) {
            sort_by_format(inputs, fallback(placing_->type.has_value()), true);
        } else {
            take_manifest(inputs);
        }
        check_placing_is_used();
        std::ranges::sort(pieces_, {}, &Piece::position);
        for (const Piece& piece : pieces_) {
            piece.file->spool(context_->tmpdir);
        }
        parallel_for(*context_, pieces_.size(), [&](std::size_t i) {
            if (pieces_[i].format->probe != nullptr) {
                pieces_[i].format->probe(pieces_[i]);
            }
        });
        if (!pieces_.empty()) {
            place(*context_, pieces_, *placing_, options_->join);
        }
        std::vector<array::Sources> sources(positions_);
        for (const Set& set : sets_) {
            const auto files = std::views::values(set.files);
            sources[set.files.begin()->first] = set.open(*context_, std::vector(files.begin(), files.end()), *options_);
        }
        if (!dataset_rows_.empty()) {
            sources[dataset_rows_.front().position] = hdf5::open_rows(*context_, dataset_rows_, *options_);
        }
        parallel_for(*context_, pieces_.size() + whole_files_.size(), [&](std::size_t i) {
            try {
                if (i < pieces_.size()) {
                    sources[pieces_[i].position].push_back(pieces_[i].format->open(*context_, pieces_[i], *placing_));
                } else {
                    const WholeFile& whole = whole_files_[i - pieces_.size()];
                    sources[whole.position].push_back(
                        whole.format->open(*context_, whole.file, options_->join.accepts_missing()));
                }
            } catch (const Error& error) {
                context_->salvage_or_throw(error, "left out");
            }
        });
        array::Sources all;
        for (array::Sources& some : sources) {
            std::ranges::move(some, std::back_inserter(all));
        }
        return all;
    }

private:
    struct WholeFile {
        InputPointer file;
        const ArrayFormat* format;
        std::size_t position;
    };

    struct Set {
        OpenArraySet* open;
        /// By their positions.
        std::map<std::size_t, InputPointer> files;
    };

    [[nodiscard]] const std::string& name_of_a_whole_input() const {
        return (sets_.empty() ? whole_files_.front().file : sets_.front().files.begin()->second)->name();
    }

    void check_placing_is_used() const {
        const auto set = std::ranges::find(sets_, &hdf5::open, &Set::open);
        if (set == sets_.end() && dataset_rows_.empty()) {
            if (pieces_.empty() && places_anything(*placing_)) {
                throw Error(Fault::usage,
                            name_of_a_whole_input() + ": says itself what it holds and where that belongs",
                            "--name, --dtype, --shape, --grid and the like are for raw, .npy, Fortran and HDF5 pieces");
            }
            if (!placing_->offset_attribute.empty() || !placing_->shape_attribute.empty()) {
                fail(Fault::usage, "--offset-attr and --shape-attr are for HDF5 files, and no input is one");
            }
            return;
        }
        const std::string& name =
            (set == sets_.end() ? dataset_rows_.front().file : set->files.begin()->second)->name();
        if (pieces_.empty() && describes_bytes(*placing_)) {
            throw Error(Fault::usage, name + ": says itself what it holds",
                        "-v picks a variable; --name, --dtype, --skip and --records are for raw and Fortran pieces");
        }
        if (pieces_.empty() && places_anything(*placing_) && !hdf5::places_pieces(*placing_)) {
            throw Error(Fault::usage, name + ": the options describe pieces, and none says where they belong",
                        "give --offset-attr, --grid or --manifest");
        }
    }

    void add_set(const FormatGroup& group, std::size_t first) {
        OpenArraySet* const open_set = static_cast<const ArrayFormat*>(group.format)->open_set;
        auto set = std::ranges::find(sets_, open_set, &Set::open);
        if (set == sets_.end()) {
            set = sets_.insert(set, {.open = open_set});
        }
        for (std::size_t i = 0; i < group.files.size(); ++i) {
            group.files[i]->spool(context_->tmpdir);
            set->files[first + group.positions[i]] = group.files[i];
        }
    }

    [[nodiscard]] std::string_view fallback(bool may_be_raw) const {
        if (!placing_->records.empty()) {
            return fortran_format.name;
        }
        return may_be_raw ? raw_format.name : "";
    }

    void sort_by_format(std::span<const Input> inputs, std::string_view otherwise, bool takes_pieces) {
        const std::size_t first = positions_;
        const std::vector<FormatGroup> groups =
            group_by_format(*context_, Half::array, inputs, options_->from, otherwise);
        require_any(groups, Half::array);
        for (const FormatGroup& group : groups) {
            const auto* format = static_cast<const ArrayFormat*>(group.format);
            if (format->open_set == hdf5::open && !takes_pieces) {
                fail(Fault::conflict, "{}: has no row in {}", group.files.front()->name(), placing_->manifest);
            }
            if (format->open_set != nullptr) {
                add_set(group, first);
                positions_ += group.files.size();
                continue;
            }
            for (std::size_t i = 0; i < group.files.size(); ++i, ++positions_) {
                if (format->pieces == nullptr) {
                    whole_files_.push_back({group.files[i], format, first + group.positions[i]});
                } else if (takes_pieces) {
                    pieces_.push_back({.file = group.files[i],
                                       .format = format->pieces,
                                       .position = first + group.positions[i],
                                       .name = placing_->name,
                                       .stored = placing_->type,
                                       .skip = placing_->skip});
                } else {
                    fail(Fault::conflict, "{}: has no row in {}", group.files[i]->name(), placing_->manifest);
                }
            }
        }
    }

    void take_manifest(std::span<const Input> inputs) {
        pieces_ = read_manifest(*placing_, options_->output);
        positions_ = pieces_.size();
        const auto key = [](FileIdentity identity) { return std::pair(identity.device, identity.inode); };
        std::set listed{key(status_of(placing_->manifest).identity)};
        std::vector<Input> files;
        for (const Piece& piece : pieces_) {
            piece.file->spool(context_->tmpdir);
            files.push_back({.file = piece.file});
            listed.insert(key(piece.file->identity()));
        }
        for (const FormatGroup& group :
             group_by_format(*context_, Half::array, files, options_->from, fallback(true))) {
            const auto* format = static_cast<const ArrayFormat*>(group.format);
            if (format->pieces == nullptr && format->open_set != hdf5::open) {
                fail(Fault::usage, "{}: says itself where it belongs, so it cannot be in a manifest",
                     group.files.front()->name());
            }
            for (const std::size_t position : group.positions) {
                pieces_[position].format = format->pieces;
                pieces_[position].position = position;
            }
        }
        const auto has_datasets = [](const Piece& piece) { return piece.format == nullptr; };
        std::ranges::copy_if(pieces_, std::back_inserter(dataset_rows_), has_datasets);
        std::erase_if(pieces_, has_datasets);
        std::vector<Input> others;
        for (const Input& input : inputs) {
            if (listed.contains(key(input.file->identity()))) {
                continue;
            }
            if (input.from_directory && recognise(*input.file) != &mar_format) {
                context_->omit(fmt::format("{}: has no row in {}; left out", input.file->name(), placing_->manifest));
            } else {
                others.push_back(input);
            }
        }
        if (!others.empty()) {
            sort_by_format(others, raw_format.name, false);
        }
    }

    const Context* context_;
    const ArrayInputOptions* options_;
    const Placing* placing_;
    std::vector<Piece> pieces_;
    /// The manifest's rows for HDF5 and netCDF files.
    std::vector<Piece> dataset_rows_;
    std::vector<WholeFile> whole_files_;
    std::vector<Set> sets_;
    std::size_t positions_ = 0;
};

}  // namespace

std::span<const Format* const> array_formats() { return rows; }

const ArrayTraits& traits_of(const Format& format) { return static_cast<const ArrayFormat&>(format).traits; }

ArrayTraits traits_of(const array::Dataset& dataset) {
    ArrayTraits most{.lacks_axis_names = true};
    for (const auto& source : dataset.sources()) {
        const auto* const row = std::ranges::find(rows, source->contents().format, &Format::name);
        const ArrayTraits& own = row == rows.end() ? mar_format.traits : traits_of(**row);
        most.model = std::max(most.model, own.model);
        most.lacks_axis_names = most.lacks_axis_names && (own.lacks_axis_names || !own.has_names());
    }
    return most;
}

array::Dataset open_arrays(const Context& context, std::span<const Input> inputs, const ArrayInputOptions& options) {
    check_options(options.placing);
    std::vector<Input> by_step;
    if (options.placing.grid.empty() ? options.join.concat || options.join.overlap != array::Overlap::refuse
                                     : options.join.step_pattern.empty()) {
        note_order(context, inputs);
    } else if (!options.placing.grid.empty()) {
        inputs = by_step = in_order_within_steps(context, inputs, options.join.step_pattern);
    }
    array::Sources sources = Opener(context, options).open(inputs);
    return {context, std::move(sources), options.join};
}

std::unique_ptr<array::Sink> create_array_sink(const Context& context, const Format& format, OutputFile& output) {
    return static_cast<const ArrayFormat&>(format).create(context, output);
}

}  // namespace muster::formats
