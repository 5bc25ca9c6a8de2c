#pragma once

#include <muster/base.hpp>

namespace muster::array {

/// What the cells that a search finds are like. A cell needs only one of these.
struct Condition {
    /// Cells that are less than, equal to or greater than a number, in any combination.
    struct Comparison {
        bool takes_less = false;
        bool takes_equal = false;
        bool takes_greater = false;
        long double number = 0;
        /// Empty, or the number as it was typed, to be rounded to each variable's type.
        std::string digits;
    };
    enum class Extreme : std::uint8_t { none, least, greatest };

    bool takes_nans = false;
    /// Those that hold a fill value.
    bool takes_missing = false;
    std::vector<Comparison> comparisons;
    /// It goes with nothing else.
    Extreme extreme = Extreme::none;
};

/// From "nan", "inf", "missing", "min", "max", ">1e3" or "nan or <0". `what` names the option in the error.
[[nodiscard]] MUSTER_INTERNAL Condition parse_condition(std::string_view text, std::string_view what);

}  // namespace muster::array
