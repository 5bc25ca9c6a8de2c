#include <muster/trace/text/listing.hpp>

#include <muster/trace/attributes.hpp>
#include <muster/trace/merge/assigned_rank.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace muster::trace {
namespace {

std::string_view name_of(Correction::Method method) {
    return Correction::method_names[static_cast<std::size_t>(method)];
}

std::string describe(const Correction& correction) {
    const std::string offsets = correction.least == correction.most
                                    ? seconds_text(correction.least)
                                    : seconds_text(correction.least) + " to " + seconds_text(correction.most);
    switch (correction.method) {
        case Correction::Method::measured:
            return fmt::format("{} s added (clock measurements: {})", offsets, correction.count);
        case Correction::Method::held:
            return fmt::format("events held at their predecessor's time: {}", correction.count);
        default:
            return fmt::format("shifted by {} s", offsets);
    }
}

std::string describe(const Communicator& communicator) {
    std::string text = communicator.members.empty() ? "members unknown" : "ranks " + communicator.members.text();
    if (!communicator.remote.empty()) {
        text += " with " + communicator.remote.text();
    }
    return communicator.name.empty() ? text : fmt::format("{} ({})", text, communicator.name);
}

// What a format has packed for its own use would fill the screen.
Attributes abridged(ByteView attributes) {
    Attributes shown;
    for (AttributeReader reader(attributes); reader.next();) {
        const auto* text = std::get_if<std::string_view>(&reader.value());
        if (text != nullptr && reader.key().find(by_rank_tag) != std::string_view::npos) {
            shown.add(reader.key(), fmt::format("({} bytes)", text->size()));
        } else {
            shown.add(reader.key(), reader.value());
        }
    }
    return shown;
}

// As an exact integer, and as a string for readers that would round it.
void write_time(JsonWriter& json, const std::string& key, const Extent& extent, Time time) {
    if (extent.events == 0) {
        json.key(key + "_ns").null().key(key).null();
    } else {
        json.key(key + "_ns").number(time).key(key).string(seconds_text(time));
    }
}

void write_extent(JsonWriter& json, const Extent& extent) {
    json.key("events").number(extent.events);
    write_time(json, "start", extent, extent.first);
    write_time(json, "end", extent, extent.last);
}

void write_locations(JsonWriter& json, const Trace& trace) {
    const std::vector<Summary::OfLocation>& active = trace.summary()->locations;
    json.key("locations").begin_array();
    for (const LocationInfo& info : trace.definitions().locations) {
        json.begin_object().key("rank").number(info.location.rank).key("thread").number(info.location.thread);
        json.key("name").string(info.name).key("host").string(info.host);
        const auto found = std::ranges::equal_range(active, info.location, {}, &Summary::OfLocation::location);
        write_extent(json, found.empty() ? Extent{} : found.front().extent);
        json.end_object();
    }
    json.end_array();
}

void write_definitions(JsonWriter& json, const Definitions& definitions) {
    json.key("names").begin_array();
    for (const Name& name : std::span(definitions.names).subspan(1)) {
        json.begin_object().key("name").string(name.text).key("colour").string(name.colour);
        json.key("category").string(name.category).end_object();
    }
    json.end_array().key("communicators").begin_array();
    for (const Communicator& communicator : std::span(definitions.communicators).subspan(1)) {
        json.begin_object().key("key").string(communicator.key).key("name").string(communicator.name);
        json.key("members")
            .string(communicator.members.text())
            .key("remote")
            .string(communicator.remote.text())
            .end_object();
    }
    json.end_array().key("corrections").begin_array();
    for (const Correction& correction : definitions.corrections) {
        json.begin_object().key("method").string(name_of(correction.method)).key("rank");
        correction.rank == Correction::all_ranks ? json.null() : json.number(correction.rank);
        json.key("least_ns").number(correction.least).key("most_ns").number(correction.most);
        json.key("count").number(correction.count).end_object();
    }
    json.end_array().key("attributes");
    write_attributes(json, definitions.attributes);
}

}  // namespace

void print_listing(const Trace& trace, OutputFile& output, const TableOptions& options) {
    Table table(output, {{"item"}, Column::of_text("name"), Column::of_text("value")}, options);
    Rows rows(table);
    const auto add = [&](std::string_view item, std::string_view name, std::string_view value) {
        const std::array cells{item, name, value};
        for (const std::size_t column : table.chosen()) {
            // Only a name comes from the file, and a number must not be guarded as if it were a formula.
            column == 2 && item == "time" ? rows.exact(value) : rows.text(cells.at(column));
        }
        rows.end_row();
    };
    const Definitions& definitions = trace.definitions();
    const std::vector<Rank> ranks = ranks_of(definitions);
    const Extent total = trace.summary()->total();
    add("format", "", trace.format());
    add("ranks", RankList(ranks).text(), std::to_string(ranks.size()));
    add("locations", "", std::to_string(definitions.locations.size()));
    if (total.events > 0) {
        add("time", "start", seconds_text(total.first));
        add("time", "end", seconds_text(total.last));
    }
    add("events", "all", std::to_string(total.events));
    for (std::size_t kind = 0; kind < kind_names.size(); ++kind) {
        if (trace.summary()->kinds[kind] > 0) {
            add("events", kind_names[kind], std::to_string(trace.summary()->kinds[kind]));
        }
    }
    for (const Name& name : std::span(definitions.names).subspan(1)) {
        add("name", name.text, name.category);
    }
    for (const Communicator& communicator : std::span(definitions.communicators).subspan(1)) {
        add("communicator", communicator.key, describe(communicator));
    }
    for (const Correction& correction : definitions.corrections) {
        add("correction",
            correction.rank == Correction::all_ranks ? "all ranks" : fmt::format("rank {}", correction.rank),
            describe(correction));
    }
    if (!definitions.attributes.empty()) {
        add("attributes", "", attributes_text(abridged(definitions.attributes)));
    }
    table.print(rows);
    table.finish();
}

void print_listing_json(const Trace& trace, OutputFile& output) {
    std::string text;
    JsonWriter json(text);
    json.begin_object().key("format").string(trace.format()).key("ranks").number(ranks_of(trace.definitions()).size());
    write_extent(json, trace.summary()->total());
    json.key("kinds").begin_object();
    for (std::size_t kind = 0; kind < kind_names.size(); ++kind) {
        json.key(kind_names[kind]).number(trace.summary()->kinds[kind]);
    }
    json.end_object();
    write_locations(json, trace);
    write_definitions(json, trace.definitions());
    json.end_object();
    output.write(as_bytes(text + '\n'));
}

}  // namespace muster::trace
