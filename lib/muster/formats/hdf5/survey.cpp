#include <muster/formats/hdf5/survey.hpp>

#include <muster/formats/hdf5/sources.hpp>
#include <muster/formats/netcdf/classic.hpp>

namespace muster::formats::hdf5 {

Inventory read_inventory(const Context& context, const InputPointer& file, bool as_hdf5, std::size_t files) {
    const auto held = file->hold();
    if (!as_hdf5 && netcdf::is_classic(file->head(4))) {
        constexpr std::uint64_t small_file = std::uint64_t{1} << 16U;
        return netcdf::read_classic(context, file, std::min(small_file, context.memory / 8 / files));
    }
    static Survey* const survey = hdf5_module.find<Survey>("muster_hdf5_survey");
    Inventory inventory{.file = file};
    survey(inventory, as_hdf5);
    return inventory;
}

}  // namespace muster::formats::hdf5
