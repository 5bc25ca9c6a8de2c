#include <muster/formats/array/hdf5/module/attributes.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/hdf5/module/store.hpp>

namespace muster::formats::hdf5::writer {
namespace {

using array::Attribute;
using array::Kind;
using gridded::Datatype;

bool allows_name(const std::string& name) {
    return !name.empty() && name.size() <= array::max_name_size && name.find('\0') == std::string::npos &&
           name != "DIMENSION_LABELS" && name != "DIMENSION_LIST" && name != "REFERENCE_LIST" &&
           !marks::belongs_to_hdf5(name);
}

// The elements as a type of fixed size has them. Nothing if they are not of that type.
std::optional<Bytes> elements_as(const Attribute& attribute, const Datatype& type) {
    const array::ElementType element = type.element().type;
    if (type.is_raw()) {
        const bool fits = attribute.type == array::type_of<std::uint8_t>() && attribute.count() % element.size == 0;
        return fits ? std::optional(attribute.elements) : std::nullopt;
    }
    if (attribute.type == element) {
        return attribute.elements;
    }
    if (!attribute.type.is_text() || !element.is_text()) {
        return std::nullopt;
    }
    Bytes padded;
    for (std::size_t i = 0; i < attribute.count(); ++i) {
        std::string text(array::text_of(attribute.element(i)));
        if (text.size() > element.size) {
            return std::nullopt;
        }
        text.resize(element.size, type.padding == Datatype::Padding::spaces ? ' ' : '\0');
        padded.append(as_bytes(text));
    }
    return padded;
}

}  // namespace

void Attributes::put_all(hid_t object, const std::string& owner, std::vector<Attribute> attributes) const {
    if (const std::optional<Attribute> comment = gridded::take_attribute(attributes, marks::comment)) {
        (*check_)(H5Oset_comment(object, std::string(array::text_of(comment->elements)).c_str()));
    }
    std::set<std::string> used;
    for (const Attribute& attribute : attributes) {
        if (!holds(attribute.type) || !allows_name(attribute.name)) {
            continue;
        }
        used.insert(attribute.name);
        const std::string type_mark = marks::name_for(marks::type_of, attribute.name);
        const std::string shape_mark = marks::name_for(marks::shape_of, attribute.name);
        const std::optional<Datatype> type = find_attribute(attributes, type_mark) == nullptr
                                                 ? Datatype::of(attribute.type)
                                                 : Datatype::parse(text_attribute(attributes, type_mark));
        if (type && put_as(object, attribute, type->normalised(), text_attribute(attributes, shape_mark))) {
            used.insert({type_mark, shape_mark});
        } else {
            put(object, attribute);
        }
    }
    for (const Attribute& attribute : attributes) {
        if (!used.contains(attribute.name)) {
            omissions_->drop_attribute(owner, attribute.name);
        }
    }
}

void Attributes::put(hid_t object, const Attribute& attribute) const {
    static_cast<void>(put_as(object, attribute, Datatype::of(attribute.type), ""));
}

void Attributes::put_c_string(hid_t object, const std::string& name, const std::string& text) const {
    Datatype type = Datatype::of({.kind = Kind::characters, .size = text.size() + 1});
    type.padding = Datatype::Padding::null_terminated;
    put_elements(object, name, types_->make(type), check_->own(H5Screate(H5S_SCALAR)), text.c_str());
}

void Attributes::put_elements(hid_t object, const std::string& name, hid_t type, hid_t space,
                              const void* elements) const {
    const Id made = check_->own(H5Acreate2(object, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(space) > 0) {
        (*check_)(H5Awrite(made, type, elements));
    }
}

bool Attributes::put_as(hid_t object, const Attribute& attribute, const Datatype& type, std::string_view shape) const {
    const bool is_string = type.stored.type.kind == Kind::string && attribute.type.is_text();
    const std::optional<Bytes> elements = is_string ? attribute.elements : elements_as(attribute, type);
    if (!elements || !types_->can_make(type) || (type.stored.type.kind == Kind::string && !is_string)) {
        return false;
    }
    const auto count =
        static_cast<std::int64_t>(is_string ? attribute.count() : elements->size() / type.stored.type.size);
    array::Coords lengths;
    if (!shape.empty()) {
        for (const std::string_view length : split(shape, ",")) {
            lengths.push_back(length == "null" ? 0 : to_integer(length).value_or(-1));
        }
    } else if (attribute.is_list && !type.is_raw()) {
        lengths.push_back(count);
    }
    if (!array::fits(lengths, 1) || array::volume(lengths) != count) {
        return false;
    }
    const Id space = check_->own(
        shape == "null" ? H5Screate(H5S_NULL)
                        : H5Screate_simple(static_cast<int>(lengths.size()), sizes_of(lengths).data(), nullptr));
    Texts texts(is_string ? ByteView(*elements) : ByteView(), attribute.type.size);
    put_elements(object, attribute.name, types_->make(type), space,
                 is_string ? static_cast<const void*>(texts.data()) : elements->data());
    return true;
}

}  // namespace muster::formats::hdf5::writer
