#include <muster/formats/array/hdf5/helper/attributes.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/marks.hpp>

#include <fmt/ranges.h>

namespace muster::formats::hdf5::source {
namespace {

using array::Attribute;
using array::Kind;
using gridded::Datatype;

// False if it cannot be read.
bool add_attribute(hid_t object, const std::string& name, FoundAttributes& found) {
    constexpr std::int64_t largest = std::int64_t{1} << 28U;
    const Handle handle(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(handle));
    const Handle space(H5Aget_space(handle));
    const std::optional<Datatype> full = read_type(type);
    const hssize_t count = checked(H5Sget_simple_extent_npoints(space));
    if (!full || count > largest / static_cast<std::int64_t>(full->stored.type.size)) {
        return false;
    }
    const array::StoredType stored = full->element();
    const H5S_class_t extent = H5Sget_simple_extent_type(space);
    Attribute attribute{.name = name, .type = stored.type};
    if (stored.type.kind == Kind::string) {
        attribute =
            Attribute::texts(name, read_strings(type, space, [&](void* to) { return H5Aread(handle, type, to); }));
    } else if (count > 0) {
        attribute.elements.resize(count * stored.type.size);
        checked(H5Aread(handle, type, attribute.elements.data()));
        array::normalise(attribute.elements, stored);
    }
    attribute.is_list = extent != H5S_SCALAR || full->is_raw();
    attribute.type = full->is_raw() ? array::type_of<std::uint8_t>() : attribute.type;
    found.values.push_back(std::move(attribute));
    found.forms[name] = {.type = {full->normalised(), address_of_type(type)},
                         .shape = extent == H5S_NULL ? std::nullopt : std::optional(shape_of(space))};
    return true;
}

std::string comment_of(hid_t object) {
    std::string comment(static_cast<std::size_t>(checked(H5Oget_comment(object, nullptr, 0))), '\0');
    if (!comment.empty()) {
        checked(H5Oget_comment(object, comment.data(), comment.size() + 1));
    }
    return comment;
}

// Texts of a fixed size become strings without their padding, unless one has a NUL within.
void unpad(Attribute& attribute, Datatype::Padding padding) {
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < attribute.count(); ++i) {
        const std::string_view text = gridded::without_padding(attribute.element(i), padding);
        if (text.find('\0') != std::string_view::npos) {
            return;
        }
        texts.emplace_back(text);
    }
    attribute.type = array::pad_strings(texts, attribute.elements);
}

}  // namespace

FoundAttributes read_attributes(hid_t object, std::string owner, bool is_dataset, Account& account) {
    using Names = std::vector<std::pair<std::uint32_t, std::string>>;
    Names names;
    const auto add = [](hid_t /*object*/, const char* name, const H5A_info_t* info, void* list) -> herr_t {
        static_cast<Names*>(list)->emplace_back(info->corder_valid ? info->corder : 0, name);
        return 0;
    };
    checked(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names));
    std::ranges::sort(names);
    FoundAttributes found{.comment = comment_of(object), .owner = std::move(owner)};
    for (const auto& [order, name] : names) {
        const bool ties_scales = is_dataset && (name == "DIMENSION_LIST" || name == "REFERENCE_LIST");
        if (!add_attribute(object, name, found) && !ties_scales) {
            account.omit(fmt::format("attribute '{}' of {} is left out: muster has no type for it", name, found.owner));
        }
    }
    return found;
}

std::optional<std::vector<std::vector<haddr_t>>> read_scales(hid_t dataset, std::size_t axes) {
    std::vector<std::vector<haddr_t>> addresses(axes);
    if (checked(H5Aexists(dataset, "DIMENSION_LIST")) == 0) {
        return addresses;
    }
    const Handle list(H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT));
    const Handle space(H5Aget_space(list));
    const Handle type(H5Tvlen_create(H5T_STD_REF_OBJ));
    std::vector<hvl_t> references(axes);
    if (axes == 0 || H5Sget_simple_extent_npoints(space) != std::ssize(references)) {
        return std::nullopt;
    }
    try {
        checked(H5Aread(list, type, references.data()));
    } catch (const Malformed&) {
        // A disk that fails is no `Malformed`.
        return std::nullopt;
    }
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const std::span scales(static_cast<const hobj_ref_t*>(references[axis].p), references[axis].len);
        addresses[axis].assign(scales.begin(), scales.end());
    }
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, references.data());
    return addresses;
}

