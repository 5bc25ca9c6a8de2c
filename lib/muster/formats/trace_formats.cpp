#include <muster/formats/trace_formats.hpp>

namespace muster::formats {

std::span<const Format* const> trace_formats() { return {}; }

}  // namespace muster::formats
