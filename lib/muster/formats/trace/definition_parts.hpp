#pragma once

// The parts of a trace's definitions that its events do not imply, and that a format may or may not hold.

#include <muster/trace/event.hpp>

#include <initializer_list>
#include <string>

namespace muster::formats {

enum class DefinitionPart : std::uint8_t {
    unused_names,
    colours,
    categories,
    layouts,
    unused_communicators,
    communicator_names,
    members,
    empty_locations,
    location_names,
    hosts,
    corrections,
    job_size,
    attributes
};

class MUSTER_INTERNAL DefinitionParts {
public:
    constexpr DefinitionParts(std::initializer_list<DefinitionPart> parts = {}) {
        for (const DefinitionPart part : parts) {
            add(part);
        }
    }
    [[nodiscard]] static DefinitionParts all();

    constexpr void add(DefinitionPart part) { bits_ |= 1U << static_cast<unsigned>(part); }
    [[nodiscard]] bool empty() const { return bits_ == 0; }
    [[nodiscard]] bool has(DefinitionPart part) const { return (bits_ >> static_cast<unsigned>(part) & 1U) != 0; }
    [[nodiscard]] DefinitionParts without(DefinitionParts others) const;
    /// As in "colours, hosts and the size of the job".
    [[nodiscard]] std::string text() const;

private:
    unsigned bits_ = 0;
};

/// The parts of which `earlier` has something that `later` lacks or has otherwise. Ids and order do not count.
[[nodiscard]] MUSTER_INTERNAL DefinitionParts lacking_parts(const trace::Definitions& earlier,
                                                            const trace::Definitions& later);

}  // namespace muster::formats
