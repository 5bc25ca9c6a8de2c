#include <muster/formats/array_files.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/array/native/sink.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/input_order.hpp>
#include <muster/formats/array/flat/fortran.hpp>
#include <muster/formats/array/flat/raw.hpp>
#include <muster/formats/array/gridded/write/sink.hpp>
#include <muster/formats/array/placing/manifest.hpp>
#include <muster/formats/array/placing/place.hpp>

#include <ranges>
#include <set>

namespace muster::formats {
namespace {

bool describes_bytes(const Placing& placing) {
    return !placing.name.empty() || placing.type || placing.skip > 0 || !placing.records.empty() || placing.single;
}

bool places_anything(const Placing& placing) {
    return describes_bytes(placing) || placing.shape || !placing.ghost.empty() || !placing.grid.empty() ||
           placing.order != array::Order::c || !placing.offset_attribute.empty() || !placing.shape_attribute.empty() ||
           !placing.axes.empty();
}

// With --axes, a grid that goes by names is one that has a number for each of them.
Placing with_grid_by_position(Placing placing) {
    array::Coords grid;
    std::size_t next = 0;
    for (const std::string& name : placing.axes) {
        grid.push_back(next < placing.grid_axes.size() && name == placing.grid_axes[next] ? placing.grid[next++] : 1);
    }
    if (next < placing.grid_axes.size()) {
        fail(Fault::usage, "--grid: '{}' is not among --axes, or not in their order", placing.grid_axes[next]);
    }
    placing.grid = std::move(grid);
    placing.grid_axes.clear();
    return placing;
}

void check_options(const Placing& placing) {
    if (!array::fits(placing.grid, 1) || array::volume(placing.grid) == 0 ||
        (!placing.grid_axes.empty() && placing.grid_axes.size() != placing.grid.size())) {
        fail(Fault::usage, "--grid: there can be no grid of {}", array::to_text(placing.grid));
    }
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
        // The files of each variable follow one another.
        for (auto first = set.begin(); first != set.end();) {
            const auto name_of = [](const Input& input) { return input.file->name(); };
            const auto last = std::find_if(first, set.end(), [&](const Input& input) {
                return !differ_only_in_numbers(name_of(*first), name_of(input));
            });
            std::vector<std::string> names;
            std::transform(first, last, std::back_inserter(names), name_of);
            if (needs_natural_order(names)) {
                std::ranges::stable_sort(first, last, naturally_before, name_of);
                first->is_reordered = true;
            }
            first = last;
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
        // A piece is slow to move, and those of one format are in order already.
        if (!std::ranges::is_sorted(pieces_, {}, &Piece::position)) {
            std::ranges::sort(pieces_, {}, &Piece::position);
        }
        for (const Piece& piece : pieces_) {
            piece.file->spool(context_->tmpdir);
        }
        parallel_for(*context_, pieces_.size(), [&](std::size_t i) {
            if (pieces_[i].format->probe != nullptr) {
                pieces_[i].format->probe(pieces_[i]);
            }
        });
        if (!pieces_.empty()) {
            place_files(*context_, pieces_, *placing_, options_->join);
        }
        std::vector<array::Sources> sources(positions_);
        for (const Set& set : sets_) {
            const auto files = std::views::values(set.files);
            sources[set.files.begin()->first] =
                set.format->open_set(*context_, std::vector(files.begin(), files.end()), *options_);
        }
        if (!dataset_rows_.empty()) {
            sources[dataset_rows_.front().position] = open_rows_(*context_, dataset_rows_, *options_);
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
        /// That of its first files.
        const ArrayFormat* format;
        /// By their positions.
        std::map<std::size_t, InputPointer> files;
    };

    [[nodiscard]] const std::string& name_of_a_whole_input() const {
        return (sets_.empty() ? whole_files_.front().file : sets_.front().files.begin()->second)->name();
    }

    void check_placing_is_used() const {
        const auto set = std::ranges::find_if(sets_, [](const Set& one) { return one.format->open_rows != nullptr; });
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
        // Coordinates may place pieces that have ghost cells, or get their names from --axes.
        if (pieces_.empty() &&
            (placing_->shape || !placing_->shape_attribute.empty() ||
             (placing_->order != array::Order::c && placing_->axes.empty() && placing_->ghost.empty())) &&
            !places_pieces(*placing_)) {
            throw Error(Fault::usage, name + ": the options describe pieces, and none says where they belong",
                        "give --offset-attr, --grid or --manifest");
        }
    }

    void add_set(const FormatGroup& group, std::size_t first) {
        const ArrayFormat& format = as_array_format(*group.format);
        auto set = std::ranges::find(sets_, format.open_set, [](const Set& one) { return one.format->open_set; });
        if (set == sets_.end()) {
            set = sets_.insert(set, {.format = &format});
        }
        for (std::size_t i = 0; i < group.files.size(); ++i) {
            group.files[i]->spool(context_->tmpdir);
            set->files[first + group.positions[i]] = group.files[i];
        }
    }

    [[nodiscard]] std::string_view fallback(bool may_be_raw) const {
        if (!placing_->records.empty()) {
            return fortran::format.name;
        }
        return may_be_raw ? raw::format.name : "";
    }

    void sort_by_format(std::span<const Input> inputs, std::string_view otherwise, bool takes_pieces) {
        const std::size_t first = positions_;
        const std::vector<FormatGroup> groups =
            group_by_format(*context_, Half::array, inputs, options_->from, otherwise);
        require_any(groups, Half::array);
        for (const FormatGroup& group : groups) {
            const auto* format = &as_array_format(*group.format);
            if (format->open_rows != nullptr && !takes_pieces) {
                fail(Fault::conflict, "{}: has no row in {}", group.files.front()->name(), placing_->manifest);
            }
            if (format->open_set != nullptr) {
                add_set(group, first);
                positions_ += group.files.size();
                continue;
            }
            pieces_.reserve(pieces_.size() + (format->pieces != nullptr ? group.files.size() : 0));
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
            const auto* format = &as_array_format(*group.format);
            if (format->pieces == nullptr && format->open_rows == nullptr) {
                fail(Fault::usage, "{}: says itself where it belongs, so it cannot be in a manifest",
                     group.files.front()->name());
            }
            open_rows_ = format->open_rows != nullptr ? format->open_rows : open_rows_;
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
            if (input.from_directory && recognise(*input.file) != formats_of(Half::array).front()) {
                context_->omit(fmt::format("{}: has no row in {}; left out", input.file->name(), placing_->manifest));
            } else {
                others.push_back(input);
            }
        }
        if (!others.empty()) {
            sort_by_format(others, raw::format.name, false);
        }
    }

    const Context* context_;
    const ArrayInputOptions* options_;
    const Placing* placing_;
    std::vector<Piece> pieces_;
    /// The manifest's rows for files that hold named arrays, and what opens them.
    std::vector<Piece> dataset_rows_;
    OpenManifestRows* open_rows_ = nullptr;
    std::vector<WholeFile> whole_files_;
    std::vector<Set> sets_;
    std::size_t positions_ = 0;
};

}  // namespace

array::Dataset open_arrays(const Context& context, std::span<const Input> inputs, const ArrayInputOptions& given) {
    ArrayInputOptions options = given;
    check_options(options.placing);
    if (!options.placing.axes.empty() && !options.placing.grid_axes.empty()) {
        options.placing = with_grid_by_position(options.placing);
    }
    options.wants_steps =
        options.wants_steps || options.join.concat || (inputs.size() > 1 && options.join.step_pattern.empty());
    std::vector<Input> by_step;
    if (options.placing.grid.empty() ? options.join.concat || options.join.overlap != array::Overlap::refuse
                                     : options.join.step_pattern.empty()) {
        note_order(context, inputs);
    } else if (!options.placing.grid.empty()) {
        inputs = by_step = in_order_within_steps(context, inputs, options.join.step_pattern);
    }
    return array::join_sources(
        context, [&](const Context& own) { return Opener(own, options).open(inputs); }, options.join);
}

std::unique_ptr<array::Sink> create_array_sink(const Context& context, const Format& format, OutputFile& output) {
    if (CreateArrayStore* create_store = as_array_format(format).create_store) {
        const gridded::Site site = gridded::Site::of(output);
        return gridded::create_sink(site, create_store(context, site));
    }
    return as_array_format(format).create(context, output);
}

std::vector<std::shared_ptr<void>> keep_helpers(const Context& context) {
    std::vector<std::shared_ptr<void>> kept;
    for (const Format* format : formats_of(Half::array)) {
        if (const auto keep = as_array_format(*format).keep_helpers) {
            kept.push_back(keep(context));
        }
    }
    return kept;
}

void write_as_is(const array::Dataset& dataset, const Format& format, OutputFile& output,
                 const array::Request& request) {
    if (!is_native(format)) {
        fail(Fault::usage, "the output must be in the native format, .mar");
    }
    array::copy_as_is(dataset, *array::create_native(dataset.context(), output), request);
}

}  // namespace muster::formats
