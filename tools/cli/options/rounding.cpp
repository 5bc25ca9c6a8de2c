#include <cli/options/rounding.hpp>

#include <muster/array/select/rounding_rules.hpp>

namespace muster::cli {

RoundingOptions::RoundingOptions(Invocation& call) {
    call.repeated("--tolerance", "[NAME=]X", "Let floats be off by at most X, so that they compress further",
                  own_.tolerances);
    call.repeated("--keepbits", "[NAME=]N", "Round floats to N bits of mantissa", own_.keepbits);
    call.after_parsing([this] { static_cast<void>(array::RoundingRules(own_)); });
}

array::Request RoundingOptions::added_to(array::Request request, const formats::Format& output) const {
    request.tolerances = own_.tolerances;
    request.keepbits = own_.keepbits;
    request.is_for_native = is_native(output);
    return request;
}

}  // namespace muster::cli
