#include <muster/formats/array_formats.hpp>

namespace muster::formats {

std::span<const Format* const> array_formats() { return {}; }

}  // namespace muster::formats
