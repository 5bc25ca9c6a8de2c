#include <muster/formats/array/netcdf/tile_set.hpp>

#include <muster/array/element_text.hpp>
#include <muster/array/partition.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/netcdf/models.hpp>

#include <fmt/format.h>
#include <fnmatch.h>

#include <array>
#include <set>

namespace muster::formats::netcdf {
namespace {

using array::Box;
using array::Coords;

constexpr const char* holes_hint = "--partial keeps the holes, and --fill X fills them";

// Equal for two copies of one tile.
Coords place_of(const Tile& tile) {
    Coords place = tile.partition;
    place.insert(place.end(), {tile.before_run, tile.face, tile.is_list() ? tile.rank : 0});
    for (const Span& span : tile.spans) {
        place.push_back(span.start);
    }
    return place;
}

template <class Key>
std::vector<TileSet> group(TileSet tiles, const Key& key_of) {
    std::map<std::string, std::size_t> numbers;
    std::vector<TileSet> sets;
    for (TileFile& member : tiles) {
        const std::size_t number = numbers.try_emplace(key_of(member), sets.size()).first->second;
        sets.resize(numbers.size());
        sets[number].push_back(std::move(member));
    }
    return sets;
}

// Two tiles with one place or one rank; nulls if there are none.
std::pair<const TileFile*, const TileFile*> find_twins(const TileSet& set) {
    std::map<Coords, const TileFile*> by_place;
    std::map<std::int64_t, const TileFile*> by_rank;
    for (const TileFile& member : set) {
        const TileFile* first = by_place.try_emplace(place_of(member.tile), &member).first->second;
        if (first == &member && member.tile.rank != array::no_rank) {
            first = by_rank.try_emplace(member.tile.rank, &member).first->second;
        }
        if (first != &member) {
            return {first, &member};
        }
    }
    return {};
}

// The first number from `first` on that none of the names has, and the name that goes with it.
std::pair<std::int64_t, std::string> first_absent(const std::vector<std::string_view>& names, std::int64_t first) {
    std::set<std::int64_t> numbers;
    for (const std::string_view name : names) {
        numbers.insert(to_integer(NumberedName(name).digits).value_or(-1));
    }
    std::int64_t absent = first;
    while (numbers.contains(absent)) {
        ++absent;
    }
    const NumberedName name(names.front());
    return {absent, fmt::format("{}{}{:0{}}{}", name.folder, name.before, absent,
                                name.digits.starts_with('0') ? name.digits.size() : 1, name.after)};
}

// `first` is the number of a set's first file; nothing if its numbers may have gaps.
std::string describe_shortage(const std::vector<std::string_view>& names, std::int64_t stated,
                              std::optional<std::int64_t> first) {
    const bool can_name = first && !NumberedName(names.front()).digits.empty();
    return fmt::format("{}: tiles are missing: its set has {}, and the inputs have {}{}", names.front(), stated,
                       names.size(), can_name ? "; " + first_absent(names, *first).second + " is not among them" : "");
}

void refuse_surplus(const std::vector<std::string_view>& names, std::int64_t stated) {
    if (stated > 0 && std::ssize(names) > stated) {
        throw Error(Fault::conflict,
                    fmt::format("{}: its set has {} tiles, and the inputs have {}, up to {}", names.front(), stated,
                                names.size(), names.back()),
                    leftovers_hint);
    }
}

// Whether some --fill option gives this variable's holes their value.
bool has_filler(const array::Variable& variable, const array::JoinOptions& join) {
    return std::ranges::any_of(join.fills, [&](std::string_view text) {
        const std::size_t sign = text.rfind('=');
        if (sign == std::string_view::npos) {
            return array::parse_element(text, variable.type).has_value();
        }
        const std::string glob(array::bare_name(trim(text.substr(0, sign))));
        return ::fnmatch(glob.c_str(), variable.name.c_str(), 0) == 0 ||
               ::fnmatch(("*/" + glob).c_str(), variable.name.c_str(), 0) == 0;
    });
}

// The end of the first row, the whole rows, and the start of the last. A variable that lacks either dimension, such as
// a coordinate, is whole in the tile.
void cut_to_run(const TileFile& member, Part& part) {
    const Tile& tile = member.tile;
    std::array<std::optional<std::size_t>, 2> axes;
    for (std::size_t axis = 0; axis < part.variable->axis_names.size(); ++axis) {
        if (const Span* span = tile.span_of(part.variable->axis_names[axis])) {
            axes.at(span->counts_rows ? 1 : 0) = axis;
        }
    }
    const auto& [along, across] = axes;
    if (!along || !across || part.box.empty()) {
        return;
    }
    const std::int64_t length = part.box.shape[*along];
    const std::int64_t rows = part.box.shape[*across];
    if (std::min(tile.before_run, tile.after_run) < 0 || std::max(tile.before_run, tile.after_run) >= length ||
        (rows == 1 && tile.before_run + tile.after_run >= length)) {
        fail(Fault::damaged, "{}: cannot be placed: halos of {} and {} do not fit its rows of {} cells",
             member.file.name(), tile.before_run, tile.after_run, length);
    }
    const auto add = [&, x = *along, y = *across](std::int64_t first_row, std::int64_t end_row) {
        Box box = part.box;
        const std::int64_t before = first_row == 0 ? tile.before_run : 0;
        box.origin[x] += before;
        box.shape[x] -= before + (end_row == rows ? tile.after_run : 0);
        box.origin[y] += first_row;
        box.shape[y] = end_row - first_row;
        if (end_row > first_row) {
            part.own_boxes.push_back(std::move(box));
        }
    };
    add(0, 1);
    add(1, rows - 1);
    add(std::max<std::int64_t>(rows - 1, 1), rows);
}

void place_part(const TileFile& member, Part& part) {
    const std::vector<std::string>& names = part.variable->axis_names;
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
        const Span* span = member.tile.span_of(names[axis]);
        if (span == nullptr) {
            continue;
        }
        if (part.box.shape[axis] != span->stored) {
            fail(Fault::conflict, "{}: '{}' has {} cells along '{}', where the tile's attributes say {}",
                 member.file.name(), part.name(), part.box.shape[axis], names[axis], span->stored);
        }
        part.is_placed = true;
        part.shape[axis] = span->length;
        part.box.origin[axis] = span->start;
        part.box.shape[axis] = span->count;
        if (span->halo > 0) {
            part.ghost.resize(names.size());
            part.ghost[axis] = span->halo;
        }
    }
    if (!array::fits(part.shape, part.variable->type.size) || !part.box.lies_in(part.shape)) {
        fail(Fault::conflict, "{}: by its attributes it has the box {} of '{}', whose shape is {}", member.file.name(),
             to_text(part.box), part.name(), array::to_text(part.shape));
    }
    if (member.tile.before_run != 0 || member.tile.after_run != 0) {
        cut_to_run(member, part);
    }
}

class Placer {
public:
    Placer(const Context& context, TileSet& set, const ArrayInputOptions& options)
        : context_(&context), set_(&set), options_(&options) {}

