#include <muster/formats/array/zarr/attributes.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/attributes.hpp>
#include <muster/formats/array/zarr/marks.hpp>
#include <muster/formats/array/zarr/values.hpp>

#include <fmt/ranges.h>

#include <set>

namespace muster::formats::zarr {
namespace {

using array::Attribute;
using array::ElementType;
using array::Kind;
using array::type_of;
using Types = std::map<std::string, ElementType, std::less<>>;

bool is_fill(std::string_view name, const Owner& owner) { return owner && name == gridded::fill_attribute; }

bool is_shown_mark(std::string_view name) {
    return name.starts_with(json_mark) || name == others_mark || name == fill_mark || name == axes_mark;
}

// The narrowest of int64, uint64, float64, bool and string that holds them all.
std::optional<ElementType> natural_type(const std::vector<Json>& items) {
    const auto all = [&](const auto& test) { return std::ranges::all_of(items, test); };
    if (all([](Json item) { return item.is_int64(); })) {
        return type_of<std::int64_t>();
    }
    if (all([](Json item) { return item.is_uint64(); })) {
        return type_of<std::uint64_t>();
    }
    // An integer of over 64 bits says more as its digits than as a double.
    const auto is_real = [](Json item) {
        const std::string_view token = held_token(item).value_or("");
        return item.is_number() || token == "NaN" || token.ends_with("Infinity");
    };
    if (all(is_real)) {
        return type_of<double>();
    }
    if (all([](Json item) { return item.is_bool(); })) {
        return type_of<bool>();
    }
    return all([](Json item) { return item.is_string(); }) ? std::optional(array::string_type) : std::nullopt;
}

std::optional<Attribute> typed_attribute(const std::string& name, Json value, const ElementType& type) {
    Attribute attribute{.name = name, .type = type, .is_list = value.is_array()};
    std::vector<std::string> texts;
    for (const Json item : items_of(value)) {
        const std::optional<Bytes> element = read_value(item, type);
        if (!element) {
            return std::nullopt;
        }
        if (type.kind == Kind::string) {
            texts.emplace_back(as_text(*element));
            continue;
        }
        attribute.elements.append(*element);
        std::fill_n(attribute.elements.extend(type.size - element->size()), type.size - element->size(), 0);
    }
    if (type.kind == Kind::string) {
        attribute.type = array::pad_strings(texts, attribute.elements);
    }
    return attribute;
}

// As near as the array model comes to `value`.
Attribute nearest(const std::string& name, Json value, const Owner& owner, const std::optional<ElementType>& marked) {
    if (is_fill(name, owner) && !owner->is_text()) {
        if (const std::optional<Bytes> element = read_fill_attribute(value, *owner)) {
            return {.name = name, .type = *owner, .elements = *element};
        }
    }
    for (const std::optional<ElementType>& type : {marked, natural_type(items_of(value))}) {
        if (std::optional<Attribute> attribute = type ? typed_attribute(name, value, *type) : std::nullopt) {
            return std::move(*attribute);
        }
    }
    return Attribute::text(name, json_text(value));
}

// JSON has no NaN and no infinities. Python writes them bare, and takes them for numbers only so.
std::string with_bare_words(std::string numbers) {
    std::erase(numbers, '"');
    return numbers;
}

// Nothing if Zarr has no place for it. xarray refuses `_FillValue` on text.
std::optional<std::string> spelled(const Attribute& attribute, const Owner& owner) {
    std::string text;
    JsonWriter json(text);
    if (is_fill(attribute.name, owner)) {
        const std::optional<Bytes> element = gridded::element_of(attribute, *owner);
        if (!element || attribute.count() > 1 || owner->is_text()) {
            return std::nullopt;
        }
        write_fill_attribute(json, *owner, *element);
        return text;
    }
    if (!holds(attribute.type)) {
        return std::nullopt;
    }
    if (attribute.is_list) {
        json.begin_array();
    }
    for (std::size_t i = 0; i < attribute.count(); ++i) {
        write_value(json, attribute.type, attribute.element(i));
    }
    if (attribute.is_list) {
        json.end_array();
    }
    return attribute.type.kind == Kind::real ? with_bare_words(text) : text;
}

// Equal, but for the padding of strings.
bool are_alike(const Attribute& a, const Attribute& b) {
    bool is_alike = a.type.matches(b.type) && a.is_list == b.is_list && a.count() == b.count();
    for (std::size_t i = 0; is_alike && i < a.count(); ++i) {
        is_alike = array::text_of(a.element(i)) == array::text_of(b.element(i));
    }
    return is_alike;
}

// Nothing if the attribute of that name is not such a list.
std::optional<Types> marked_types(simdjson::dom::object object) {
    Types types;
    simdjson::dom::array list;
    if (object[types_mark].get(list) != simdjson::SUCCESS || list.size() == 0) {
        return std::nullopt;
    }
    for (const Json item : list) {
        const std::string_view text = item.is_string() ? std::string_view(item) : "";
        const std::size_t colon = text.rfind(':');
        const std::optional<ElementType> type =
            colon == std::string_view::npos ? std::nullopt : type_named(text.substr(colon + 1));
        if (!type) {
            return std::nullopt;
        }
        types.emplace(text.substr(0, colon), *type);
    }
    return types;
}

class Writer {
public:
    Writer(const std::vector<Attribute>& attributes, const Owner& owner) : attributes_(&attributes), owner_(owner) {
        for (const Attribute& attribute : attributes) {
            if (is_shown_mark(attribute.name)) {
                unused_marks_[attribute.name] = &attribute;
            }
        }
    }

