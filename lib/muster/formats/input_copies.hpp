#pragma once

#include <muster/base.hpp>

namespace muster::formats {

/// Gives a set of inputs one store, on the context's budget, for `InputFile::keep_copies_in`.
void share_copies(const Context& context, std::span<const Input> inputs);

}  // namespace muster::formats
