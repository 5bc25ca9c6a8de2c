#pragma once

// What the library and the module ask of each other.

#include <muster/base/io/output_file.hpp>
#include <muster/formats/trace/survey.hpp>
#include <muster/trace/attributes.hpp>

namespace muster::formats::otf2 {

/// `stem` is the anchor's path without ".otf2".
using ReadArchive = void(const TraceSurvey& survey, const std::string& stem, trace::Part& part);
using CreateSink = trace::Sink*(const Context& context, const trace::Definitions& definitions, OutputFile& output);

/// Adds the members of a JSON object. Throws `Malformed` if `object` is none.
MUSTER_INTERNAL void add_json_members(trace::Attributes& attributes, std::string_view object);

}  // namespace muster::formats::otf2
