#pragma once

#include <muster/array/source.hpp>
#include <muster/formats/array/adios/layout.hpp>
#include <muster/formats/array/adios/protocol.hpp>

namespace muster::formats::adios {

/// What the set holds, in muster's terms. It takes lost steps, and variables that cannot be read or have no other step,
/// out of `survey`, whose variables then match those of the result.
[[nodiscard]] array::Contents contents_of(const Context& context, const Layout& layout, protocol::Listing& survey);

}  // namespace muster::formats::adios
