#pragma once

// Placing by coordinates, for a format whose sources are not made of parts.

#include <muster/array/source.hpp>
#include <muster/base/io/input_file.hpp>
#include <muster/formats/array_formats.hpp>

namespace muster::formats::tiling {

struct WholeSource {
    /// Each variable has one shape at all its steps.
    std::unique_ptr<array::Source> source;
    InputPointer file;
    /// As `FileParts::is_stray_piece`.
    bool is_stray_piece = false;
};

/// As `place_by_coordinates`. Sources that are no tiles come back as they are.
[[nodiscard]] array::Sources place_sources(const Context& context, std::vector<WholeSource> sources,
                                           const ArrayInputOptions& options);

}  // namespace muster::formats::tiling
