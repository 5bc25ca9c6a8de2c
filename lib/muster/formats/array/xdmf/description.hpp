#pragma once

// The XML. It keeps to what both the XDMF 2 and the XDMF 3 library read.

#include <muster/formats/array/xdmf/places.hpp>

namespace muster::formats::xdmf {

/// How muster's own begin.
constexpr std::string_view preamble = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- Written by muster. -->\n";
/// What the HDF5 file's name has after the description's.
constexpr std::string_view values_ending = ".h5";

struct Description {
    const array::Selection& selection;
    const gridded::Plan& plan;
    const Scene& scene;
    const Datasets& datasets;
    const Places& places;
    /// The HDF5 file's, without its folder.
    std::string file_name;
};

void write_description(const Description& description, OutputFile& output);

}  // namespace muster::formats::xdmf
