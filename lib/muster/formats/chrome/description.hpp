#pragma once

// The member "muster" of the files that we write: the definitions for which the format has no place.

#include <muster/base/json_writer.hpp>
#include <muster/trace/definitions.hpp>

#include <map>

namespace muster::formats::chrome {

struct Description {
    /// By the text and the category that the events have in the file.
    std::map<std::pair<std::string, std::string>, trace::Name> names;
    std::vector<trace::Communicator> communicators;
    std::vector<trace::Correction> corrections;
    Bytes attributes;
};

void write_description(JsonWriter& json, const trace::Definitions& definitions);
/// From the member's value as attributes. Throws `Malformed`.
[[nodiscard]] Description read_description(ByteView value);

}  // namespace muster::formats::chrome
