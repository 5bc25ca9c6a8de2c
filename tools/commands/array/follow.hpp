#pragma once

#include <cli/options/array_input.hpp>

#include <muster/array/live/live_merge.hpp>

namespace muster::cli {

/// `array merge --follow`. `merge` needs only its request, its timeout and its layout.
void follow(const Context& context, const ArrayInput& input, const DataOutput& output, array::LiveMerge merge);

}  // namespace muster::cli
