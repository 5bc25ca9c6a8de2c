#pragma once

#include <muster/formats/array/gridded/plan.hpp>

#include <functional>

namespace muster::formats::netcdf::writer {

[[nodiscard]] gridded::Rules rules();

struct HeaderOptions {
    std::string path;
    /// For messages.
    std::string name;
    /// Whether an array is shuffled, and its deflate level or 0.
    std::function<std::pair<bool, int>(const gridded::Array&)> filters_of;
};

/// A variable as libnetcdf has made it.
struct Defined {
    /// In Unicode's composed form.
    std::string group;
    std::string name;
    /// What a cell that was never written reads as. Empty for text.
    Bytes fill;
};

/// Writes a netCDF-4 file with a variable for each array, but no values, and closes it. Called under the lock.
[[nodiscard]] std::vector<Defined> write_header(const Context& context, const gridded::Plan& plan,
                                                const HeaderOptions& options);

/// What libnetcdf puts before the HDF5 name of a variable that is named like a dimension, but is not its coordinate.
constexpr std::string_view namesake_prefix = "_nc4_non_coord_";

}  // namespace muster::formats::netcdf::writer
