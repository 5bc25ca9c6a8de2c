#include <muster/array/join/common_times.hpp>

#include <muster/array/conventions/time_axis.hpp>
#include <muster/array/join/inspection.hpp>
#include <muster/array/join/recoded_source.hpp>

#include <cmath>

namespace muster::array {
namespace {

// A variable of times as one source stores it.
struct StoredTimes {
    const Variable* variable = nullptr;
    /// It has the units: `variable` itself, or the coordinate that it goes with.
    const Variable* described = nullptr;

    [[nodiscard]] TimeUnits units() const { return *TimeUnits::of(*variable, *described); }
};

// By the variables' names. `definition` gives each of `count` variables.
template <class Definition>
std::map<std::string_view, StoredTimes> find_times(std::size_t count, const Definition& definition) {
    std::map<std::string_view, StoredTimes> found;
    std::map<std::string, const Variable*, std::less<>> bounded;
    for (std::size_t number = 0; number < count; ++number) {
        const Variable& variable = definition(number);
        if (is_time_units(text_attribute(variable.attributes, "units")) && TimeUnits::of(variable)) {
            found[bare_name(variable.name)] = {&variable, &variable};
            for (const std::string_view attribute : {"bounds", "climatology"}) {
                bounded[std::string(group_prefix(variable.name))
                            .append(text_attribute(variable.attributes, attribute))] = &variable;
            }
            // Bounds that no attribute names are known by their own name.
            for (const std::string_view ending : {"_bnds", "_bounds"}) {
                bounded.try_emplace(std::string(bare_name(variable.name)).append(ending), &variable);
            }
        }
    }
    // FMS states the calendar only once, and its other times have the same units.
    for (auto& [name, own] : found) {
        for (const auto& [other_name, other] : found) {
            const std::vector<Attribute>& attributes = other.variable->attributes;
            if (find_attribute(own.described->attributes, "calendar") == nullptr &&
                find_attribute(attributes, "calendar") != nullptr &&
                text_attribute(attributes, "units") == text_attribute(own.variable->attributes, "units")) {
                own.described = other.variable;
            }
        }
    }
    // It says only "days" of its bounds, and they count from their coordinate's origin all the same.
    for (std::size_t number = 0; number < count && !bounded.empty(); ++number) {
        const Variable& variable = definition(number);
        const auto coordinate = bounded.find(bare_name(variable.name));
        if (coordinate != bounded.end() && TimeUnits::of(variable, *coordinate->second)) {
            StoredTimes& own = found.try_emplace(bare_name(variable.name), &variable, coordinate->second).first->second;
            const bool says_the_same =
                text_attribute(variable.attributes, "units") == text_attribute(coordinate->second->attributes, "units");
            own.described = says_the_same ? coordinate->second : own.described;
        }
    }
    return found;
}

std::map<std::string_view, StoredTimes> find_times(const Source& source) {
    return find_times(source.variables().size(),
                      [&](std::size_t number) -> const Variable& { return source.definition(number); });
}

// `to` is empty if only the answer is wanted.
bool convert_times(const TimeUnits& own, const TimeUnits& common, ByteView from, std::size_t size, ByteView fill,
                   ByteSpan to) {
    for (std::size_t i = 0; i < from.size() / size; ++i) {
        const ByteView stored = from.subspan(i * size, size);
        std::optional<Bytes> element;
        if (const std::optional<Instant> instant = own.instant_of(stored)) {
            element = common.element_for(*instant);
        } else if (own.is_missing(stored) && !fill.empty()) {
            element = Bytes(fill);
        }
        if (!element) {
            return false;
        }
        if (!to.empty()) {
            std::ranges::copy(*element, &to[i * element->size()]);
        }
    }
    return true;
}

// The form that one variable gets in all sources.
struct CommonForm {
    Variable variable;
    Variable described;
    bool is_needed = false;

