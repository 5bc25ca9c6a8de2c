#pragma once

// The attributes that say between which values a variable's cells lie.

#include <muster/array/conventions/recoding.hpp>
#include <muster/formats/array/gridded/parts.hpp>

namespace muster::formats::netcdf {

using array::actual_range;

struct RangedFile {
    FileParts* file;
    /// It is a tile. One that has only missing values states no `actual_range`.
    bool is_piece;
};

/// Where the files state different ranges for a variable, gives them all the one that spans those. A cell that this
/// would make valid is an error when it is read. Call it before the parts are placed. Files that `will_unpack` keep
/// their valid ranges, since unpacking applies those file by file.
void widen_ranges(std::span<const RangedFile> files, bool will_unpack);

}  // namespace muster::formats::netcdf
