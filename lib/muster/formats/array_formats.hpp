#pragma once

#include <muster/formats/registry.hpp>

namespace muster::formats {

[[nodiscard]] std::span<const Format* const> array_formats();

}  // namespace muster::formats
