#include <muster/formats/array/tiling/by_coordinates.hpp>

#include <muster/array/join/step_labels.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/formats/array/tiling/dimension.hpp>
#include <muster/formats/array/tiling/grid_axes.hpp>

#include <fmt/ranges.h>

namespace muster::formats::tiling {
namespace {

using array::Coords;

class CoordinatePlacer {
public:
    CoordinatePlacer(const Context& context, std::vector<Tile> tiles, const ArrayInputOptions& options)
        : context_(&context), tiles_(std::move(tiles)), options_(&options), digests_(tiles_.size()) {}

    void run() {
        trim_ghosts();
        find_dimensions();
        if (dimensions_.empty() || are_steps_of_a_moving_grid()) {
            return;
        }
        keep_dimensions_that_divide();
        for (auto& [name, dimension] : dimensions_) {
            dimension.require_one_unit();
            dimension.join(*context_);
            check_gaps(dimension);
            const auto length = std::ssize(dimension.axis.values);
            const auto is_whole = [&](const Dimension::Member& member) {
                return member.coordinate->shape.front() == length;
            };
            if (!std::ranges::all_of(dimension.members, is_whole)) {
                lengths_[name] = length;
                std::ranges::for_each(dimension.members, [&](const Dimension::Member& member) {
                    spans_[member.coordinate] = {member.start, member.coordinate->shape.front(), length};
                });
            }
        }
        if (!lengths_.empty()) {
            std::ranges::for_each(tiles_, [&](const Tile& tile) { place_parts(tile); });
            complete_staggered_axes();
            number_ranks();
        }
        for (const auto& [name, dimension] : dimensions_) {
            dimension.settle_values();
        }
    }

private:
    /// A tile's cells of a divided axis.
    struct Span {
        std::int64_t start = 0;
        std::int64_t count = 0;
        std::int64_t whole = 0;
    };

    void trim_ghosts() const {
        std::size_t most_axes = 0;
        for (const Tile& tile : std::span(tiles_).first(options_->placing.ghost.empty() ? 0 : tiles_.size())) {
            for (const Part& part : tile.file->parts) {
                most_axes = std::max(most_axes, tile.is_data(part) ? part.variable->axis_names.size() : 0);
            }
        }
        if (most_axes > 0) {
            const std::size_t count = options_->placing.ghost.size();
            if (const GridAxes axes(tiles_, count > 1 ? count : most_axes); !axes.empty()) {
                axes.trim_ghosts(tiles_, options_->placing);
            } else {
                fail(Fault::usage, "--ghost has {} axes, and no variable has so many", count);
            }
        }
    }

    void find_dimensions() {
        parallel_for(*context_, tiles_.size(), [&](std::size_t i) {
            for (const auto& [name, coordinate] : tiles_[i].coordinates) {
                digests_[i][name] = digest_of(*context_, *coordinate);
            }
        });
        for (std::size_t i = 0; i < tiles_.size(); ++i) {
            for (const auto& [name, digest] : digests_[i]) {
                dimensions_[name].members.push_back({&tiles_[i], tiles_[i].coordinates.at(name), digest});
            }
        }
        std::erase_if(dimensions_, [](const auto& entry) { return !entry.second.varies(); });
    }

    // --concat makes a step of each file that has none, unless the same tiles come round again.
    [[nodiscard]] bool are_steps_of_a_moving_grid() const {
        const auto has_steps = [](const Tile& tile) {
            return std::ranges::any_of(tile.file->parts, [](const Part& part) { return part.steps != nullptr; });
        };
        if (!options_->join.concat || std::ranges::any_of(tiles_, has_steps)) {
            return false;
        }
        std::set<std::map<std::string_view, std::uint64_t>> seen;
        for (std::size_t i = 0; i < digests_.size(); ++i) {
            if (!seen.insert(digests_[i]).second && digests_[i] != digests_[i - 1]) {
                return false;
            }
        }
        return true;
    }

