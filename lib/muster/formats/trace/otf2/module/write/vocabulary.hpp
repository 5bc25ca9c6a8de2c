#pragma once

#include <muster/formats/trace/definition_quota.hpp>
#include <muster/formats/trace/otf2/module/conventions.hpp>
#include <muster/formats/trace/otf2/module/original/originals.hpp>
#include <muster/formats/trace/otf2/module/record.hpp>
#include <muster/formats/trace/otf2/module/write/spool.hpp>
#include <muster/trace/event.hpp>

#include <map>
#include <unordered_map>

namespace muster::formats::otf2 {

/// The strings, attributes, regions, metrics and parameters that an archive will define besides those of its originals.
/// The first strings are the texts of the trace's names, under their ids. The first attributes are the marks, and then
/// those of the originals.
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

    /// An event's attributes, of which the first are `taken` as its record's own fields.
    struct Rest {
        trace::Kind kind;
        ByteView attributes;
        std::size_t taken;
        /// Of its location; null if that is not from OTF2.
        const Originals::View* view;
    };

    Vocabulary(const Context& context, const trace::Definitions& definitions, Originals& originals, Spool& spool,
               std::shared_ptr<DefinitionQuota> quota);

    /// Whether it can be a string as it is.
    [[nodiscard]] static bool is_string(std::string_view text) {
        return text.size() <= longest_string && text.find('\0') == std::string_view::npos;
    }
    /// Up to its first null byte, and cut to `longest_string`.
    OTF2_StringRef string(std::string_view text);
    /// False if they are too long; then there are no `fields`.
    [[nodiscard]] bool convert(const Rest& rest, std::vector<Field>& fields);
    /// Without originals, every name is a region under its own id.
    OTF2_RegionRef add_region(trace::NameId name);
    std::uint32_t add_metric(trace::NameId name, OTF2_Type type) { return add(metrics_, name, type, Space::metric); }
    std::uint32_t add_parameter(trace::NameId name, OTF2_Type type) {
        return add(parameters_, name, type, Space::parameter);
    }

    /// Their names, in the order of their ids.
    [[nodiscard]] const std::vector<trace::NameId>& regions() const { return regions_; }
    [[nodiscard]] const std::vector<Attribute>& attributes() const { return attributes_; }
    [[nodiscard]] const Typed& metrics() const { return metrics_; }
    [[nodiscard]] const Typed& parameters() const { return parameters_; }
    [[nodiscard]] std::size_t longest() const { return longest_; }
    /// In the order of their ids.
    [[nodiscard]] Spool::Cursor strings() const { return {*spool_, *strings_}; }

private:
    /// Of a definition, with its entry in the queue of those to write.
    static constexpr std::uint64_t definition_bytes = 256;

    std::uint32_t add(Typed& all, trace::NameId name, OTF2_Type type, Space space) {
        const auto [entry, is_new] =
            all.try_emplace({name, type}, originals_->end_of(space) + static_cast<std::uint32_t>(all.size()));
        share_.add(is_new ? definition_bytes : 0);
        return entry->second;
    }
    OTF2_StringRef append(std::string_view text);
    OTF2_AttributeRef attribute(std::string_view key, OTF2_Type type, bool is_json = false);
    [[nodiscard]] std::optional<Field> field_of(std::string_view key, const trace::AttributeValue& value);
    [[nodiscard]] std::optional<Originals::Entry> original_attribute(const Rest& rest, std::string_view key);
    [[nodiscard]] std::optional<Field> original_field(const Rest& rest, std::string_view key,
                                                      const trace::AttributeValue& value);

    Originals* originals_;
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
    std::vector<trace::NameId> regions_;
    std::unordered_map<trace::NameId, OTF2_RegionRef> region_ids_;
    Typed metrics_;
    Typed parameters_;
};

}  // namespace muster::formats::otf2
