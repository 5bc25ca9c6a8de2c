#pragma once

// The array formats, as muster's own code uses them.

#include <muster/formats/array/format.hpp>
#include <muster/formats/registry.hpp>

namespace muster::formats {

/// `format` is an array format that can be written. The caller commits `output` when the sink has been filled.
[[nodiscard]] MUSTER_INTERNAL std::unique_ptr<array::Sink> create_array_sink(const Context& context,
                                                                             const Format& format, OutputFile& output);

/// While the result lives, helper processes are not started anew for each file that is opened.
[[nodiscard]] std::vector<std::shared_ptr<void>> keep_helpers(const Context& context);

/// `array::copy_as_is` to `output`, which the caller commits. Throws unless `format` is the native one.
MUSTER_INTERNAL void write_as_is(const array::Dataset& dataset, const Format& format, OutputFile& output,
                                 const array::Request& request = {});

}  // namespace muster::formats
