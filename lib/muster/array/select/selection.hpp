#pragma once

#include <muster/array/join/join.hpp>
#include <muster/array/subscript.hpp>

namespace muster::array {

/// What a user asks for, in the words of muster-arrays(7).
struct Request {
    /// As in "T", "/ocean/*" or "T[0:64, 10, ::2]". Empty: all.
    std::vector<std::string> variables;
    std::vector<std::string> excluded;
    /// As in "30", "0:100:20" or "last", separated by commas. Empty: all.
    std::string steps;
    /// Also the coordinates of those variables, cut as they are.
    bool with_coordinates = false;
    /// As `Choice::only_real_values`.
    bool only_real_values = false;
};

/// One variable, or a region of it.
struct Choice {
    /// In the dataset.
    std::size_t number = 0;
    /// As the output has it: a scalar on which the writers differ is local here.
    Variable variable;
    /// Empty, or one for each axis.
    std::vector<Subscript> subscripts;
    std::vector<Step> steps;
    /// A scalar's value at each of the steps, if they could be read at once. Otherwise empty.
    Bytes series;
    /// The value for cells that no input covers.
    std::optional<Bytes> filler;
    /// By its own name, and not by a pattern.
    bool named = false;
    /// Zeros that were made up count as holes.
    bool only_real_values = false;

    [[nodiscard]] bool drops(std::size_t axis) const { return !subscripts.empty() && subscripts[axis].is_index; }
};

struct Selection {
    std::vector<Choice> choices;
    /// Ascending, with those in which no choice has anything.
    std::vector<Step> steps;
    /// One step was asked for, not a range that holds one.
    bool single_step = false;
};

/// Whether one of a request's `variables` matches anything.
[[nodiscard]] bool names_any(const Dataset& dataset, std::string_view text);

/// Throws if a name or a step is not there.
[[nodiscard]] MUSTER_API Selection select(const Dataset& dataset, const Request& request);

}  // namespace muster::array