    [[nodiscard]] TimeUnits units() const { return *TimeUnits::of(variable, described); }
    [[nodiscard]] Bytes fill() const {
        const std::vector<Bytes> fills = fill_values(variable);
        return fills.empty() ? Bytes() : fills.front();
    }
};

// Larger variables are not worth reading twice.
bool fits_its_type(const CommonForm& form, const Source& source, const StoredTimes& stored) {
    constexpr std::int64_t most_cells = 1024;
    std::size_t number = 0;
    while (&source.definition(number) != stored.variable) {
        ++number;
    }
    const auto is_small = [&](Step step) { return volume(source.field(number, step).shape) <= most_cells; };
    return Packing::of(form.variable).changes_nothing() && !stored.variable->local &&
           (stored.variable->axes == 0 || std::ranges::all_of(source.steps_of(number), is_small)) &&
           convert_times(stored.units(), form.units(), read_series(source, number).values, stored.variable->type.size,
                         form.fill(), {});
}

Recoding recoding_of(const StoredTimes& stored, const CommonForm& form) {
    Recoding recoding{.variable = *stored.variable};
    Variable& variable = recoding.variable;
    store_plainly(variable, form.variable.type, {});
    variable.fill = form.variable.fill;
    // These held only for the file's own times; and the others say what the times are counted from.
    remove_attribute(variable, actual_range);
    for (const std::string_view name :
         {"units", "calendar", "time_origin", "_FillValue", "missing_value", "_Unsigned"}) {
        const auto own = std::ranges::find(variable.attributes, name, &Attribute::name);
        if (const Attribute* common = find_attribute(form.variable.attributes, name); common == nullptr) {
            remove_attribute(variable, name);
        } else if (own == variable.attributes.end()) {
            variable.attributes.push_back(*common);
        } else {
            *own = *common;
        }
    }
    recoding.convert = [own = stored.units(), common = form.units(), size = stored.variable->type.size,
                        fill = form.fill()](ByteView from, ByteSpan to) {
        return convert_times(own, common, from, size, fill, to);
    };
    return recoding;
}

using Forms = std::map<std::string, CommonForm, std::less<>>;

// Only of variables that are stored in more than one way, and can be converted.
Forms common_forms(const Sources& sources, std::span<const std::size_t> by_time, std::span<const Variable> models) {
    Forms forms;
    std::set<std::string_view> incomparable;
    const auto consider = [&](const std::map<std::string_view, StoredTimes>& found, bool is_model) {
        for (const auto& [name, stored] : found) {
            auto form = forms.find(name);
            form =
                form != forms.end() ? form : forms.emplace(name, CommonForm{*stored.variable, *stored.described}).first;
            const TimeUnits common = form->second.units();
            form->second.is_needed = form->second.is_needed || (!is_model && !stored.units().stores_as(common));
            if (stored.units().epoch() != common.epoch()) {
                incomparable.insert(name);
            }
        }
    };
    consider(find_times(models.size(), [&](std::size_t number) -> const Variable& { return models[number]; }), true);
    std::ranges::for_each(by_time, [&](std::size_t source) { consider(find_times(*sources[source]), false); });
    const Source* last = nullptr;
    for_each_definition(sources, [&](const Source& source, std::size_t /*variable*/) {
        if (std::exchange(last, &source) != &source) {
            consider(find_times(source), false);
        }
    });
    std::erase_if(forms,
                  [&](const auto& entry) { return !entry.second.is_needed || incomparable.contains(entry.first); });
    return forms;
}

}  // namespace

void express_times_alike(Sources& sources, std::span<const std::size_t> by_time, std::span<const Variable> models) {
    Forms forms = sources.size() > 1 || !models.empty() ? common_forms(sources, by_time, models) : Forms();
    if (forms.empty()) {
        return;
    }
    for (const auto& source : sources) {
        for (const auto& [name, stored] : find_times(*source)) {
            const auto form = forms.find(name);
            if (form == forms.end()) {
                continue;
            }
            Variable& common = form->second.variable;
            const bool is_double = common.type == type_of<double>() && Packing::of(common).changes_nothing();
            if (!is_double && !fits_its_type(form->second, *source, stored)) {
                store_plainly(common, type_of<double>(), common.fill.empty() ? Bytes() : bytes_of<double>(NAN));
            }
        }
    }
    const Source* last = nullptr;
    std::map<std::string_view, StoredTimes> found;
    recode(sources, [&](const Source& source, std::size_t number) -> std::optional<Recoding> {
        if (std::exchange(last, &source) != &source) {
            found = find_times(source);
        }
        const auto stored = found.find(bare_name(source.definition(number).name));
        const auto form = stored == found.end() ? forms.end() : forms.find(stored->first);
        return form == forms.end() ? std::nullopt : std::optional(recoding_of(stored->second, form->second));
    });
}

}  // namespace muster::array