bool is_our_complex(const Datatype& type) {
    const array::ElementType element = type.element().type;
    return element.kind == Kind::complex && type.name == element.name() && type.unnamed() == Datatype::of(element);
}

void Marker::mark_type(std::vector<Attribute>& attributes, std::string name, const FoundType& found,
                       const array::ElementType& element) const {
    Datatype type = found.type;
    // netCDF has one kind of each text, and only a number's size and sign.
    const bool is_plain = type.family == Datatype::Class::string || type.family == Datatype::Class::number;
    if (is_netcdf_ && is_plain) {
        return;
    }
    auto named = std::ranges::find(*named_types_, found.address, &FoundType::address);
    if (is_netcdf_ && named == named_types_->end()) {
        // libnetcdf may store a copy of the named type, and finds that by comparing.
        named = std::ranges::find(*named_types_, type, [](const FoundType& known) { return known.type.unnamed(); });
    }
    if (named != named_types_->end()) {
        type.name = named->type.name;
    } else if (found.address != HADDR_UNDEF) {
        account_->omit("a named type that no link leads to becomes an ordinary one");
    }
    const bool is_usual = type.family == Datatype::Class::number ? type.name.empty() : type == Datatype::of(element);
    if (!is_usual && !(is_netcdf_ && is_our_complex(type))) {
        attributes.push_back(Attribute::text(std::move(name), type.text()));
    }
}

void Marker::mark_for_hdf5(Attribute& value, const FoundAttributes::Form& form, std::vector<Attribute>& marked) const {
    if (value.type.kind == Kind::characters) {
        unpad(value, form.type.type.padding);
    }
    mark_type(marked, marks::name_for(marks::type_of, value.name), form.type, value.type);
    if (!form.shape || form.shape->size() > (form.type.type.is_raw() ? 0 : 1)) {
        marked.push_back(Attribute::text(marks::name_for(marks::shape_of, value.name),
                                         form.shape ? fmt::format("{}", fmt::join(*form.shape, ",")) : "null"));
    }
}

void Marker::mark_for_netcdf(Attribute& value, const FoundAttributes& found, std::vector<Attribute>& marked) const {
    const FoundAttributes::Form& form = found.forms.at(value.name);
    if (form.type.type.is_raw()) {
        mark_for_hdf5(value, form, marked);
        return;
    }
    if (form.shape && form.shape->size() > 1) {
        account_->omit(fmt::format("attribute '{}' of {} becomes a flat list", value.name, found.owner));
    }
    if (value.type.kind == Kind::characters && (!form.shape || form.shape->empty())) {
        value = attribute_of_characters(value.name, value.elements);
        return;
    }
    // netCDF has no scalar attributes but text, and shows a list of one as a value.
    value.is_list = value.count() != 1;
    mark_type(marked, marks::name_for(marks::type_of, value.name), form.type, value.type);
    const bool has_form = found.forms.contains(marks::name_for(marks::form_of, value.name));
    if (value.type.is_text() && !value.is_list && !has_form && value.name != "_FillValue") {
        marked.push_back(Attribute::text(marks::name_for(marks::form_of, value.name), "string"));
    }
}

std::vector<Attribute> Marker::take(FoundAttributes& found) const {
    std::vector<Attribute> marked;
    for (Attribute& value : found.values) {
        if (is_netcdf_) {
            mark_for_netcdf(value, found, marked);
        } else {
            mark_for_hdf5(value, found.forms.at(value.name), marked);
        }
    }
    if (!found.comment.empty() && is_netcdf_) {
        account_->omit(fmt::format("the HDF5 comment of {} is left out", found.owner));
    } else if (!found.comment.empty()) {
        marked.push_back(Attribute::text(std::string(marks::comment), found.comment));
    }
    // HDF5 output never leaves its marks as attributes, so in such a file these are somebody else's.
    std::erase_if(found.values, [&](const Attribute& value) {
        const bool is_reserved =
            is_netcdf_ ? find_attribute(marked, value.name) != nullptr : marks::belongs_to_hdf5(value.name);
        if (is_reserved) {
            account_->omit(reserved_name_text(value.name));
        }
        return is_reserved;
    });
    std::ranges::move(marked, std::back_inserter(found.values));
    return std::move(found.values);
}

}  // namespace muster::formats::hdf5::source
