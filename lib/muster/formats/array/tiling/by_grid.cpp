#include <muster/formats/array/tiling/by_grid.hpp>

#include <muster/array/conventions/time_units.hpp>
#include <muster/base/digest.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/input_order.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/formats/array/placing/process_grid.hpp>
#include <muster/formats/array/tiling/dimension.hpp>
#include <muster/formats/array/tiling/grid_axes.hpp>

#include <fmt/ranges.h>

#include <numeric>

namespace muster::formats::tiling {
namespace {

using array::Coords;
using Set = std::vector<const Tile*>;

constexpr const char* order_hint = "check --grid, --grid-order and the order of the inputs";

// Equal for the tiles of one stretch of time. 0 if the file has no coordinate of its steps.
std::uint64_t digest_of_times(const FileParts& file) {
    const std::string_view axis = text_attribute(*file.attributes, array::step_axis_attribute);
    for (const Part& part : file.parts) {
        const std::string_view units = text_attribute(part.variable->attributes, "units");
        if (part.steps && !part.steps->empty() && part.shape.empty() &&
            (part.name() == axis || array::is_time_units(units))) {
            Bytes first;
            part.read(0, array::View::in(first, part.variable->type.size, part.box), {.wanted = &part.box});
            Digest digest;
            digest.add(first);
            digest.add(array::bytes_of(part.steps->size()));
            digest.add(as_bytes(units));
            return digest.value();
        }
    }
    return 0;
}

// The names of the variables with the most axes.
std::set<std::string_view> chief_names(const Tile& tile) {
    std::map<std::size_t, std::set<std::string_view>> by_axes{{0, {}}};
    for (const Part& part : tile.file->parts) {
        if (tile.is_data(part)) {
            by_axes[part.shape.size()].insert(part.name());
        }
    }
    return by_axes.rbegin()->second;
}

void require_whole_set(Set& set, const Placing& placing) {
    std::vector<std::string> names;
    const auto name_of = [](const Tile* tile) { return tile->file->name(); };
    std::ranges::transform(set, std::back_inserter(names), name_of);
    if (needs_natural_order(names)) {
        std::ranges::stable_sort(set, naturally_before, name_of);
        std::ranges::stable_sort(names, naturally_before);
    }
    require_full_grid(names, placing);
}

// The files of one stretch of time, as a set for each kind of file.
std::vector<std::vector<Set>> sort_into_sets(const Context& context, const std::vector<Tile>& tiles,
                                             const ArrayInputOptions& options) {
    const array::JoinOptions& join = options.join;
    const std::int64_t blocks = array::volume(options.placing.grid);
    const bool is_one_set = std::ssize(tiles) == blocks && join.step_pattern.empty();
    std::vector<std::uint64_t> times(tiles.size());
    parallel_for(context, is_one_set || !join.step_pattern.empty() ? 0 : tiles.size(),
                 [&](std::size_t i) { times[i] = digest_of_times(*tiles[i].file); });
    using Kind = std::set<std::string_view>;
    std::map<std::pair<std::uint64_t, Kind>, std::int64_t> counts;
    std::map<std::pair<std::uint64_t, array::Step>, std::map<Kind, Set>> moments;
    for (std::size_t i = 0; i < tiles.size(); ++i) {
        const Kind kind = is_one_set ? Kind() : chief_names(tiles[i]);
        const array::Step run = join.concat ? counts[{times[i], kind}]++ / blocks : 0;
        const array::Step step =
            join.step_pattern.empty() ? run : array::step_in_name(tiles[i].file->name(), join.step_pattern);
        moments[{times[i], step}][kind].push_back(&tiles[i]);
    }
    std::vector<std::vector<Set>> all;
    for (auto& [moment, kinds] : moments) {
        std::vector<Set>& sets = all.emplace_back();
        for (auto& [kind, set] : kinds) {
            require_whole_set(set, options.placing);
            sets.push_back(std::move(set));
        }
    }
    return all;
}

// Places the sets of one stretch of time. Another may have been run on other blocks.
class BlockPlacer {
public:
    BlockPlacer(const Context& context, const GridAxes& axes, const Placing& placing)
        : context_(&context), axes_(&axes), placing_(&placing), grid_(placing.shown(placing.grid)) {}