    void run() {
        TileSet& set = *set_;
        const Convention convention = set.front().tile.convention;
        if (const auto [first, second] = find_twins(set); first != nullptr) {
            throw Error(Fault::conflict,
                        fmt::format("{} and {} are the same tile", first->file.name(), second->file.name()),
                        leftovers_hint);
        }
        states_size_ = std::ranges::all_of(set.front().tile.spans, [](const Span& span) { return span.length > 0; });
        locate();
        const bool is_complete = check_count();
        if (!states_size_ && !set.front().tile.is_list() && (!is_complete || lacks_an_edge())) {
            context_->note(name() + ": the shapes reach only as far as the tiles that are here");
        }
        for (std::int64_t turn = 0; TileFile & member : set) {
            if (convention != Convention::compressed) {
                std::ranges::for_each(member.file.parts, [&](Part& part) { place_part(member, part); });
            }
            const std::int64_t number = to_integer(NumberedName(member.file.name()).digits).value_or(turn);
            member.file.writer = member.tile.rank >= 0 ? member.tile.rank : number;
            member.file.writer = member.file.writer <= array::max_rank ? member.file.writer : turn;
            // Each set starts at 0, whatever it lacks, so that --concat sees where.
            member.file.identity = {.rank = turn++};
        }
        check_records(*context_, set, *options_);
        if (convention == Convention::compressed) {
            unite_points(*context_, set);
        }
        const bool has_all_variables = check_variables();
        const bool masks_land = convention == Convention::fms || convention == Convention::nemo ||
                                convention == Convention::roms || convention == Convention::mnc;
        if (is_complete && has_all_variables && masks_land) {
            fill_masked();
        }
    }

private:
    [[nodiscard]] const std::string& name() const { return set_->front().file.name(); }

