#include <muster/formats/trace/mpe/alog/event_ids.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/mpe/writing.hpp>

#include <utility>

namespace muster::formats::alog {
namespace {

using trace::Kind;

constexpr auto enter = static_cast<std::size_t>(Kind::enter);
constexpr auto leave = static_cast<std::size_t>(Kind::leave);
constexpr auto instant = static_cast<std::size_t>(Kind::instant);

Header original_header(ByteView attributes) {
    Parser parser;
    for (trace::AttributeReader reader(attributes); reader.next();) {
        const auto* lines = std::get_if<std::string_view>(&reader.value());
        if (lines == nullptr || reader.key() != definitions_key) {
            continue;
        }
        try {
            for (const std::string_view line : split(*lines, "\n")) {
                std::ignore = parser.parse(line);
            }
        } catch (const Malformed&) {
            return {};  // Some other program's attribute: every name gets a new id.
        }
    }
    return parser.header();
}

constexpr bool is_event_id(std::int64_t id) {
    return std::in_range<std::int32_t>(id) && (id >= 0 || id < mpe::recv_event);
}

// The N of "event N", which is what the readers call an id without a name.
std::optional<std::int32_t> id_in(std::string_view name) {
    constexpr std::string_view prefix = "event ";
    const std::optional<std::int64_t> id =
        name.starts_with(prefix) ? to_integer(name.substr(prefix.size())) : std::nullopt;
    if (!id || !is_event_id(*id) || name.substr(prefix.size()) != std::to_string(*id)) {
        return std::nullopt;
    }
    return static_cast<std::int32_t>(*id);
}

}  // namespace

std::string on_one_line(std::string_view text) {
    // Well within what our reader takes for a line.
    constexpr std::size_t longest = 1U << 14U;
    std::string line(mpe::fitted(text, longest));
    std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    return std::string(trimmed(line));
}

EventIds::EventIds(const trace::Definitions& definitions)
    : definitions_(&definitions), header_(original_header(definitions.attributes)), known_(definitions.names.size()) {
    std::map<std::string_view, trace::NameId> names;
    for (trace::NameId name = 0; name < known_.size(); ++name) {
        const std::string& text = definitions.names[name].text;
        known_[name].is_altered = text.empty() || on_one_line(text) != text;
        if (!known_[name].is_altered) {
            names.emplace(text, name);
        }
    }
    recall(names);
}

void EventIds::recall(const std::map<std::string_view, trace::NameId>& names) {
    for (const auto& [ids, state] : header_.table.states) {
        ++taken_[ids.first];
        ++taken_[ids.second];
    }
    const auto is_alone = [&](std::int32_t id) { return is_event_id(id) && taken_[id] == 1; };
    for (const auto& [ids, state] : header_.table.states) {
        if (const auto name = names.find(state.text);
            name != names.end() && is_alone(ids.first) && is_alone(ids.second)) {
            known_[name->second].ids = {ids.first, ids.second};
        }
    }
    for (const auto& [id, text] : header_.table.points) {
        if (const auto name = names.find(text);
            taken_.emplace(id, 1).second && name != names.end() && is_event_id(id)) {
            known_[name->second].ids[instant] = id;
        }
    }
    for (const auto& [text, name] : names) {
        if (const std::optional<std::int32_t> id = id_in(text); id && taken_.emplace(*id, 1).second) {
            known_[name].ids[instant] = id;
        }
    }
}

std::int32_t EventIds::fresh_id() {
    while (taken_.contains(next_)) {
        ++next_;
    }
    return next_++;
}

void EventIds::define(Kind kind, trace::NameId name) {
    const trace::Name& definition = definitions_->names[name];
    auto& ids = known_[name].ids;
    if (kind == Kind::instant) {
        ids[instant] = fresh_id();
        header_.table.points[*ids[instant]] = on_one_line(definition.text);
        return;
    }
    ids[enter] = fresh_id();
    ids[leave] = fresh_id();
    // The colour is one word, and X11 knows "light green" as "lightgreen" too.
    std::string colour = on_one_line(definition.colour);
    std::erase_if(colour, [](char c) { return c == ' ' || c == '\t'; });
    header_.table.states[{*ids[enter], *ids[leave]}] = {
        .text = on_one_line(definition.text),
        .colour = colour.empty() ? std::string(mpe::default_colour(header_.table.states.size())) : colour};
}

std::size_t EventIds::define_the_rest() {
    std::size_t lacking = 0;
    for (trace::NameId name = 1; name < known_.size(); ++name) {
        const auto& ids = known_[name].ids;
        if (!ids[enter] && !ids[instant] && !known_[name].is_altered) {
            define(Kind::enter, name);
        }
        const std::string& colour = definitions_->names[name].colour;
        const bool has_colour = colour.empty() || (ids[enter] && colour.find_first_of(" \t\r\n") == std::string::npos);
        lacking += has_colour && (ids[enter] || ids[instant]) ? 0 : 1;
    }
    return lacking;
}

std::int32_t EventIds::of(Kind kind, trace::NameId name) {
    const auto role = static_cast<std::size_t>(kind);
    Ids& known = known_[name];
    if (!known.ids[role]) {
        define(kind, name);
    }
    if (!std::exchange(known.is_used[role], true)) {
        ++used_count_;
    }
    return *known.ids[role];
}

}  // namespace muster::formats::alog