    // A dimension divides if some variable has different stretches of it at one step. Otherwise its name stands for the
    // grids of different variables or steps.
    void keep_dimensions_that_divide() {
        const array::JoinOptions& join = options_->join;
        std::map<std::tuple<std::string_view, std::string_view, array::Step>, std::uint64_t> first_digests;
        std::set<std::string_view> with_data;
        std::set<std::string_view> dividing;
        for (std::size_t i = 0; i < tiles_.size(); ++i) {
            const Tile& tile = tiles_[i];
            const array::Step step =
                join.step_pattern.empty() ? 0 : array::step_in_name(tile.file->name(), join.step_pattern);
            for (const Part& part : tile.file->parts) {
                for (std::size_t axis = 0; axis < part.shape.size(); ++axis) {
                    const Part* coordinate = tile.coordinate_of(part, axis);
                    if (coordinate == nullptr || !dimensions_.contains(coordinate->name())) {
                        continue;
                    }
                    const std::string_view name = coordinate->name();
                    const std::uint64_t digest = digests_[i].at(name);
                    const bool differs =
                        first_digests.try_emplace({name, part.name(), step}, digest).first->second != digest;
                    if (tile.is_data(part) && with_data.insert(name).second) {
                        dividing.erase(name);
                    }
                    if (differs && (tile.is_data(part) || !with_data.contains(name))) {
                        dividing.insert(name);
                    }
                }
            }
        }
        std::erase_if(dimensions_, [&](const auto& entry) {
            const auto& [name, dimension] = entry;
            if (!dividing.contains(name) && join.overlap != array::Overlap::refuse && join.step_pattern.empty()) {
                fail(Fault::conflict,
                     "{}: other files have other variables on another '{}', so --overlap cannot pick one",
                     dimension.members.front().tile->file->name(), name);
            }
            return !dividing.contains(name);
        });
    }

    void check_gaps(Dimension& dimension) const {
        const bool accepts_missing = options_->join.accepts_missing() || options_->only_lists;
        std::set<Gap::Kind> reported;
        for (const Gap& gap : dimension.axis.gaps) {
            if (gap.kind == Gap::Kind::other_grid) {
                throw Error(Fault::conflict, "the tiles lie on different grids: " + gap.text,
                            "if that step is meant, --grid joins them in the order given");
            }
            if (gap.kind == Gap::Kind::missing_cells && !accepts_missing) {
                throw Error(Fault::conflict, "tiles are missing: " + gap.text,
                            "--partial or --fill X goes on without them; if none is missing, as where longitudes cross "
                            "their seam, --grid joins the tiles in the order given");
            }
            if (!reported.insert(gap.kind).second) {
                continue;
            }
            if (gap.kind == Gap::Kind::wide_step) {
                context_->note(gap.text + ", which is a wide step: tiles may be missing there");
            } else {
                context_->omit(fmt::format("tiles are missing: {}; {}", gap.text,
                                           gap.cells > 0 ? "their cells are holes, at evenly spaced coordinates"
                                                         : "the axis has no cells for them"));
            }
        }
        dimension.insert_missing_cells(*context_);
    }

    // For an axis such as "x_stag" that has no coordinate: the tile's span of "x", if the part lacks that.
    [[nodiscard]] const Span* span_beside(const Tile& tile, const Part& part, std::size_t axis) const {
        const std::vector<std::string>& names = part.variable->axis_names;
        for (const auto& [path, coordinate] : tile.coordinates) {
            const std::string& name = coordinate->variable->axis_names.front();
            const auto span = spans_.find(coordinate);
            if (span != spans_.end() && names[axis].starts_with(name) && !tile.is_bounds(part) &&
                (names[axis] == name || std::ranges::count(names, name) == 0) &&
                std::abs(part.box.shape[axis] - span->second.count) <= 1) {
                return &span->second;
            }
        }
        return nullptr;
    }

    void place_parts(const Tile& tile) {
        for (Part& part : tile.file->parts) {
            for (std::size_t axis = 0; axis < part.variable->axis_names.size(); ++axis) {
                const Part* coordinate = tile.coordinate_of(part, axis);
                const auto own = spans_.find(coordinate);
                const Span* span = own != spans_.end()     ? &own->second
                                   : coordinate == nullptr ? span_beside(tile, part, axis)
                                                           : nullptr;
                if (span == nullptr) {
                    continue;
                }
                const std::int64_t extra = part.box.shape[axis] - span->count;
                if (extra < 0 || extra > 1) {
                    throw Error(Fault::conflict,
                                fmt::format("{}: cannot be placed: no coordinate has the {} cells of '{}' along '{}'",
                                            tile.file->name(), part.box.shape[axis], part.name(),
                                            part.variable->axis_names[axis]),
                                "--grid joins the tiles in the order given");
                }
                part.is_placed = true;
                part.box.origin[axis] = span->start;
                part.shape[axis] = span->whole;
                if (extra > 0) {
                    staggered_.emplace(part.name(), axis);
                }
            }
        }
    }

