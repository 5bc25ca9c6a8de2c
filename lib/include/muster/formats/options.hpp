#pragma once

// The commands' options by name, for bindings to other languages. A name has no leading dashes, a value is as it would
// be typed, and that of a flag is empty.

#include <muster/formats/array_formats.hpp>
#include <muster/formats/trace_formats.hpp>
#include <muster/trace/query/search.hpp>

namespace muster::formats {

/// Each returns false if it has no such option, and throws for a value that is wrong.
MUSTER_API bool set_option(Context& context, std::string_view name, const std::string& value);
MUSTER_API bool set_option(Placing& placing, std::string_view name, const std::string& value);
/// With those of its `placing`.
MUSTER_API bool set_option(ArrayInputOptions& options, std::string_view name, const std::string& value);
MUSTER_API bool set_option(array::Request& request, std::string_view name, const std::string& value);
MUSTER_API bool set_option(TraceOpenOptions& options, std::string_view name, const std::string& value);

/// From the names and values of the options that muster-traces(7) lists as FILTER. Throws for any other.
[[nodiscard]] MUSTER_API trace::Filter filter_for(const trace::Trace& trace,
                                                  std::span<const std::pair<std::string, std::string>> options);
/// From "1.5" or "250ms". `what` names the option in the error.
[[nodiscard]] MUSTER_API trace::Time time_of(std::string_view text, std::string_view what);

}  // namespace muster::formats
