#pragma once

#include <muster/array/conventions/recoding.hpp>
#include <muster/array/source.hpp>

namespace muster::array {

/// For one of a source's variables; nothing if it stays as it is.
using FindRecoding = std::function<std::optional<Recoding>(const Source&, std::size_t variable)>;

/// Puts a source that recodes in the place of each that has a variable to recode. Of sources that share all their
/// definitions, `find` is asked only about the first.
void recode(Sources& sources, const FindRecoding& find);

/// Makes all their variables hold what their stored values mean.
void unpack(Sources& sources, bool keeps_invalid_floats);

}  // namespace muster::array
