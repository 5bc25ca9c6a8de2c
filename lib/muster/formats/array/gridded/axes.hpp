#pragma once

#include <muster/formats/array/gridded/plan.hpp>

namespace muster::formats::gridded {

/// Names the step axes, and finds the unlimited one. If the rules demand it, also gives every other axis a name that
/// stands for nothing else in its group. `step_name` is empty if the inputs give none.
void name_axes(const Context& context, Plan& plan, const Rules& rules, const std::string& step_name);

/// Where the steps have no other name than "step", and no variable has that, adds an array with their numbers.
void add_step_coordinates(Plan& plan);

}  // namespace muster::formats::gridded
