#pragma once

#include <muster/array/source.hpp>
#include <muster/formats/array/adios/protocol.hpp>

namespace muster::formats::adios {

/// Gives the set's attributes to the variables of `contents`, or else to the file. One that changes gets three more
/// beside it, which list all its values: see muster-adios(7).
void add_attributes(const protocol::Listing& survey, array::Contents& contents);

/// Elements as ADIOS2 gives them, in their one native form. A string ends at its first NUL.
[[nodiscard]] Bytes native_elements(const array::ElementType& type, std::string_view elements);
/// Whether that leaves out more than NULs.
[[nodiscard]] bool is_cut_at_a_nul(const array::ElementType& type, std::string_view elements);

}  // namespace muster::formats::adios
