#pragma once

#include <muster/base/module.hpp>
#include <muster/base/output_file.hpp>
#include <muster/formats/trace_survey.hpp>

namespace muster::formats::otf2 {

constexpr Module otf2_module{.file = "otf2.so", .package = "libopen-trace-format2-dev"};

/// By the anchor file.
[[nodiscard]] bool recognise(ByteView head);
/// Whether a folder holds only an archive's files of locations.
[[nodiscard]] bool is_archive_folder(const std::string& path);
void open(const TraceSurvey& survey);
[[nodiscard]] std::unique_ptr<trace::Sink> create_sink(const Context& context, const trace::Definitions& definitions,
                                                       OutputFile& output);

}  // namespace muster::formats::otf2
