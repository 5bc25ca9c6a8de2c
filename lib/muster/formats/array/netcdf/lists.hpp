#pragma once

// Sets whose files count one another but have no place in a grid, such as FMS's icebergs under --concat.

#include <muster/formats/array/netcdf/tile_set.hpp>

namespace muster::formats::netcdf {

struct CountedFile {
    FileParts* file;
    /// The files that its set has.
    std::int64_t stated;
};

/// Throws if a set has more files than it states, or fewer, unless the options accept that. One file of a set can be
/// used by itself, but gets a doubt.
void check_lists(const Context& context, const std::vector<CountedFile>& files, const ArrayInputOptions& options);

}  // namespace muster::formats::netcdf
