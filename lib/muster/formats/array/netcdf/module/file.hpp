#pragma once

// The netCDF-4 file that is being defined.

#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/plan.hpp>
#include <muster/formats/array/hdf5/module/calls.hpp>

#include <netcdf.h>

#include <set>

namespace muster::formats::netcdf::writer {

struct File {
    const Context* context;
    /// For messages.
    std::string name;
    /// Their ids, by path.
    std::map<std::string, int> groups;
    /// The paths of all the variables, also before they are defined.
    std::set<std::string> variables;

    /// `what` is the path or the name that the call was about.
    void check(int status, const std::string& what = "") const {
        if (status != NC_NOERR) {
            hdf5::writer::throw_if_disk_failed(name);
            fail(Fault::io, "{}: libnetcdf cannot write {}: {}", name, what.empty() ? "it" : fmt::format("'{}'", what),
                 nc_strerror(status));
        }
    }

    /// The name that libnetcdf has given to what was defined as `path`, which `inquire` asks it for. It is in Unicode's
    /// composed form, and a change is reported.
    template <class Inquire>
    std::string given_name(const std::string& path, const Inquire& inquire) const {
        std::string given(NC_MAX_NAME + 1, '\0');
        check(inquire(given.data()), path);
        given.resize(given.find('\0'));
        if (given != gridded::leaf_of(path)) {
            context->omit(fmt::format("netCDF changes the name '{}' to Unicode's composed form", path));
        }
        return given;
    }
};

[[nodiscard]] bool holds(const array::ElementType& type);
[[nodiscard]] bool allows_name(std::string_view name);

/// It needs one more dimension, along its characters.
[[nodiscard]] inline bool is_wide_text(const array::ElementType& type) {
    return type.kind == array::Kind::characters && type.size > 1;
}

}  // namespace muster::formats::netcdf::writer
