#pragma once

// Reading an output back before it gets its name.

#include <muster/formats/array_files.hpp>
#include <muster/formats/trace_files.hpp>

namespace muster::operations {

using formats::Format;

/// Throws if an output of this format at `path` cannot be read back.
MUSTER_INTERNAL void require_readable(const Format& format, const std::string& path);

/// Syncs and closes `output`, and opens it for reading, past the page cache where the system allows.
[[nodiscard]] std::vector<Input> reopen(const Context& context, OutputFile& output);
/// `context`, but silent, and with no tolerance for damage.
[[nodiscard]] Context for_reading_back(const Context& context);
[[noreturn]] void throw_unverified(const OutputFile& output, std::string_view what);

/// The files of an output in this format, however many ranks or cells it lacks. Those of a format that states no type
/// are elements of `type`.
[[nodiscard]] array::Dataset open_output(const Context& context, const Format& format, std::span<const Input> files,
                                         const array::ElementType& type = array::type_of<std::uint8_t>());

/// Reads the inputs again, and throws unless `output` has the same values in the same order, or rounded ones
/// within their bounds. All else that the inputs
/// hold, and that does not read back, is an omission.
MUSTER_INTERNAL void verify_arrays(const array::Dataset& dataset, const array::Selection& selection,
                                   const Format& format, OutputFile& output);

/// A sink for the inputs' events, whose `finish` throws unless `output` has the same.
[[nodiscard]] MUSTER_INTERNAL std::unique_ptr<trace::Sink> create_trace_verifier(const Context& context,
                                                                                 const Format& format,
                                                                                 const trace::Definitions& definitions,
                                                                                 OutputFile& output);

}  // namespace muster::operations
