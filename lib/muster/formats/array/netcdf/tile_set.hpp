#pragma once

// The tiles that one run wrote of one file.

#include <muster/formats/array/format.hpp>
#include <muster/formats/array/gridded/parts.hpp>
#include <muster/formats/array/netcdf/conventions.hpp>

namespace muster::formats::netcdf {

struct TileFile {
    FileParts file;
    Tile tile;
    /// Among all the inputs.
    std::size_t position = 0;
};

using TileSet = std::vector<TileFile>;

/// A path, cut at the last number of the file's name.
struct NumberedName {
    explicit NumberedName(std::string_view path);

    std::string_view folder;
    std::string_view before;
    /// Empty if there is none.
    std::string_view digits;
    std::string_view after;
};

/// By their names. Sets and their tiles keep the order of `tiles`.
[[nodiscard]] std::vector<TileSet> sort_into_sets(std::vector<TileFile> tiles);

constexpr const char* leftovers_hint = "some may be left from another run";
/// For missing files without which the result is smaller, and need not have holes.
constexpr const char* partial_hint = "--partial joins the others, as far as they reach";

/// Throws, unless the options accept that something is missing.
void accept_missing(const Context& context, const ArrayInputOptions& options, const std::string& shortage,
                    const char* hint);

/// Throws if the files of these `names` are more than a set states, or fewer, unless the options accept that.
void check_set_size(const Context& context, const std::vector<std::string_view>& names, std::int64_t stated,
                    const ArrayInputOptions& options);

/// Gives the first tile its stamps back, which then stand for those of all, and the other tiles' histories.
void restore_stamps(std::vector<TileSet>& sets);

/// Throws unless the tiles have the same records, at the same times. May cut them to the records that all have.
void check_records(const Context& context, TileSet& set, const ArrayInputOptions& options);

/// Places the parts of each tile, and fills what was masked. Throws if tiles are missing or do not belong together.
void place_tiles(const Context& context, TileSet& set, const ArrayInputOptions& options);

}  // namespace muster::formats::netcdf
