#include <muster/formats/array/netcdf/models.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

#include <array>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;
using array::Coords;

bool is_along_xi(const Span& span) { return span.dimension.starts_with("xi_"); }

// rank, ranks, xi0, eta0
bool could_be_ucla(const Coords& p) { return p[0] >= 0 && p[0] < p[1] && p[2] >= 1 && p[3] >= 1; }

// i, j, tiles along xi, tiles along eta
bool could_be_croco(const Coords& p) {
    return p[0] >= 0 && p[1] >= 0 && p[0] < p[2] && p[1] < p[3] && p[2] <= array::max_rank / p[3];
}

bool is_ucla(const TileSet& set) {
    const Coords& first = set.front().tile.partition;
    if (set.front().tile.is_ucla || !could_be_croco(first)) {
        return true;
    }
    if (set.size() == 1) {
        return could_be_ucla(first) && to_integer(NumberedName(set.front().file.name()).digits) == first[0];
    }
    return std::ranges::all_of(set,
                               [&](const TileFile& member) {
                                   return could_be_ucla(member.tile.partition) && member.tile.partition[1] == first[1];
                               }) &&
           std::ranges::any_of(set, [&](const TileFile& member) {
               return member.tile.partition[2] != first[2] || member.tile.partition[3] != first[3];
           });
}

void place_ucla(Tile& tile) {
    tile.rank = tile.partition[0];
    tile.tiles = tile.partition[1];
    for (Span& span : tile.spans) {
        const std::int64_t rho = tile.partition[is_along_xi(span) ? 2 : 3] - 1;
        span.start = is_staggered_in_roms(span.dimension) == true ? std::max<std::int64_t>(rho - 1, 0) : rho;
    }
}

// A tile starts where those to its west or south end.
bool place_croco(TileSet& set) {
    struct Strip {
        std::int64_t count;
        const TileFile* witness;
        std::int64_t start = 0;
    };
    const auto index_of = [](const Tile& tile, const Span& span) { return tile.partition[is_along_xi(span) ? 0 : 1]; };
    std::map<std::string, std::map<std::int64_t, Strip>> strips;
    for (TileFile& member : set) {
        Tile& tile = member.tile;
        tile.rank = tile.partition[0] + tile.partition[1] * tile.partition[2];
        tile.tiles = tile.partition[2] * tile.partition[3];
        for (const Span& span : tile.spans) {
            const Strip& strip =
                strips[span.dimension].try_emplace(index_of(tile, span), Strip{span.count, &member}).first->second;
            if (strip.count != span.count) {
                fail(Fault::conflict, "{}: has {} cells of '{}', and {} in line with it has {}", member.file.name(),
                     span.count, span.dimension, strip.witness->file.name(), strip.count);
            }
        }
    }
    for (auto& [dimension, line] : strips) {
        if (line.rbegin()->first >= std::ssize(line)) {
            return false;
        }
        for (std::int64_t end = 0; auto& [index, strip] : line) {
            strip.start = std::exchange(end, std::min(end + strip.count, array::max_array_size));
        }
    }
    for (TileFile& member : set) {
        for (Span& span : member.tile.spans) {
            span.start = strips[span.dimension].at(index_of(member.tile, span)).start;
        }
    }
    return true;
}

// Chooses between `partition` and CROCO's `partition_ucla`, which alone knows of masked tiles. Returns the rho points
// along xi and eta, if the file states them.
Coords take_partition(const Inventory& inventory, Tile& tile) {
    const auto numbers = [&](std::string_view name) {
        return integers_attribute(inventory.attributes, name).value_or(Coords());
    };
    const bool has_plain = find_attribute(inventory.attributes, "partition") != nullptr;
    const Coords plain = has_plain ? require_numbers(inventory, inventory.attributes, "partition", 4) : Coords();
    const Coords ucla = numbers("partition_ucla");
    if (ucla.size() == 6) {
        tile.is_ucla = true;
        tile.partition.assign(ucla.begin(), ucla.begin() + 4);
        return {ucla[4] + 2, ucla[5] + 2};
    }
    if (!has_plain || (ucla.size() == 4 && could_be_croco(plain) && ucla[1] < plain[2] * plain[3])) {
        tile.is_ucla = true;
        tile.partition = require_numbers(inventory, inventory.attributes, "partition_ucla", 4);
        tile.may_end_columns = !has_plain || plain[0] + 1 == plain[2];
        tile.may_end_rows = !has_plain || plain[1] + 1 == plain[3];
        return {};
    }
    tile.partition = plain;
    // Two count the inner points. An early partit wrote three, which count the boundary points too.
    const Coords size = numbers("globaldims");
    tile.is_ucla = size.size() == 2 || size.size() == 3;
    const std::int64_t boundaries = size.size() == 2 ? 2 : 0;
    return tile.is_ucla ? Coords{size[0] + boundaries, size[1] + boundaries} : Coords();
}

}  // namespace

