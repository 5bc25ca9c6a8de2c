#pragma once

#include <muster/formats/trace/format.hpp>

namespace muster::formats::otf2 {

constexpr Module otf2_module{.file = "otf2.so", .package = "libopen-trace-format2-dev"};

/// By the anchor file. The archive's other files are taken too, to be told why they cannot be read alone.
[[nodiscard]] bool recognise(ByteView head);
/// Whether a folder holds only an archive's files of locations.
[[nodiscard]] bool is_archive_folder(const std::string& path);
/// One of its event files, if `folder` is that of an archive; else empty.
[[nodiscard]] std::string event_file_in(const std::string& folder);
void open(const TraceSurvey& survey);
[[nodiscard]] std::unique_ptr<trace::Sink> create_sink(const Context& context, const trace::Definitions& definitions,
                                                       OutputFile& output);

}  // namespace muster::formats::otf2
