#include <muster/formats/trace/otf2/module/write/vocabulary.hpp>

namespace muster::formats::otf2 {
namespace {

// libotf2 takes 1024 for a record, marks included.
constexpr std::size_t most_fields = 1000;

bool is_c_string(std::string_view text) { return text.find('\0') == std::string_view::npos; }

}  // namespace

Vocabulary::Vocabulary(const Context& context, const trace::Definitions& definitions, Spool& spool,
                       std::shared_ptr<DefinitionQuota> quota)
    : spool_(&spool),
      strings_(&spool.add_strand()),
      recent_claim_(context),
      most_recent_bytes_(batch_bytes(within_task(context), {.best = 1U << 26U})),
      share_(std::move(quota)) {
    for (const trace::Name& name : definitions.names) {
        append(name.text);
    }
    for (const std::string_view name : mark_names) {
        const auto mark = static_cast<Mark>(attributes_.size());
        const OTF2_Type type = mark == Mark::name         ? OTF2_TYPE_REGION
                               : mark == Mark::attributes ? OTF2_TYPE_STRING
                                                          : OTF2_TYPE_UINT64;
        attributes_.push_back({std::string(name), type, false});
    }
}

OTF2_StringRef Vocabulary::append(std::string_view text) {
    if (string_count_ == OTF2_UNDEFINED_STRING) {
        fail(Fault::limit, "OTF2 cannot hold more than {} strings", string_count_);
    }
    text = text.substr(0, std::min(text.find('\0'), longest_string));
    longest_ = std::max(longest_, text.size());
    put_string(strings_->tail, text);
    spool_->settle(*strings_);
    return string_count_++;
}

OTF2_StringRef Vocabulary::string(std::string_view text) {
    constexpr std::size_t entry_bytes = 80;
    if (recent_claim_.held() > most_recent_bytes_) {
        recent_.clear();
        recent_claim_.hold(0);
    }
    const auto [entry, is_new] = recent_.try_emplace(std::string(text));
    if (is_new) {
        entry->second = append(text);
        recent_claim_.hold(recent_claim_.held() + text.size() + entry_bytes);
    }
    return entry->second;
}

OTF2_AttributeRef Vocabulary::attribute(std::string_view key, OTF2_Type type, bool is_json) {
    const auto [entry, is_new] = attribute_ids_.try_emplace({std::string(key), type, is_json},
                                                            static_cast<OTF2_AttributeRef>(attributes_.size()));
    if (is_new) {
        share_.add(definition_bytes + 2 * key.size());
        attributes_.push_back(entry->first);
    }
    return entry->second;
}

std::optional<Field> Vocabulary::field_of(std::string_view key, const trace::AttributeValue& value) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        return Field{attribute(key, OTF2_TYPE_INT64), static_cast<std::uint64_t>(*number)};
    }
    if (const auto* number = std::get_if<std::uint64_t>(&value)) {
        return Field{attribute(key, OTF2_TYPE_UINT64), *number};
    }
    if (const auto* number = std::get_if<float>(&value)) {
        return Field{attribute(key, OTF2_TYPE_FLOAT), std::bit_cast<std::uint32_t>(*number)};
    }
    if (const auto* number = std::get_if<double>(&value)) {
        return Field{attribute(key, OTF2_TYPE_DOUBLE), std::bit_cast<std::uint64_t>(*number)};
    }
    const auto as_string = [&](std::string_view text, bool is_json) {
        return text.size() > longest_string
                   ? std::nullopt
                   : std::optional(Field{attribute(key, OTF2_TYPE_STRING, is_json), string(text)});
    };
    if (const auto* text = std::get_if<std::string_view>(&value); text != nullptr && is_c_string(*text)) {
        return as_string(*text, false);
    }
    constexpr std::string_view opening = R"({"":)";
    const std::string object = trace::attributes_text(trace::Attributes().add("", value));
    return as_string(std::string_view(object).substr(opening.size(), object.size() - opening.size() - 1), true);
}

bool Vocabulary::convert(ByteView attributes, std::vector<Field>& fields) {
    fields.clear();
    for (trace::AttributeReader reader(attributes); reader.next();) {
        const bool fits =
            fields.size() < most_fields && is_c_string(reader.key()) && reader.key().size() <= longest_string;
        const std::optional<Field> field = fits ? field_of(reader.key(), reader.value()) : std::nullopt;
        if (!field || std::ranges::count(fields, field->id, &Field::id) > 0) {
            fields.clear();
            const std::string all = trace::attributes_text(attributes);
            if (all.size() <= longest_string) {
                fields.push_back({static_cast<OTF2_AttributeRef>(Mark::attributes), string(all)});
            }
            return !fields.empty();
        }
        fields.push_back(*field);
    }
    return true;
}

}  // namespace muster::formats::otf2
