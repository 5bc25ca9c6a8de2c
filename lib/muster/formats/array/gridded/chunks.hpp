#pragma once

#include <muster/formats/array/gridded/plan.hpp>

namespace muster::formats::gridded {

/// Gives every array its chunk. One that has a chunk already keeps as much of it as fits; its lengths of 0 are chosen.
void choose_chunks(const Context& context, Plan& plan);

}  // namespace muster::formats::gridded