    // Faces are one more than cells, also where the last tile alone has the extra one.
    void complete_staggered_axes() {
        for (const Tile& tile : std::span(tiles_).first(staggered_.empty() ? 0 : tiles_.size())) {
            for (Part& part : tile.file->parts) {
                for (std::size_t axis = 0; axis < part.shape.size(); ++axis) {
                    part.shape[axis] += staggered_.contains({part.name(), axis}) ? 1 : 0;
                }
            }
        }
    }

    // In C order of their places, among the files whose first variable with the most axes is the same.
    void number_ranks() const {
        using Family = std::map<Coords, std::vector<FileParts*>>;
        std::map<std::string_view, Family> families;
        for (const Tile& tile : tiles_) {
            const Part* chief = nullptr;
            for (const Part& part : tile.file->parts) {
                const auto weight = [&](const Part& one) { return std::pair(tile.is_data(one), one.shape.size()); };
                if (part.is_placed) {
                    chief = chief == nullptr || weight(part) > weight(*chief) ? &part : chief;
                }
            }
            if (chief == nullptr) {
                continue;
            }
            Coords place = chief->box.origin;
            for (const auto& [path, coordinate] : tile.coordinates) {
                place.insert(place.end(), {coordinate->box.origin.front(), coordinate->box.end(0)});
            }
            families[chief->name()][place].push_back(tile.file);
        }
        std::size_t most_tiles = 0;
        for (const auto& [name, family] : families) {
            most_tiles = std::max(most_tiles, family.size());
            for (std::int64_t rank = 0; const auto& [place, files] : family) {
                for (FileParts* file : files) {
                    file->identity = {.rank = rank};
                    file->writer = rank;
                    give_scalars_to_rank(*file);
                    if (options_->join.expected_ranks != family.size()) {
                        file->account.doubt(
                            "coordinates do not show whether tiles are missing at an edge; --expect with the number of "
                            "tiles settles it");
                    }
                }
                ++rank;
            }
        }
        std::vector<std::string> lengths;
        for (const auto& [name, length] : lengths_) {
            lengths.push_back(fmt::format("'{}' has {} cells", name, length));
        }
        context_->note(fmt::format("placed {} tiles by their coordinates: {}", most_tiles, fmt::join(lengths, ", ")));
    }

    const Context* context_;
    std::vector<Tile> tiles_;
    const ArrayInputOptions* options_;
    /// For each tile, of each coordinate.
    std::vector<std::map<std::string_view, std::uint64_t>> digests_;
    std::map<std::string_view, Dimension> dimensions_;
    /// Of the dimensions that are divided.
    std::map<std::string_view, std::int64_t> lengths_;
    /// By the coordinate.
    std::map<const Part*, Span> spans_;
    /// Variables, with the axis along which they lie on faces that have no coordinate.
    std::set<std::pair<std::string_view, std::size_t>> staggered_;
};

// Where one piece of a split has changed, the shape that the others state is no longer the whole's.
void forget_marked_places(std::span<FileParts> files) {
    for (FileParts& file : files) {
        if (!file.is_marked || std::ranges::none_of(file.parts, &Part::is_placed)) {
            continue;
        }
        for (Part& part : file.parts) {
            part.shape = part.box.shape;
            part.box = array::Box::whole(part.shape);
            part.is_placed = false;
        }
        file.is_stray_piece = true;
        file.identity = {};
        file.writer = array::no_rank;
    }
}

}  // namespace

void place_by_coordinates(const Context& context, std::span<FileParts> files, const ArrayInputOptions& options) {
    const auto is_placed = [](const FileParts& file) { return std::ranges::any_of(file.parts, &Part::is_placed); };
    if (std::ranges::any_of(files, &FileParts::is_stray_piece)) {
        forget_marked_places(files);
    }
    if (files.size() > 1 && std::ranges::none_of(files, is_placed)) {
        CoordinatePlacer(context, tiles_of(files), options).run();
    }
    const auto stray =
        std::ranges::find_if(files, [&](const FileParts& file) { return file.is_stray_piece && !is_placed(file); });
    if (files.size() > 1 && stray != files.end()) {
        throw Error(
            Fault::conflict,
            stray->name() + ": is of a set that has been cut since it was split, and nothing says where it belongs now",
            "merge the pieces before they are changed");
    }
}

}  // namespace muster::formats::tiling