    [[nodiscard]] std::vector<std::string_view> names() const {
        std::vector<std::string_view> all;
        for (const TileFile& member : *set_) {
            all.emplace_back(member.file.name());
        }
        return all;
    }

    // Settles what a tile cannot say by itself.
    void locate() {
        TileSet& set = *set_;
        switch (set.front().tile.convention) {
            case Convention::roms:
                if (!place_roms(set) && set.size() > 1) {
                    throw Error(Fault::conflict, describe_shortage(names(), set.front().tile.tiles, 0),
                                "without a whole row or column, the others have no place");
                }
                break;
            case Convention::nemo:
                place_zoom(*context_, set, *options_);
                break;
            case Convention::xios_grids:
                place_xios_grids(set);
                break;
            case Convention::mnc:
                place_faces(set);
                break;
            case Convention::icebergs:
                place_icebergs(set);
                break;
            default:
                break;
        }
    }

    // Whether all the tiles along the eastern or northern edge of some grid were masked.
    [[nodiscard]] bool lacks_an_edge() const {
        std::map<std::int64_t, std::pair<bool, bool>> ends;
        for (const TileFile& member : *set_) {
            ends[member.tile.face].first |= member.tile.may_end_columns;
            ends[member.tile.face].second |= member.tile.may_end_rows;
        }
        return std::ranges::any_of(ends, [](const auto& face) { return !face.second.first || !face.second.second; });
    }

    // Where nothing counts the tiles, a lost one shows only as a gap in their numbers, and the last not at all.
    [[nodiscard]] bool check_numbers() const {
        const auto [number, absent] = first_absent(names(), 0);
        if (number < std::ssize(*set_) || status_of(absent).type == FileStatus::Type::regular) {
            accept_missing(*context_, *options_,
                           fmt::format("{}: tiles are missing: {} is not among the inputs", name(), absent),
                           partial_hint);
            return false;
        }
        if (options_->join.expected_ranks == set_->size()) {
            return true;
        }
        if (set_->front().tile.is_list()) {
            context_->note(name() + ": nothing states how many files its set has");
        }
        set_->front().file.account.doubt(
            "nothing states how many tiles its set has, so the last may be missing; --expect does");
        return false;
    }

    // Whether the set is known to be complete.
    [[nodiscard]] bool check_count() const {
        const Tile& first = set_->front().tile;
        const std::int64_t stated = first.tiles;
        for (const TileFile& member : *set_) {
            if (member.tile.tiles != stated) {
                throw Error(Fault::conflict,
                            fmt::format("{}: is one of {} tiles, and {} one of {}", member.file.name(),
                                        member.tile.tiles, name(), stated),
                            leftovers_hint);
            }
        }
        if (stated == 0 && (first.is_list() || first.convention == Convention::xios_grids)) {
            return check_numbers();
        }
        refuse_surplus(names(), stated);
        if (std::ssize(*set_) < stated) {
            // MITgcm counts from 1, and passes over the numbers of blank tiles.
            const std::int64_t base = first.convention == Convention::mnc ? 1 : 0;
            accept_missing(*context_, *options_,
                           describe_shortage(names(), stated, first.face > 0 ? std::nullopt : std::optional(base)),
                           states_size_ ? holes_hint : partial_hint);
        }
        return std::ssize(*set_) == stated;
    }