std::optional<bool> is_staggered_in_roms(std::string_view dimension) {
    constexpr std::array<std::string_view, 4> centred{"xi_rho", "xi_v", "eta_rho", "eta_u"};
    constexpr std::array<std::string_view, 4> staggered{"xi_u", "xi_psi", "eta_v", "eta_psi"};
    const bool is_staggered = std::ranges::count(staggered, dimension) > 0;
    return is_staggered || std::ranges::count(centred, dimension) > 0 ? std::optional(is_staggered) : std::nullopt;
}

void drop_roms_placing(std::vector<Attribute>& attributes) {
    for (const std::string_view name :
         {"partition", "partition_ucla", "globaldims", "ij_nodes", "subdompos", "neighbors", "start_idx", "end_idx"}) {
        drop_attribute(attributes, name);
    }
}

std::optional<Tile> take_roms(Inventory& inventory) {
    Tile tile{.convention = Convention::roms};
    for (const Dimension& dimension : inventory.dimensions) {
        if (is_staggered_in_roms(dimension.name).has_value()) {
            tile.spans.push_back({.dimension = dimension.name, .count = dimension.length, .stored = dimension.length});
        }
    }
    const Attribute* plain = find_attribute(inventory.attributes, "partition");
    if (tile.spans.empty() || (plain != nullptr ? plain->type.is_text()
                                                : find_attribute(inventory.attributes, "partition_ucla") == nullptr)) {
        return std::nullopt;
    }
    const Coords points = take_partition(inventory, tile);
    // CROCO's ncjoin drops `partition`, but keeps the first tile's `partition_ucla`.
    const bool is_joined =
        plain == nullptr && tile.partition[0] == 0 && to_integer(NumberedName(inventory.file->name()).digits) != 0;
    drop_roms_placing(inventory.attributes);
    for (Span& span : tile.spans) {
        const std::int64_t fewer = is_staggered_in_roms(span.dimension) == true ? 1 : 0;
        span.length = points.empty() ? 0 : points[is_along_xi(span) ? 0 : 1] - fewer;
    }
    return is_joined ? std::nullopt : std::optional(std::move(tile));
}

bool place_roms(TileSet& set) {
    const bool ucla = is_ucla(set);
    const Coords& first = set.front().tile.partition;
    for (const TileFile& member : set) {
        const Coords& own = member.tile.partition;
        if (ucla ? !could_be_ucla(own) : !could_be_croco(own) || own[2] != first[2] || own[3] != first[3]) {
            fail(Fault::conflict, "{}: its partition ({}) has no place in the set of {}", member.file.name(),
                 fmt::join(own, ", "), set.front().file.name());
        }
    }
    if (ucla) {
        std::ranges::for_each(set, place_ucla, &TileFile::tile);
    } else if (!place_croco(set)) {
        std::ranges::for_each(set, [](TileFile& member) { member.tile.spans.clear(); });
        return false;
    }
    std::map<std::string, std::int64_t> lengths;
    for (const TileFile& member : set) {
        for (const Span& span : member.tile.spans) {
            lengths[span.dimension] = std::max(lengths[span.dimension], span.start + span.count);
        }
    }
    for (TileFile& member : set) {
        for (Span& span : member.tile.spans) {
            span.length = span.length > 0 ? span.length : lengths[span.dimension];
        }
    }
    return true;
}

}  // namespace muster::formats::netcdf
