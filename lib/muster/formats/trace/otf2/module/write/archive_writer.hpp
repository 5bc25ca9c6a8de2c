#pragma once

#include <muster/formats/trace/otf2/module/write/draft.hpp>

namespace muster::formats::otf2 {

/// Writes the archive whose anchor is at `path`, a location at a time on each thread.
void write_archive(const Context& context, Draft& draft, const Roster& roster, const std::string& path);

}  // namespace muster::formats::otf2
