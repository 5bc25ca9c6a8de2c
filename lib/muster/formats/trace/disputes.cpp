#include <muster/formats/trace/disputes.hpp>

#include <muster/base/bytes.hpp>
#include <muster/container/checksum.hpp>

namespace muster::formats {

void Disputes::claim(std::uint64_t subject, Claim claim) {
    if (claims_.try_emplace(subject, claim).first->second.value != claim.value) {
        parts_.add(claim.part);
    }
}

void Disputes::claim(DefinitionPart part, std::string_view subject, std::string_view value) {
    if (!value.empty()) {
        claim(container::checksum(as_bytes(subject)) + static_cast<unsigned>(part),
              {.value = container::checksum(as_bytes(value)), .part = part});
    }
}

// `Trace` itself tells of the names of locations, and of attributes.
void Disputes::add(const trace::Definitions& definitions) {
    using enum DefinitionPart;
    for (const trace::Name& name : definitions.names) {
        const std::string subject = name.text + '\0' + name.category;
        claim(colours, subject, name.colour);
        claim(layouts, subject, name.layout);
    }
    for (const trace::Communicator& group : definitions.communicators) {
        claim(communicator_names, group.key, group.name);
        // The world's members are the job's size once more, and may be known only in part.
        if (group.key != "world") {
            claim(members, group.key, group.members.empty() ? "" : group.members.text() + ' ' + group.remote.text());
        }
    }
    for (const trace::LocationInfo& info : definitions.locations) {
        claim(hosts, std::to_string(info.location.key()), info.host);
    }
}

Bytes Disputes::knowledge() const {
    Bytes out;
    for (const auto& [subject, claim] : claims_) {
        put(out, std::array{subject, claim.value});
        put(out, claim.part);
    }
    return out;
}

void Disputes::add(ByteView knowledge) {
    for (ByteReader reader(knowledge); !reader.at_end();) {
        const auto [subject, value] = reader.get<std::array<std::uint64_t, 2>>();
        claim(subject, {.value = value, .part = reader.get<DefinitionPart>()});
    }
}

}  // namespace muster::formats
