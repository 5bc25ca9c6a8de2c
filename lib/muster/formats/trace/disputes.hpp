#pragma once

#include <muster/formats/trace/definition_parts.hpp>

#include <unordered_map>

namespace muster::formats {

/// Finds the things that inputs describe in different ways, such as one name in two colours. A trace keeps only one.
class Disputes {
public:
    void add(const trace::Definitions& definitions);
    /// The same for what another process has been given, as `knowledge` puts it.
    void add(ByteView knowledge);
    [[nodiscard]] Bytes knowledge() const;

    [[nodiscard]] DefinitionParts parts() const { return parts_; }

private:
    struct Claim {
        std::uint64_t value;
        DefinitionPart part;
    };

    void claim(DefinitionPart part, std::string_view subject, std::string_view value);
    void claim(std::uint64_t subject, Claim claim);

    /// Subjects and values are hashed, so that the definitions are not held twice.
    std::unordered_map<std::uint64_t, Claim> claims_;
    DefinitionParts parts_;
};

}  // namespace muster::formats