    /// Returns the lengths of the model's axes, in cells.
    Coords run(const std::vector<Set>& sets) {
        for (const Set& set : sets) {
            for (std::int64_t rank = 0; const Tile* tile : set) {
                add_parts(*tile, block_of(*placing_, rank));
                tile->file->identity = {.rank = rank++, .writers = std::ssize(set)};
            }
        }
        std::vector<Division*> unsettled;
        for (auto& [key, division] : divisions_) {
            if (!follow_coordinate(division)) {
                unsettled.push_back(&division);
            }
        }
        std::ranges::stable_sort(unsettled, {}, [](const Division* one) { return one->total(); });
        std::ranges::for_each(unsettled, [&](Division* division) { follow_lengths(*division); });
        Coords shape(grid_.size(), array::max_array_size);
        for (const auto& [key, division] : divisions_) {
            const std::int64_t whole = place_parts(division);
            if (division.name == axes_->names()[division.place] || axes_->names()[division.place].starts_with('#')) {
                shape[division.place] = std::min(shape[division.place], whole);
            }
        }
        return shape;
    }

private:
    struct Use {
        const Tile* tile;
        Part* part;
        std::size_t axis;
        std::int64_t block;
    };

    /// How one axis of the grid cuts a coordinate and all that lies on it, or else an axis of one variable.
    struct Division {
        std::string name;
        std::size_t place = 0;
        std::vector<Use> uses;
        /// For each block: a use that has its length.
        std::vector<std::optional<Use>> witnesses;
        Coords lengths;
        Coords starts;
        Dimension dimension;
        /// For each member of `dimension`.
        Coords member_blocks;
        bool has_its_coordinate = false;

        [[nodiscard]] double total() const { return std::accumulate(lengths.begin(), lengths.end(), 0.0); }
    };

    void add_parts(const Tile& tile, const Coords& block) {
        for (Part& part : tile.file->parts) {
            const std::vector<std::optional<std::size_t>> places = axes_->places_of(part);
            for (std::size_t axis = 0; axis < places.size(); ++axis) {
                if (places[axis]) {
                    add_use({&tile, &part, axis, block[*places[axis]]}, *places[axis]);
                }
            }
        }
    }

    void add_use(const Use& use, std::size_t place) {
        const std::int64_t length = use.part->box.shape[use.axis];
        Part* coordinate = use.tile->coordinate_of(*use.part, use.axis);
        const bool lies_on_it = coordinate != nullptr && use.tile->file->is_netcdf;
        Division& division = divisions_[{lies_on_it ? coordinate->name() : use.part->name(), place}];
        if (division.uses.empty()) {
            division.name = use.part->variable->axis_names[use.axis];
            division.place = place;
            division.witnesses.resize(grid_[place]);
            division.lengths.resize(grid_[place]);
        }
        division.uses.push_back(use);
        std::optional<Use>& witness = division.witnesses[use.block];
        if (witness && division.lengths[use.block] != length) {
            throw Error(
                Fault::conflict,
                fmt::format("{}: its shape {} of '{}' does not fit beside the shape {} of {} along '{}'",
                            use.tile->file->name(), array::to_text(use.part->box.shape), use.part->name(),
                            array::to_text(witness->part->box.shape), witness->tile->file->name(), division.name),
                order_hint);
        }
        witness = use;
        division.lengths[use.block] = length;
        if (coordinate == use.part) {
            division.dimension.members.push_back({use.tile, coordinate, digest_of(*context_, *coordinate)});
            division.member_blocks.push_back(use.block);
        }
    }

    // A coordinate shows where tiles overlap. False if there is none, or if it goes back between blocks.
    bool follow_coordinate(Division& division) const {
        Dimension& dimension = division.dimension;
        dimension.require_one_unit();
        bool is_joined = dimension.varies();
        try {
            if (is_joined) {
                dimension.join(*context_);
                dimension.axis.gaps.clear();
            }
        } catch (const Error& error) {
            if (error.fault() != Fault::conflict) {
                throw;
            }
            is_joined = false;
        }
        std::map<std::int64_t, const Dimension::Member*> by_block;
        for (std::size_t i = 0; i < dimension.members.size(); ++i) {
            const Dimension::Member& own = dimension.members[i];
            const Dimension::Member& first = *by_block.try_emplace(division.member_blocks[i], &own).first->second;
            if (is_joined ? own.start != first.start : own.digest != first.digest) {
                throw Error(
                    Fault::conflict,
                    fmt::format("{} and {} differ in the coordinate '{}', but --grid gives them one place along it",
                                first.tile->file->name(), own.tile->file->name(), division.name),
                    fmt::format("without --grid, coordinates place the files; otherwise {}", order_hint));
            }
        }
        if (std::ssize(by_block) < grid_[division.place] || (by_block.size() == 1 && !is_joined)) {
            return false;
        }
        Coords starts;
        for (const auto& [block, member] : by_block) {
            is_joined &= starts.empty() || member->start > starts.back();
            starts.push_back(member->start);
        }
        if (is_joined) {
            division.starts = std::move(starts);
        } else {
            context_->note(fmt::format("{}: in the order of --grid, the coordinate '{}' neither rises nor falls",
                                       dimension.members.front().tile->file->name(), division.name));
        }
        return division.has_its_coordinate = is_joined;
    }

