#include <cli/options/geometry.hpp>

namespace muster::cli {

GeometryOptions::GeometryOptions(Invocation& call) {
    call.option("--spacing", "[AXIS=]X,...", "In XDMF: the distance of cells without coordinates (default 1)",
                spacing_);
    call.option("--origin", "[AXIS=]X,...", "In XDMF: where the first of them lies (default 0)", origin_);
}

array::Layout GeometryOptions::added_to(array::Layout layout, const formats::Format& output) const {
    if ((!spacing_.empty() || !origin_.empty()) && !formats::as_array_format(output).has_geometry) {
        throw Error(Fault::usage, "--spacing and --origin are for XDMF output", "name the output .xdmf");
    }
    layout.spacing = spacing_;
    layout.origin = origin_;
    return layout;
}

}  // namespace muster::cli
