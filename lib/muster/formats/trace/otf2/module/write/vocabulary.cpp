#include <muster/formats/trace/otf2/module/write/vocabulary.hpp>

#include <numeric>

namespace muster::formats::otf2 {
namespace {

// libotf2 takes 1024 for a record, marks included.
constexpr std::size_t most_fields = 1000;

bool is_c_string(std::string_view text) { return text.find('\0') == std::string_view::npos; }

// Nothing unless a number of this type reads back as `value`.
std::optional<std::uint64_t> number_bits(OTF2_Type type, const trace::AttributeValue& value) {
    const std::uint64_t mask = mask_of_type(type);
    if (const auto* number = std::get_if<std::uint64_t>(&value)) {
        return type >= OTF2_TYPE_UINT8 && type <= OTF2_TYPE_UINT64 && *number <= mask ? std::optional(*number)
                                                                                      : std::nullopt;
    }
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        const bool fits = type >= OTF2_TYPE_INT8 && type <= OTF2_TYPE_INT64 && zigzag(*number) <= mask;
        return fits ? std::optional(static_cast<std::uint64_t>(*number) & mask) : std::nullopt;
    }
    if (const auto* number = std::get_if<float>(&value); number != nullptr && type == OTF2_TYPE_FLOAT) {
        return std::bit_cast<std::uint32_t>(*number);
    }
    if (const auto* number = std::get_if<double>(&value); number != nullptr && type == OTF2_TYPE_DOUBLE) {
        return std::bit_cast<std::uint64_t>(*number);
    }
    return std::nullopt;
}

// Whether an attribute before the one whose key lies at `own` has this key.
bool has_key_before(ByteView attributes, std::string_view key, std::string_view own) {
    for (trace::AttributeReader reader(attributes); reader.next() && reader.key().data() != own.data();) {
        if (reader.key() == key) {
            return true;
        }
    }
    return false;
}

std::string rest_as_json(const Vocabulary::Rest& rest) {
    trace::Attributes left;
    trace::AttributeReader reader(rest.attributes);
    for (std::size_t place = 0; reader.next(); ++place) {
        if (place >= rest.taken) {
            left.add(reader.key(), reader.value());
        }
    }
    return trace::attributes_text(left);
}

}  // namespace

Vocabulary::Vocabulary(const Context& context, const trace::Definitions& definitions, Originals& originals,
                       Spool& spool, std::shared_ptr<DefinitionQuota> quota)
    : originals_(&originals),
      spool_(&spool),
      strings_(&spool.add_strand()),
      recent_claim_(context),
      most_recent_bytes_(batch_bytes(within_task(context), {.best = 1U << 26U})),
      share_(std::move(quota)) {
    for (const trace::Name& name : definitions.names) {
        append(name.text);
    }
    for (const std::string_view name : mark_names) {
        const auto mark = static_cast<Mark>(attributes_.size());
        const bool is_text = mark == Mark::name || mark == Mark::attributes;
        const OTF2_Type type = is_text ? OTF2_TYPE_STRING : OTF2_TYPE_UINT64;
        attributes_.push_back({std::string(name), type, false});
    }
    // These have no keys here, lest one be taken for a record's field.
    while (const Originals::Entry* entry = originals.entry(Space::attribute, attributes_.size())) {
        attributes_.push_back({"", static_cast<OTF2_Type>(entry->definition().values[slot::attribute_type]), false});
    }
    regions_.resize(originals.empty() ? definitions.names.size() : 0);
    std::iota(regions_.begin(), regions_.end(), 0);
}

OTF2_RegionRef Vocabulary::add_region(trace::NameId name) {
    if (originals_->empty()) {
        return name;
    }
    const auto [entry, is_new] = region_ids_.try_emplace(name, originals_->end_of(Space::region) + regions_.size());
    if (is_new) {
        regions_.push_back(name);
    }
    return entry->second;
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

// The reader adds "#" and the id to a key that is taken.
std::optional<Originals::Entry> Vocabulary::original_attribute(const Rest& rest, std::string_view key) {
    const auto is_taken = [&](std::string_view label) {
        return is_field_key(rest.kind, label) || has_key_before(rest.attributes, label, key);
    };
    const auto find = [&](std::string_view label) {
        return originals_->find(*rest.view, Original::key_of_label(Space::attribute, label));
    };
    if (const auto found = find(key)) {
        return is_taken(key) ? std::nullopt : found;
    }
    const std::string_view label = key.substr(0, key.rfind('#'));
    const auto found = label.size() < key.size() && is_taken(label) ? find(label) : std::nullopt;
    const auto* kept = found ? originals_->entry(Space::attribute, found->id()) : nullptr;
    return kept != nullptr && key == fmt::format("{}#{}", label, kept->definition().values[slot::id]) ? found
                                                                                                      : std::nullopt;
}

std::optional<Field> Vocabulary::original_field(const Rest& rest, std::string_view key,
                                                const trace::AttributeValue& value) {
    const std::optional<Originals::Entry> attribute = original_attribute(rest, key);
    if (!attribute) {
        return std::nullopt;
    }
    const auto id = static_cast<OTF2_AttributeRef>(attribute->id());
    const Space space = space_of_type(attributes_[id].type);
    const auto* text = std::get_if<std::string_view>(&value);
    std::optional<std::uint64_t> bits;
    if (space == Space::plain) {
        bits = number_bits(attributes_[id].type, value);
    } else if (std::holds_alternative<std::monostate>(value)) {
        bits = mask_of_type(attributes_[id].type);
    } else if (text != nullptr && space == Space::string) {
        bits = is_string(*text) ? std::optional(string(*text)) : std::nullopt;
    } else if (const auto found = text == nullptr
                                      ? std::nullopt
                                      : originals_->find(*rest.view, Original::key_of_label(space, *text))) {
        bits = found->id();
    }
    return bits ? std::optional(Field{id, *bits}) : std::nullopt;
}

bool Vocabulary::convert(const Rest& rest, std::vector<Field>& fields) {
    // A record can have each attribute once.
    const auto is_used = [&](const Field& field) { return std::ranges::count(fields, field.id, &Field::id) > 0; };
    fields.clear();
    trace::AttributeReader reader(rest.attributes);
    for (std::size_t place = 0; reader.next(); ++place) {
        if (place < rest.taken) {
            continue;
        }
        std::optional<Field> field;
        if (fields.size() < most_fields && is_string(reader.key())) {
            field = rest.view == nullptr ? std::nullopt : original_field(rest, reader.key(), reader.value());
            field = field && !is_used(*field) ? field : field_of(reader.key(), reader.value());
        }
        if (!field || is_used(*field)) {
            fields.clear();
            const std::string all = rest_as_json(rest);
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