    // Whether a tile has no cells of a variable that the `owner` has.
    static bool is_outside(const Tile& tile, const Tile& owner, const Part& part) {
        const auto lacks_cells = [&](const std::string& axis) {
            return owner.span_of(axis) != nullptr && (tile.span_of(axis) == nullptr || tile.span_of(axis)->count == 0);
        };
        return tile.face != owner.face ||
               ((tile.convention == Convention::xios_grids || tile.convention == Convention::icebergs) &&
                std::ranges::any_of(part.variable->axis_names, lacks_cells));
    }

    // Whether every tile has every variable that is divided. Those of ROMS's boundaries are only in the edge tiles.
    [[nodiscard]] bool check_variables() {
        struct Tally {
            const TileFile* first;
            const Part* part;
            std::size_t tiles = 0;
        };
        std::map<std::string_view, Tally> tallies;
        for (const TileFile& member : *set_) {
            for (const Part& part : member.file.parts) {
                Tally& tally = tallies.try_emplace(part.name(), Tally{&member, &part}).first->second;
                ++tally.tiles;
                if (part.shape != tally.part->shape) {
                    throw Error(Fault::conflict,
                                fmt::format("{}: '{}' has the shape {} here, but {} in {}", member.file.name(),
                                            part.name(), array::to_text(part.shape), array::to_text(tally.part->shape),
                                            tally.first->file.name()),
                                leftovers_hint);
                }
            }
        }
        for (const auto& [variable, tally] : tallies) {
            const Tile& tile = tally.first->tile;
            const auto divided = std::ranges::count_if(tally.part->variable->axis_names, [&](const std::string& axis) {
                return tile.span_of(axis) != nullptr;
            });
            if (tally.tiles == set_->size()) {
                continue;
            }
            if (divided <= (tile.convention == Convention::roms ? 1 : 0)) {
                in_some_tiles_.insert(variable);
                continue;
            }
            const Part& part = *tally.part;
            const auto lacking = std::ranges::find_if(*set_, [&](const TileFile& member) {
                return !is_outside(member.tile, tile, part) &&
                       std::ranges::find(member.file.parts, part.name(), &Part::name) == member.file.parts.end();
            });
            if (lacking != set_->end()) {
                accept_missing(*context_, *options_,
                               fmt::format("{}: lacks '{}', which {} has", lacking->file.name(), variable,
                                           tally.first->file.name()),
                               holes_hint);
                return false;
            }
        }
        return true;
    }

    [[nodiscard]] std::vector<Box> holes_of(const Part& sample, std::int64_t face) const {
        std::set<Box> boxes;
        for (const TileFile& member : *set_) {
            if (member.tile.face != face) {
                continue;
            }
            std::ranges::copy_if(std::ranges::find(member.file.parts, sample.name(), &Part::name)->boxes(),
                                 std::inserter(boxes, boxes.end()), [](const Box& box) { return !box.empty(); });
        }
        return array::Partition(Box::whole(sample.shape), {boxes.begin(), boxes.end()}).holes();
    }

    // The first tile of each face speaks for the cells that none has.
    void fill_masked_face(TileFile& first, std::vector<const Part*>& filled) const {
        std::map<std::pair<std::vector<std::string>, Coords>, std::shared_ptr<const std::vector<Box>>> holes_by_axes;
        for (Part& part : first.file.parts) {
            if (!part.is_placed || array::volume(part.shape) == 0 || in_some_tiles_.contains(part.name()) ||
                has_filler(*part.variable, options_->join)) {
                continue;
            }
            auto& holes = holes_by_axes[{part.variable->axis_names, part.shape}];
            if (!holes) {
                holes = std::make_shared<const std::vector<Box>>(holes_of(part, first.tile.face));
            }
            if (!holes->empty()) {
                part.masked = holes;
                filled.push_back(&part);
            }
        }
    }

