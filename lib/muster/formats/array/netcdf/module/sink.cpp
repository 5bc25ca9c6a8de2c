// libnetcdf defines the file, and libhdf5 fills it: only the latter takes chunks that are compressed already.

#include <muster/formats/array/hdf5/entry_points.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/memory/ledger.hpp>
#include <muster/formats/array/hdf5/module/store.hpp>
#include <muster/formats/array/netcdf/module/header.hpp>

namespace muster::formats {
namespace netcdf::writer {
namespace {

class NetcdfStore final : public hdf5::writer::FileStore {
public:
    using FileStore::FileStore;

    [[nodiscard]] gridded::Rules rules() const override { return writer::rules(); }
    // Level 1 asks for speed, and any other for a size.
    [[nodiscard]] bool takes_deflated_chunks() const override { return context->level == 1; }

private:
    [[nodiscard]] std::vector<Dataset> create(const gridded::Plan& plan) override {
        check_variable_count(plan.arrays.size());
        const auto filters = [this](const gridded::Array& array) {
            const Filters own = filters_of(array);
            return std::pair(own.shuffle, own.deflate);
        };
        const std::vector<Defined> variables =
            write_header(*context, plan, {.path = target.path(), .name = target.name(), .filters_of = filters});
        file = check.own(H5Fopen(target.path().c_str(), H5F_ACC_RDWR, file_access()));
        std::vector<Dataset> datasets;
        for (std::size_t i = 0; i < variables.size(); ++i) {
            datasets.push_back({.path = path_of(variables[i]), .padding = variables[i].fill});
            // Along an unlimited dimension, a variable starts empty.
            if (const gridded::Array& array = plan.arrays[i]; !array.shape.empty()) {
                std::vector<hsize_t> shape = hdf5::writer::sizes_of(array.shape);
                shape.push_back(array.type.size);  // Read only if there is an axis along the characters.
                check(
                    H5Dset_extent(check.own(H5Dopen2(file, datasets.back().path.c_str(), H5P_DEFAULT)), shape.data()));
            }
        }
        return datasets;
    }

    // libnetcdf keeps every variable's dataset open until the header is written.
    void check_variable_count(std::uint64_t count) const {
        constexpr std::uint64_t memory_of_each = std::uint64_t{40} << 10U;
        constexpr std::uint64_t always_allowed = 3000;
        if (const std::uint64_t most = std::max(always_allowed, largest_whole(*context) / memory_of_each);
            count > most) {
            throw Error(Fault::limit,
                        fmt::format("{}: {} variables are past netCDF's limit of {} for this --memory", target.name(),
                                    count, most),
                        "raise --memory, or write HDF5, Zarr or .mar");
        }
    }

    [[nodiscard]] std::string path_of(const Defined& variable) const {
        const std::string prefixed = gridded::path_in(variable.group, std::string(namesake_prefix) + variable.name);
        const htri_t exists = H5Lexists(file, prefixed.c_str(), H5P_DEFAULT);
        check(exists);
        return exists > 0 ? prefixed : gridded::path_in(variable.group, variable.name);
    }
};

}  // namespace
}  // namespace netcdf::writer

gridded::Store* hdf5::muster_create_netcdf_store(const Context& context, OutputFile* output) {
    return new netcdf::writer::NetcdfStore(context, output);
}

}  // namespace muster::formats
