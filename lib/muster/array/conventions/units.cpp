#include <muster/array/conventions/units.hpp>

#include <muster/base/io/module.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::array {

bool are_same_units(std::string_view a, std::string_view b) {
    constexpr Module udunits{.file = "units.so", .package = "libudunits2-dev"};
    // Its parser recurses.
    constexpr std::size_t longest = 256;
    const std::string x(trim(a));
    const std::string y(trim(b));
    if (x == y || std::max(x.size(), y.size()) > longest || !udunits.is_installed()) {
        return x == y;
    }
    const UnitsVerdict verdict = udunits.find<CompareUnits>("muster_compare_units")(x.c_str(), y.c_str());
    // Such as "PSU" and "psu".
    return verdict == UnitsVerdict::unknown ? lower_case(x) == lower_case(y) : verdict == UnitsVerdict::same;
}

}  // namespace muster::array
