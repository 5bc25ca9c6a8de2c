#include <muster/formats/array/netcdf/tile_set.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

namespace muster::formats::netcdf {
namespace {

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
        const bool is_staggered =
            span.dimension == "xi_u" || span.dimension == "eta_v" || span.dimension.ends_with("_psi");
        span.start = is_staggered ? std::max<std::int64_t>(rho - 1, 0) : rho;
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

}  // namespace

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
            span.length = lengths[span.dimension];
        }
    }
    return true;
}

}  // namespace muster::formats::netcdf
