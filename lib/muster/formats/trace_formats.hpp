#pragma once

#include <muster/formats/registry.hpp>

namespace muster::formats {

[[nodiscard]] std::span<const Format* const> trace_formats();

}  // namespace muster::formats
