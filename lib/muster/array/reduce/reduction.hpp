#pragma once

#include <muster/array/dataset.hpp>

namespace muster::array {

enum class Method : std::uint8_t { mean, sum, min, max, std };
/// As the options spell them.
constexpr std::array<std::string_view, 5> method_names{"mean", "sum", "min", "max", "std"};

/// Which steps are taken together.
enum class Grouping : std::uint8_t { all, day, month, season, year, month_of_year, season_of_year };
constexpr std::array<std::string_view, 7> grouping_names{"",     "day",           "month",         "season",
                                                         "year", "month-of-year", "season-of-year"};

/// What a user asks for, in the words of muster-array-reduce(1).
struct Reduction {
    Method method = Method::mean;
    std::vector<std::string> axes;
    Grouping grouping = Grouping::all;
    /// The names of variables.
    std::vector<std::string> weights;
    /// Steps weigh alike, whatever their bounds.
    bool equal_steps = false;
    /// The output holds values and no attributes, as a table does. It gets only the variables that have been reduced,
    /// and NaN for what is missing.
    bool is_bare = false;

    /// For messages: "--mean".
    [[nodiscard]] std::string option() const {
        return std::string("--").append(method_names.at(static_cast<std::size_t>(method)));
    }
};

}  // namespace muster::array
