#pragma once

#include <muster/base.hpp>

namespace muster::trace {

/// The positions of `keys` in ascending order of key, and of position among equal keys. Quick for small keys.
[[nodiscard]] Buffer<std::uint64_t> stable_order(Buffer<std::uint64_t> keys);

}  // namespace muster::trace
