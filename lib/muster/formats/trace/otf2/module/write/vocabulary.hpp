#pragma once

#include <muster/formats/trace/definition_quota.hpp>
#include <muster/formats/trace/otf2/module/conventions.hpp>
#include <muster/formats/trace/otf2/module/record.hpp>
#include <muster/formats/trace/otf2/module/write/spool.hpp>
#include <muster/trace/event.hpp>

#include <map>
#include <unordered_map>

namespace muster::formats::otf2 {

/// The strings, attributes, metrics and parameters that an archive will define. The first strings are the texts of the
/// trace's names, under their ids; the first attributes are the marks.
class Vocabulary {
public:
    struct Attribute {
        std::string key;
        OTF2_Type type;
        bool is_json;
        auto operator<=>(const Attribute&) const = default;
    };
    /// A name, and the type of its values; with its id.
    using Typed = std::map<std::pair<trace::NameId, OTF2_Type>, std::uint32_t>;

    /// A definition has to fit a chunk.
    static constexpr std::size_t longest_string = OTF2_CHUNK_SIZE_MAX - 1024;

    Vocabulary(const Context& context, const trace::Definitions& definitions, Spool& spool,
               std::shared_ptr<DefinitionQuota> quota);

    /// Up to its first null byte, and cut to `longest_string`.
    OTF2_StringRef string(std::string_view text);
    /// False if they are too long; then there are no `fields`.
    [[nodiscard]] bool convert(ByteView attributes, std::vector<Field>& fields);
    std::uint32_t add_metric(trace::NameId name, OTF2_Type type) { return add(metrics_, name, type, 0); }
    void add_parameter(trace::NameId name, OTF2_Type type) { add(parameters_, name, type, stand_in_parameter + 1); }

    [[nodiscard]] const std::vector<Attribute>& attributes() const { return attributes_; }
    [[nodiscard]] const Typed& metrics() const { return metrics_; }
    [[nodiscard]] const Typed& parameters() const { return parameters_; }
    [[nodiscard]] std::size_t longest() const { return longest_; }
    /// In the order of their ids.
    [[nodiscard]] Spool::Cursor strings() const { return {*spool_, *strings_}; }

private:
    /// Of a definition, with its entry in the queue of those to write.
    static constexpr std::uint64_t definition_bytes = 256;

    std::uint32_t add(Typed& all, trace::NameId name, OTF2_Type type, std::uint32_t first) {
        const auto [entry, is_new] = all.try_emplace({name, type}, first + static_cast<std::uint32_t>(all.size()));
        share_.add(is_new ? definition_bytes : 0);
        return entry->second;
    }
    OTF2_StringRef append(std::string_view text);
    OTF2_AttributeRef attribute(std::string_view key, OTF2_Type type, bool is_json = false);
    [[nodiscard]] std::optional<Field> field_of(std::string_view key, const trace::AttributeValue& value);

    Spool* spool_;
    Spool::Strand* strings_;
    OTF2_StringRef string_count_ = 0;
    std::size_t longest_ = 0;
    /// Emptied when it outgrows its share of the budget; a string that comes again is then defined again.
    std::unordered_map<std::string, OTF2_StringRef> recent_;
    Claim recent_claim_;
    /// Not what the claim has room for, lest the archive differ from run to run.
    std::uint64_t most_recent_bytes_;
    /// For the tables below.
    DefinitionShare share_;
    std::vector<Attribute> attributes_;
    std::map<Attribute, OTF2_AttributeRef> attribute_ids_;
    Typed metrics_;
    Typed parameters_;
};

[[nodiscard]] constexpr OTF2_Type type_of_counter(const trace::Detail& detail) {
    constexpr std::array<OTF2_Type, 3> types{OTF2_TYPE_INT64, OTF2_TYPE_UINT64, OTF2_TYPE_DOUBLE};
    return types.at(detail.variant);
}

}  // namespace muster::formats::otf2
