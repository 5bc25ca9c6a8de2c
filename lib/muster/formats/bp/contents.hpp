#pragma once

#include <muster/array/source.hpp>
#include <muster/formats/bp/layout.hpp>
#include <muster/formats/bp/protocol.hpp>

namespace muster::formats::bp {

/// What the set holds, in muster's terms. It takes lost steps, and variables that have no other, out of `survey`,
/// whose variables then match those of the result.
[[nodiscard]] array::Contents contents_of(const Context& context, const Layout& layout, protocol::Survey& survey);

/// Elements as ADIOS2 gives them, in their one native form.
[[nodiscard]] Bytes native_elements(const array::ElementType& type, std::string_view elements);

}  // namespace muster::formats::bp
