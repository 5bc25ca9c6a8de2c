#pragma once

// Reading an output back before it gets its name, and removing the inputs afterwards.

#include <muster/formats/array_formats.hpp>
#include <muster/formats/trace_formats.hpp>

namespace muster::operations {

using formats::Format;

/// Throws if an output of this format at `path` cannot be read back.
MUSTER_API void require_readable(const Format& format, const std::string& path);

/// Syncs and closes `output`, and opens it for reading, past the page cache where the system allows.
[[nodiscard]] std::vector<Input> reopen(const Context& context, OutputFile& output);
/// `context`, but silent, and with no tolerance for damage.
[[nodiscard]] Context for_reading_back(const Context& context);
[[noreturn]] void throw_unverified(const OutputFile& output, std::string_view what);

/// Reads the inputs again, and throws unless `output` has the same values in the same order. If those are not all that
/// the inputs hold, that is an omission.
MUSTER_API void verify_arrays(const array::Dataset& dataset, const array::Selection& selection, const Format& format,
                              OutputFile& output);

/// A sink for the inputs' events, whose `finish` throws unless `output` has the same.
[[nodiscard]] MUSTER_API std::unique_ptr<trace::Sink> create_trace_verifier(const Context& context,
                                                                            const Format& format,
                                                                            const trace::Definitions& definitions,
                                                                            OutputFile& output);

/// The files that a manifest has added to `inputs`, and those.
[[nodiscard]] MUSTER_API std::vector<Input> with_listed_files(std::vector<Input> inputs, const array::Dataset& dataset,
                                                              const formats::Placing& placing);

/// Throws if an input has grown or been replaced since it was opened.
MUSTER_API void require_unchanged(std::span<const Input> inputs);
/// With all their parts. Pipes are passed over.
MUSTER_API void remove_inputs(std::span<const Input> inputs);

}  // namespace muster::operations