    // An axis that is longer than another by as much in every block shares its edges, as faces do.
    void follow_lengths(Division& division) const {
        for (const auto& [key, other] : divisions_) {
            const std::int64_t extra = other.starts.empty() ? -1 : division.lengths.front() - other.lengths.front();
            if (other.place == division.place && extra >= 0 && extra <= 2 &&
                std::ranges::equal(division.lengths, other.lengths, [&](auto a, auto b) { return a == b + extra; })) {
                division.starts = other.starts;
                return;
            }
        }
        if (division.total() > static_cast<double>(array::max_array_size)) {
            fail(Fault::limit, "{}: its grid is past the limit of an array's size",
                 division.uses.front().tile->file->name());
        }
        division.starts.resize(division.lengths.size());
        std::exclusive_scan(division.lengths.begin(), division.lengths.end(), division.starts.begin(), std::int64_t{0});
    }

    // Returns the length of the whole axis.
    static std::int64_t place_parts(const Division& division) {
        std::int64_t whole = 0;
        for (std::size_t block = 0; block < division.starts.size(); ++block) {
            if (!division.witnesses[block]) {
                const Use& use = division.uses.front();
                fail(Fault::conflict, "{}: has '{}', which a whole row or column of --grid lacks",
                     use.tile->file->name(), use.part->name());
            }
            whole = std::max(whole, division.starts[block] + division.lengths[block]);
        }
        for (const Use& use : division.uses) {
            use.part->is_placed = true;
            use.part->box.origin[use.axis] = division.starts[use.block];
            use.part->shape[use.axis] = whole;
        }
        if (division.has_its_coordinate) {
            division.dimension.settle_values();
        }
        return whole;
    }

    const Context* context_;
    const GridAxes* axes_;
    const Placing* placing_;
    Coords grid_;
    std::map<std::pair<std::string_view, std::size_t>, Division> divisions_;
};

}  // namespace

void place_by_grid(const Context& context, std::span<FileParts> files, const ArrayInputOptions& options) {
    const Placing& placing = options.placing;
    const std::vector<Tile> tiles = tiles_of(files);
    if (tiles.empty()) {
        return;
    }
    const GridAxes axes = placing.grid_axes.empty() ? GridAxes(tiles, placing.grid.size())
                                                    : GridAxes(tiles, placing.shown(placing.grid_axes));
    if (axes.empty()) {
        return;
    }
    if (placing.grid_axes.empty()) {
        axes.refuse_if_ambiguous(placing.shown(placing.grid));
    }
    axes.trim_ghosts(tiles, placing);
    std::set<Coords> shapes;
    for (const std::vector<Set>& sets : sort_into_sets(context, tiles, options)) {
        const Coords shape = BlockPlacer(context, axes, placing).run(sets);
        // Files of staggered fields alone do not have all the model's axes.
        if (std::ranges::count(shape, array::max_array_size) > 0) {
            continue;
        }
        if (placing.shape && placing.shown(*placing.shape) != shape) {
            fail(Fault::conflict, "{}: the pieces of its grid add up to {}, and --shape is {}",
                 sets.front().front()->file->name(), array::to_text(placing.shown(shape)),
                 array::to_text(*placing.shape));
        }
        shapes.insert(shape);
    }
    if (!placing.shape && !shapes.empty()) {
        context.note(fmt::format("--grid stands for the axes {}: inferred {}", fmt::join(axes.names(), ", "),
                                 shapes.size() > 1 ? "a shape for each step, and they differ"
                                                   : "the shape " + array::to_text(*shapes.begin())));
    }
}

}  // namespace muster::formats::tiling
