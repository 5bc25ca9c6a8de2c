#include <muster/formats/trace/chrome/common/description.hpp>

#include <muster/formats/trace/chrome/common/fields.hpp>

namespace muster::formats::chrome {
namespace {

void write_ranks(JsonWriter& json, std::string_view key, const trace::RankList& ranks) {
    json.key(key).begin_array();
    for (const trace::RankList::Range& range : ranks.ranges()) {
        json.begin_object().key("first").number(range.first).key("stride").number(range.stride);
        json.key("count").number(range.count).end_object();
    }
    json.end_array();
}

void write_name(JsonWriter& json, const trace::Name& name, bool is_used) {
    const bool is_utf8 = simdjson::validate_utf8(name.text);
    if (is_used && is_utf8 && name.colour.empty() && name.layout.empty()) {
        return;
    }
    json.begin_object().key("name").string(name.text).key("cat").string(name.category);
    json.key("colour").string(name.colour).key("layout").string(name.layout);
    if (!is_utf8) {
        json.key("bytes").begin_array();
        for (const std::uint8_t byte : as_bytes(name.text)) {
            json.number(unsigned{byte});
        }
        json.end_array();
    }
    json.end_object();
}

template <class Visit>
void for_each_item(const Fields& fields, std::string_view key, const Visit& visit) {
    for (trace::AttributeReader reader(fields.inner(key).bytes()); reader.next();) {
        visit(Fields::of(reader.value()));
    }
}

trace::RankList read_ranks(const Fields& fields, std::string_view key) {
    trace::RankList ranks;
    for_each_item(fields, key, [&](const Fields& range) {
        ranks.append({.first = range.integer<trace::Rank>("first"),
                      .stride = range.integer<std::int32_t>("stride"),
                      .count = range.integer<std::int32_t>("count")});
    });
    return ranks;
}

trace::Name read_name(const Fields& fields) {
    trace::Name name{.text = std::string(fields.has("bytes") ? "" : fields.text("name")),
                     .colour = std::string(fields.text("colour")),
                     .category = std::string(fields.text("cat")),
                     .layout = std::string(fields.text("layout"))};
    for (trace::AttributeReader reader(fields.inner("bytes").bytes()); reader.next();) {
        name.text += static_cast<char>(as_integer<std::uint8_t>(reader.value()).value_or('?'));
    }
    return name;
}

trace::Correction read_correction(const Fields& fields) {
    using trace::Correction;
    const auto* method = std::ranges::find(Correction::method_names, fields.text("method"));
    if (method == Correction::method_names.end()) {
        malformed("a correction has a method that this release does not know");
    }
    return {.method = static_cast<Correction::Method>(method - Correction::method_names.begin()),
            .rank = fields.integer<trace::Rank>("rank", {}, Correction::all_ranks, trace::max_rank),
            .least = fields.integer<trace::Time>("least_ns"),
            .most = fields.integer<trace::Time>("most_ns"),
            .count = fields.integer<std::uint64_t>("count")};
}

}  // namespace

void write_description(JsonWriter& json, const trace::Definitions& definitions, const std::vector<bool>& is_used) {
    json.begin_object().key("names").begin_array();
    for (std::size_t id = 1; id < definitions.names.size(); ++id) {
        write_name(json, definitions.names[id], is_used[id]);
    }
    json.end_array().key("communicators").begin_array();
    for (const trace::Communicator& communicator : std::span(definitions.communicators).subspan(1)) {
        json.begin_object().key("key").string(communicator.key).key("name").string(communicator.name);
        write_ranks(json, "members", communicator.members);
        write_ranks(json, "remote", communicator.remote);
        json.end_object();
    }
    json.end_array().key("corrections").begin_array();
    for (const trace::Correction& correction : definitions.corrections) {
        json.begin_object().key("method");
        json.string(trace::Correction::method_names[static_cast<std::size_t>(correction.method)]);
        json.key("rank").number(correction.rank).key("least_ns").number(correction.least);
        json.key("most_ns").number(correction.most).key("count").number(correction.count).end_object();
    }
    trace::write_attributes(json.end_array().key("attributes"), definitions.attributes);
    json.end_object();
}

Description read_description(ByteView value) {
    const Fields fields(value);
    Description description{.attributes = Bytes(fields.inner("attributes").bytes())};
    trace::check_attributes(description.attributes);
    for_each_item(fields, "names", [&](const Fields& name) {
        description.names[{std::string(name.text("name")), std::string(name.text("cat"))}] = read_name(name);
    });
    for_each_item(fields, "communicators", [&](const Fields& communicator) {
        description.communicators.push_back({.key = std::string(communicator.text("key")),
                                             .name = std::string(communicator.text("name")),
                                             .members = read_ranks(communicator, "members"),
                                             .remote = read_ranks(communicator, "remote")});
    });
    for_each_item(fields, "corrections",
                  [&](const Fields& correction) { description.corrections.push_back(read_correction(correction)); });
    return description;
}

}  // namespace muster::formats::chrome