    WrittenAttributes run() {
        for (const Attribute& attribute : *attributes_) {
            if (!is_shown_mark(attribute.name)) {
                add(attribute);
            }
        }
        if (!types_.empty()) {
            add_member(types_mark, fmt::format("[{}]", fmt::join(types_, ",")));
        }
        add_others();
        for (const auto& [name, mark] : unused_marks_) {
            result_.lost.push_back(name);
        }
        return std::move(result_);
    }

private:
    void add_member(std::string_view name, const std::string& value) {
        names_.emplace(name);
        result_.members.push_back(json_string(name) + ':' + value);
    }

    // The JSON that a mark holds, or `otherwise` for one that is empty. Null if there is none.
    [[nodiscard]] std::unique_ptr<JsonDocument> marked(const std::string& name, const Attribute* otherwise) const {
        const auto found = unused_marks_.find(name);
        const Attribute* mark = found == unused_marks_.end() ? nullptr : found->second;
        mark = mark != nullptr && array::text_of(mark->elements).empty() ? otherwise : mark;
        return mark != nullptr ? json_in(*mark) : nullptr;
    }

    // Another program may have changed the attribute and left its mark, which then no longer holds.
    std::optional<std::string> exact_value(const Attribute& attribute) {
        const std::string name = std::string(json_mark) + attribute.name;
        const std::unique_ptr<JsonDocument> exact = marked(name, &attribute);
        if (!exact) {
            return std::nullopt;
        }
        const Attribute as_text = Attribute::text(attribute.name, json_text(exact->root()));
        if (!are_alike(as_text, attribute) &&
            spelled(nearest(attribute.name, exact->root(), owner_, attribute.type), {}) != spelled(attribute, {})) {
            return std::nullopt;
        }
        unused_marks_.erase(name);
        return json_text(exact->root());
    }

    void add(const Attribute& attribute) {
        const std::string& name = attribute.name;
        const std::optional<std::string> exact = exact_value(attribute);
        const std::optional<std::string> text = exact ? exact : spelled(attribute, owner_);
        if (!text || name == types_mark || (owner_ && name == written_mark) || !is_utf8(name)) {
            const bool is_in_fill_value = is_fill(name, owner_) && owner_->is_text() && attribute.count() == 1 &&
                                          gridded::element_of(attribute, *owner_);
            if (!is_in_fill_value) {
                result_.lost.push_back(name);
            }
            return;
        }
        add_member(name, *text);
        const JsonDocument written(*text);
        if (is_fill(name, owner_) || are_alike(nearest(name, written.root(), owner_, std::nullopt), attribute)) {
            return;
        }
        types_.push_back(json_string(name + ':' + attribute.type.name()));
        if (!are_alike(nearest(name, written.root(), owner_, attribute.type), attribute)) {
            result_.changed.push_back(name);
        }
    }

    void add_others() {
        const std::unique_ptr<JsonDocument> others = marked(std::string(others_mark), nullptr);
        if (!others || !others->root().is_object()) {
            return;
        }
        unused_marks_.erase(std::string(others_mark));
        for (const simdjson::dom::key_value_pair member : simdjson::dom::object(others->root())) {
            if (names_.emplace(member.key).second && !(owner_ && member.key == written_mark)) {
                result_.members.push_back(member_text(member));
            } else {
                result_.lost.emplace_back(member.key);
            }
        }
    }

    const std::vector<Attribute>* attributes_;
    Owner owner_;
    std::map<std::string, const Attribute*> unused_marks_;
    std::set<std::string> names_;
    std::vector<std::string> types_;
    WrittenAttributes result_;
};

}  // namespace

WrittenAttributes write_attributes(const std::vector<Attribute>& attributes, const Owner& owner) {
    return Writer(attributes, owner).run();
}

std::vector<Attribute> read_attributes(simdjson::dom::object object, const Owner& owner,
                                       const std::function<bool(const std::string&)>& has_place) {
    const std::optional<Types> types = marked_types(object);
    std::vector<Attribute> attributes;
    std::vector<std::string> others;
    for (const simdjson::dom::key_value_pair member : object) {
        const std::string name(member.key);
        if (name == types_mark && types) {
            continue;
        }
        if (name == types_mark || is_shown_mark(name) || held_token(name) || !has_place(name)) {
            others.push_back(member_text(member));
            continue;
        }
        const bool is_marked = types && types->contains(name);
        const Attribute& attribute = attributes.emplace_back(
            nearest(name, member.value, owner, is_marked ? std::optional(types->at(name)) : std::nullopt));
        const std::string exact = json_text(member.value);
        // Release 0.1.0 put those words in quotes.
        const bool is_marked_real = is_marked && attribute.type.kind == Kind::real && !is_fill(name, owner);
        if (spelled(attribute, owner) != (is_marked_real ? with_bare_words(exact) : exact)) {
            const bool says_it = are_alike(attribute, Attribute::text(name, exact));
            attributes.push_back(Attribute::text(std::string(json_mark) + name, says_it ? "" : exact));
        }
    }
    if (!others.empty()) {
        attributes.push_back(Attribute::text(std::string(others_mark), fmt::format("{{{}}}", fmt::join(others, ","))));
    }
    return attributes;
}

std::unique_ptr<JsonDocument> json_in(const Attribute& mark) {
    try {
        const bool is_text = mark.type.is_text() && mark.count() == 1;
        return is_text ? std::make_unique<JsonDocument>(array::text_of(mark.elements)) : nullptr;
    } catch (const simdjson::simdjson_error&) {
        return nullptr;
    }
}

}  // namespace muster::formats::zarr
