#include <muster/formats/trace/otf2/module/original/original.hpp>

#include <muster/base/bytes.hpp>
#include <muster/container/checksum.hpp>

#include <algorithm>

namespace muster::formats::otf2 {
namespace {

// Keys that are not labels count on from the spaces.
enum class Lookup : std::uint8_t { region = 64, metric, parameter };

// Events have no use for the labels of the others.
bool has_label(Space space) { return space != Space::plain && (space <= Space::node || space == Space::io_paradigm); }

Original::Key key_of_text(auto what, std::string_view text) {
    return container::checksum(as_bytes(text)) + static_cast<std::uint64_t>(what);
}

}  // namespace

Original::Original(Contents contents)
    : contents_(std::move(contents)), suffixes_(contents_.definitions.size()), is_rival_(suffixes_.size()) {
    for (std::uint32_t place = 0; const Definition& definition : contents_.definitions) {
        const Space space = definition.own_space();
        while (has_label(space) && !places_.emplace(key_of_label(space, label(place)), place).second) {
            ++suffixes_[place];
        }
        if (space == Space::region) {
            // EZTrace defines each region once for each rank.
            const Definition& first = (*this)[places_.emplace(key_of_region(name(place)), place).first->second];
            is_rival_[place] = !std::equal(first.values.begin() + 1, first.values.end(), definition.values.begin() + 1);
        } else if (space == Space::parameter) {
            places_.emplace(key_of_parameter(words(place), definition.values[slot::parameter_type]), place);
        } else if (space == Space::metric) {
            index_metric(place);
        }
        ++place;
    }
}

void Original::index_metric(std::uint32_t place) {
    if (members(place).empty()) {
        return;
    }
    const Definition& metric = (*this)[place];
    const std::string measured = scope(place);
    std::optional<trace::Location> recorder;
    if (metric.kind == Defined::metric_instance) {
        const auto seat = contents_.seats.find(metric.values[slot::instance_recorder]);
        const bool is_abstract = (*this)[metric.values[slot::instance_class]].values[slot::class_recorder_kind] ==
                                 OTF2_RECORDER_KIND_ABSTRACT;
        // Its location may record the class itself too, and their events would look alike.
        if (seat == contents_.seats.end() || (measured.empty() && !is_abstract)) {
            is_rival_[place] = true;
            return;
        }
        recorder = seat->second.location;
    }
    is_rival_[place] = !places_.emplace(key_of_metric(name(members(place)[0]), measured, recorder), place).second;
}

std::string_view Original::text(std::uint64_t string) const {
    return string == undefined ? std::string_view() : contents_.strings[string];
}

std::string_view Original::name(std::uint64_t place) const {
    const bool has_name = place != undefined && (*this)[place].space_of(slot::name) == Space::string;
    return has_name ? text((*this)[place].values[slot::name]) : std::string_view();
}

std::string Original::words(std::uint64_t place) const {
    const Definition& definition = (*this)[place];
    const std::uint64_t id = definition.values[slot::id];
    std::string words;
    switch (definition.own_space()) {
        case Space::attribute:
            return std::string(name(place));
        case Space::comm:
            return id == contents_.world ? "world" : fmt::format("comm-{}", id);
        case Space::source_line:
            return fmt::format("{}:{}", name(place), definition.values[slot::source_line]);
        case Space::context: {
            // Outermost first, as flame graphs have it.
            std::vector<std::string_view> regions;
            for (std::uint64_t at = place; at != undefined; at = (*this)[at].values[slot::context_parent]) {
                regions.push_back(name((*this)[at].values[slot::context_region]));
            }
            for (; !regions.empty(); regions.pop_back()) {
                words.append(regions.back()).append(regions.size() > 1 ? ";" : "");
            }
            break;
        }
        default:
            words = name(place);
    }
    return words.empty() ? std::to_string(id) : words;
}

std::string Original::label(std::uint64_t place) const {
    std::string label = words(place);
    for (std::uint32_t left = suffixes_[place]; left > 0; --left) {
        label += fmt::format("#{}", (*this)[place].values[slot::id]);
    }
    return label;
}

std::span<const std::uint64_t> Original::members(std::uint64_t metric) const {
    const Definition& given = (*this)[metric];
    const std::uint64_t place = given.kind == Defined::metric_class ? metric : given.values[slot::instance_class];
    return place != undefined && (*this)[place].kind == Defined::metric_class ? (*this)[place].items()
                                                                              : std::span<const std::uint64_t>();
}

std::string Original::scope(std::uint64_t metric) const {
    const Definition& given = (*this)[metric];
    if (given.kind != Defined::metric_instance || given.space_of(slot::instance_scope) == Space::plain) {
        return "";
    }
    const std::uint64_t place = given.values[slot::instance_scope];
    return place == undefined || place == given.values[slot::instance_recorder] ? "" : label(place);
}

std::optional<std::uint32_t> Original::find(Key key) const {
    const auto found = places_.find(key);
    return found == places_.end() ? std::nullopt : std::optional(found->second);
}

Original::Key Original::key_of_label(Space space, std::string_view label) { return key_of_text(space, label); }

Original::Key Original::key_of_region(std::string_view name) { return key_of_text(Lookup::region, name); }

Original::Key Original::key_of_parameter(std::string_view name, std::uint64_t type) {
    return key_of_text(Lookup::parameter, name) + type;
}

Original::Key Original::key_of_metric(std::string_view member, std::string_view scope,
                                      std::optional<trace::Location> recorder) {
    return key_of_text(Lookup::metric,
                       fmt::format("{} {} {}{}", recorder ? recorder->key() : undefined, scope.size(), scope, member));
}

}  // namespace muster::formats::otf2
