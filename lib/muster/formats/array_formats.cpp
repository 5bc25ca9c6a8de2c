#include <muster/formats/array_formats.hpp>

#include <muster/array/native_sink.hpp>
#include <muster/array/native_source.hpp>
#include <muster/base/fail.hpp>
#include <muster/container/file_header.hpp>
#include <muster/formats/bp/bp.hpp>
#include <muster/formats/fortran/fortran.hpp>
#include <muster/formats/hdf5/sinks.hpp>
#include <muster/formats/hdf5/sources.hpp>
#include <muster/formats/mds/mds.hpp>
#include <muster/formats/npy/npy.hpp>
#include <muster/formats/pieces/manifest.hpp>
#include <muster/formats/pieces/place.hpp>
#include <muster/formats/raw/raw.hpp>
#include <muster/formats/zarr/zarr.hpp>

namespace muster::formats {
namespace {

// A format's files are opened one by one, or are pieces that have to be placed, or are opened as a set.
struct ArrayFormat : Format {
    std::unique_ptr<array::Source> (*open)(const Context&, const InputPointer&);
    const PieceFormat* pieces;
    CreateArraySink* create;
    OpenArraySet* open_set = nullptr;
};

bool is_native(ByteView head) { return container::looks_like(container::FileKind::array, head); }

constexpr ArrayFormat mar_format{{"mar", "muster arrays", Half::array, ".mar", is_native, true, true},
                                 array::open_native,
                                 nullptr,
                                 array::create_native};
constexpr ArrayFormat npy_format{
    {"npy", "NumPy array", Half::array, ".npy", npy::recognise, true, true}, nullptr, &npy::pieces, npy::create};
constexpr ArrayFormat raw_format{
    {"raw", "bare elements", Half::array, ".raw .bin", nullptr, true, true}, nullptr, &raw::pieces, raw::create};
constexpr ArrayFormat fortran_format{
    {"fortran", "Fortran unformatted sequential", Half::array, "", nullptr, true, false},
    nullptr,
    &fortran::pieces,
    nullptr};
constexpr ArrayFormat netcdf_format{{"netcdf", "netCDF, whole or in tiles", Half::array, ".nc .nc4",
                                     hdf5::recognise_netcdf, true, true, &hdf5::hdf5_module},
                                    nullptr,
                                    nullptr,
                                    hdf5::create_netcdf,
                                    hdf5::open_netcdf};
constexpr ArrayFormat hdf5_format{
    {"hdf5", "HDF5", Half::array, ".h5 .hdf5", hdf5::recognise, true, true, &hdf5::hdf5_module},
    nullptr,
    nullptr,
    hdf5::create,
    hdf5::open};
constexpr ArrayFormat zarr_format{
    {"zarr", "Zarr 3", Half::array, ".zarr", zarr::recognise, true, true, nullptr, zarr::is_store},
    nullptr,
    nullptr,
    zarr::create,
    zarr::open};
constexpr ArrayFormat mds_format{{"mds", "MITgcm .meta and .data", Half::array, "", mds::recognise, true, false},
                                 nullptr,
                                 nullptr,
                                 nullptr,
                                 mds::open};
constexpr ArrayFormat bp_format{
    {"bp", "ADIOS BP3, BP4 and BP5", Half::array, "", bp::recognise, true, false, &bp::reader},
    nullptr,
    nullptr,
    nullptr,
    bp::open};

constexpr std::array<const Format*, 9> rows{&mar_format,  &npy_format,  &raw_format, &fortran_format, &netcdf_format,
                                            &hdf5_format, &zarr_format, &mds_format, &bp_format};

bool places_anything(const Placing& placing) {
    return !placing.name.empty() || placing.type || placing.shape || placing.skip > 0 || !placing.ghost.empty() ||
           !placing.grid.empty() || !placing.records.empty() || placing.order != array::Order::c || placing.single ||
           !placing.offset_attribute.empty() || !placing.shape_attribute.empty();
}

void check_options(const Placing& placing) {
    if (!placing.grid.empty() && !placing.manifest.empty()) {
        fail(Fault::usage, "--grid and --manifest both place the pieces: give one of them");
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
            sources[set.position] = set.format->open_set(*context_, set.files, *options_);
        }
        parallel_for(*context_, pieces_.size() + whole_files_.size(), [&](std::size_t i) {
            try {
                if (i < pieces_.size()) {
                    sources[pieces_[i].position].push_back(pieces_[i].format->open(*context_, pieces_[i], *placing_));
                } else {
                    const WholeFile& whole = whole_files_[i - pieces_.size()];
                    sources[whole.position].push_back(whole.format->open(*context_, whole.file));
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
        std::vector<InputPointer> files;
        const ArrayFormat* format;
        std::size_t position;
    };

    void check_placing_is_used() const {
        const bool has_hdf5 = std::ranges::count(sets_, &hdf5_format, &Set::format) > 0;
        if (pieces_.empty() && !has_hdf5 && places_anything(*placing_)) {
            throw Error(Fault::usage,
                        (sets_.empty() ? whole_files_.front().file : sets_.front().files.front())->name() +
                            ": says itself what it holds and where that belongs",
                        "--name, --dtype, --shape, --grid and the like are for raw, .npy, Fortran and HDF5 pieces");
        }
    }

    void add_set(const FormatGroup& group, std::size_t first) {
        for (const InputPointer& file : group.files) {
            file->spool(context_->tmpdir);
        }
        sets_.push_back({group.files, static_cast<const ArrayFormat*>(group.format), first + group.positions.front()});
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
            const PieceFormat* format = static_cast<const ArrayFormat*>(group.format)->pieces;
            if (format == nullptr) {
                fail(Fault::usage, "{}: says itself where it belongs, so it cannot be in a manifest",
                     group.files.front()->name());
            }
            for (const std::size_t position : group.positions) {
                pieces_[position].format = format;
                pieces_[position].position = position;
            }
        }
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
    std::vector<WholeFile> whole_files_;
    std::vector<Set> sets_;
    std::size_t positions_ = 0;
};

}  // namespace

std::span<const Format* const> array_formats() { return rows; }

array::Dataset open_arrays(const Context& context, std::span<const Input> inputs, const ArrayInputOptions& options) {
    check_options(options.placing);
    array::Sources sources = Opener(context, options).open(inputs);
    return {context, std::move(sources), options.join};
}

std::unique_ptr<array::Sink> create_array_sink(const Context& context, const Format& format, OutputFile& output) {
    return static_cast<const ArrayFormat&>(format).create(context, output);
}

}  // namespace muster::formats
