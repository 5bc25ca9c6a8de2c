#include <muster/array/conventions/units.hpp>

#include <udunits2.h>

#include <cmath>
#include <memory>
#include <mutex>

namespace muster::array {

extern "C" MUSTER_INTERNAL UnitsVerdict muster_compare_units(const char* a, const char* b) {
    // The library keeps its parser's state in globals.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    ut_set_error_message_handler(ut_ignore);
    static const ut_system* const system = ut_read_xml(nullptr);
    using Unit = std::unique_ptr<ut_unit, void (*)(ut_unit*)>;
    const Unit x(ut_parse(system, a, UT_UTF8), ut_free);
    const Unit y(ut_parse(system, b, UT_UTF8), ut_free);
    if (!x || !y) {
        return UnitsVerdict::unknown;
    }
    // ut_compare goes by the bits of a scale, which depend on how it was multiplied together.
    const std::unique_ptr<cv_converter, void (*)(cv_converter*)> converter(ut_get_converter(x.get(), y.get()), cv_free);
    const auto keeps = [&](double value) {
        return std::abs(cv_convert_double(converter.get(), value) - value) < 1e-12;
    };
    return converter && keeps(1) && keeps(2) ? UnitsVerdict::same : UnitsVerdict::different;
}

}  // namespace muster::array
