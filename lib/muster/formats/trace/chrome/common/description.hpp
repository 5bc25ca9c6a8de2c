#pragma once

// The member "muster" of the files that we write: the definitions for which the format has no place.

#include <muster/base/text/json_writer.hpp>
#include <muster/trace/event.hpp>

#include <map>

namespace muster::formats::chrome {

struct Description {
    /// By the text and the category that the events have in the file.
    std::map<std::pair<std::string, std::string>, trace::Name> names;
    std::vector<trace::Communicator> communicators;
    std::vector<trace::Correction> corrections;
    Bytes attributes;
};

/// `is_used` tells for each name whether an event has it, and so carries its text.
void write_description(JsonWriter& json, const trace::Definitions& definitions, const std::vector<bool>& is_used);
/// From the member's value as attributes. Throws `Malformed`.
[[nodiscard]] Description read_description(ByteView value);

}  // namespace muster::formats::chrome