    void fill_masked() const {
        std::vector<const Part*> filled;
        std::set<std::int64_t> faces;
        for (TileFile& member : *set_) {
            if (faces.insert(member.tile.face).second) {
                fill_masked_face(member, filled);
            }
        }
        if (!filled.empty()) {
            const auto zeroed =
                std::ranges::count_if(filled, [](const Part* part) { return part->variable->fill.empty(); });
            const std::string filling = zeroed == 0 ? "the fill value"
                                        : zeroed == std::ssize(filled)
                                            ? "0, for want of a fill value"
                                            : fmt::format("the fill value, or 0 in the {} without one", zeroed);
            context_->note(fmt::format(
                "{}: all {} tiles are here, so the gaps in {} variable{}, such as {} of '{}', are masked and get {}",
                name(), set_->size(), filled.size(), filled.size() > 1 ? "s" : "",
                to_text(filled.front()->masked->front()), filled.front()->name(), filling));
        }
    }

    const Context* context_;
    TileSet* set_;
    const ArrayInputOptions* options_;
    /// Otherwise the whole is as large as the tiles reach.
    bool states_size_ = false;
    /// Variables that a tile may lack, such as those of ROMS's boundaries.
    std::set<std::string_view> in_some_tiles_;
};

}  // namespace

NumberedName::NumberedName(std::string_view path) : folder(path.substr(0, path.rfind('/') + 1)) {
    constexpr const char* figures = "0123456789";
    const std::string_view name = path.substr(folder.size());
    const bool has_figure_in_extension = name.ends_with(".nc4") || name.ends_with(".h5");
    const std::size_t end = name.substr(0, name.size() - (has_figure_in_extension ? 1 : 0)).find_last_of(figures) + 1;
    const std::size_t begin = name.substr(0, end).find_last_not_of(figures) + 1;
    before = name.substr(0, begin);
    digits = name.substr(begin, end - begin);
    after = name.substr(end);
}

std::vector<TileSet> sort_into_sets(std::vector<TileFile> tiles) {
    std::set<std::pair<std::uint64_t, std::uint64_t>> seen;
    std::erase_if(tiles, [&](const TileFile& member) {
        const FileIdentity identity = member.file.file->identity();
        return !seen.emplace(identity.device, identity.inode).second;
    });
    const auto stem_of = [](const TileFile& member) {
        const NumberedName name(member.file.name());
        return fmt::format("{}/{}/{}", static_cast<int>(member.tile.convention), name.before,
                           name.digits.empty() ? "" : name.after);
    };
    const auto folder_of = [](const TileFile& member) { return std::string(NumberedName(member.file.name()).folder); };
    std::vector<TileSet> sets;
    for (TileSet& namesakes : group(std::move(tiles), stem_of)) {
        // One set may lie in a folder for each node; or each folder may have a set.
        if (find_twins(namesakes).first == nullptr) {
            sets.push_back(std::move(namesakes));
        } else {
            std::ranges::move(group(std::move(namesakes), folder_of), std::back_inserter(sets));
        }
    }
    return sets;
}

void accept_missing(const Context& context, const ArrayInputOptions& options, const std::string& shortage,
                    const char* hint) {
    if (!options.join.accepts_missing() && !options.only_lists) {
        throw Error(Fault::conflict, shortage, hint);
    }
    context.omit(shortage);
}

void check_set_size(const Context& context, const std::vector<std::string_view>& names, std::int64_t stated,
                    const ArrayInputOptions& options) {
    refuse_surplus(names, stated);
    if (std::ssize(names) < stated) {
        accept_missing(context, options, describe_shortage(names, stated, 0), partial_hint);
    }
}

void place_tiles(const Context& context, TileSet& set, const ArrayInputOptions& options) {
    Placer(context, set, options).run();
}

}  // namespace muster::formats::netcdf
