#pragma once

#include <otf2/otf2.h>

#include <string>

namespace bench {

/// Throws unless `code` is success.
void check(OTF2_ErrorCode code);

/// Opens FOLDER/traces.otf2 for one process to write, with its event files open.
OTF2_Archive* create_archive(const std::string& folder);
/// Closes the event files, and writes an empty file of local definitions for each location from 0 up.
void finish_locations(OTF2_Archive* archive, std::uint64_t count);

}  // namespace bench
