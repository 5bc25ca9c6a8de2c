#pragma once

#include <muster/formats/trace/otf2/module/library.hpp>

namespace muster::formats::otf2 {

/// That which Score-P gives to an MPI call of this name. For all else it is that of a function.
[[nodiscard]] OTF2_RegionRole role_of(std::string_view name);

/// Whether it names an MPI call that starts a collective which OTF2 has an operation for, and does not wait for it.
[[nodiscard]] bool starts_collective(std::string_view name);

}  // namespace muster::formats::otf2
