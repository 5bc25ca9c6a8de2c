#include <muster/formats/array/netcdf/module/attributes.hpp>

#include <muster/formats/array/gridded/inventory.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/hdf5/module/store.hpp>

namespace muster::formats::netcdf::writer {
namespace {

using array::Attribute;
using array::Kind;
using gridded::Datatype;
using gridded::take_attribute;

std::size_t alignment_of(const Datatype& type) {
    std::size_t alignment = type.family <= Datatype::Class::enumeration ? type.stored.type.size : 1;
    for (const Datatype& part : type.parts) {
        alignment = std::max(alignment, alignment_of(part));
    }
    return alignment;
}

// libnetcdf takes an attribute's compounds as C would lay them out, whatever offsets their type has.
bool is_laid_out_as_in_c(const Datatype& type) {
    const auto aligned = [](std::size_t offset, const Datatype& next) {
        return (offset + alignment_of(next) - 1) / alignment_of(next) * alignment_of(next);
    };
    std::size_t end = 0;
    for (std::size_t i = 0; type.family == Datatype::Class::compound && i < type.parts.size(); ++i) {
        if (std::cmp_not_equal(type.members[i].number, aligned(end, type.parts[i]))) {
            return false;
        }
        end = type.members[i].number + type.parts[i].stored.type.size;
    }
    return std::ranges::all_of(type.parts, is_laid_out_as_in_c) &&
           (end == 0 || aligned(end, type) == type.stored.type.size);
}

}  // namespace

void Attributes::put_fill(std::vector<Attribute>& attributes, const array::ElementType& element, nc_type type) const {
    const std::optional<Attribute> given = take_attribute(attributes, gridded::fill_attribute);
    if (!given) {
        return;
    }
    const bool is_flag = element.kind == Kind::boolean && given->type == array::type_of<std::int8_t>();
    const std::optional<Bytes> value = gridded::element_of(*given, is_flag ? given->type : element);
    if (!value || given->count() > 1 || is_wide_text(element)) {
        omissions_->drop_attribute(owner_, given->name);
        return;
    }
    if (!is_flag && !element.is_text() && given->type != element) {
        file_->context->omit(fmt::format("netCDF-4 changes the {} of '{}' from {} to {}", given->name, owner_,
                                         given->type.name(), element.name()));
    }
    hdf5::writer::Texts text(*value, value->size());
    check(nc_put_att(group_, id_, given->name.c_str(), type, 1,
                     type == NC_STRING ? static_cast<const void*>(text.data()) : value->data()),
          given->name);
    const std::string mark = marks::name_for(marks::type_of, given->name);
    if (const auto marked = Datatype::parse(text_attribute(attributes, mark));
        marked && types_->find(*marked) == type) {
        drop_attribute(attributes, mark);
    }
}

void Attributes::put_all(std::vector<Attribute> attributes) const {
    // Marks come last, so that each is used before it would be written.
    std::ranges::stable_partition(attributes,
                                  [](const Attribute& attribute) { return !attribute.name.starts_with("muster_"); });
    std::ranges::reverse(attributes);
    while (!attributes.empty()) {
        const Attribute attribute = std::move(attributes.back());
        attributes.pop_back();
        if (!holds(attribute.type) || attribute.name.find('\0') != std::string::npos) {
            omissions_->drop_attribute(owner_, attribute.name);
        } else if (!put_in_named_type(attribute, attributes)) {
            const std::optional<Attribute> form =
                take_attribute(attributes, marks::name_for(marks::form_of, attribute.name));
            put_plain(attribute, form && array::text_of(form->elements) == "string");
        }
    }
}

bool Attributes::put_in_named_type(const Attribute& attribute, std::vector<Attribute>& attributes) const {
    const std::string type_mark = marks::name_for(marks::type_of, attribute.name);
    const std::optional<Datatype> type = Datatype::parse(text_attribute(attributes, type_mark));
    const std::optional<nc_type> id = type ? types_->find(*type) : std::nullopt;
    if (!type || !id) {
        return false;
    }
    const std::size_t size = type->stored.type.size;
    const std::size_t count = attribute.elements.size() / size;
    if (attribute.type != (type->is_raw() ? array::type_of<std::uint8_t>() : type->element().type) ||
        attribute.elements.size() % size != 0 || !is_laid_out_as_in_c(*type)) {
        file_->context->omit(
            fmt::format("netCDF cannot give the attribute '{}' its type '{}'", attribute.name, type->name));
        return false;
    }
    check(nc_put_att(group_, id_, attribute.name.c_str(), *id, count, attribute.elements.data()), attribute.name);
    drop_attribute(attributes, type_mark);
    const std::string shape_mark = marks::name_for(marks::shape_of, attribute.name);
    if (text_attribute(attributes, shape_mark) == std::to_string(count)) {
        drop_attribute(attributes, shape_mark);
    }
    return true;
}

void Attributes::put_plain(const Attribute& attribute, bool as_string) const {
    const char* name = attribute.name.c_str();
    int status = NC_NOERR;
    if (!attribute.type.is_text()) {
        status =
            nc_put_att(group_, id_, name, types_->usual(attribute.type), attribute.count(), attribute.elements.data());
    } else if (attribute.is_list || as_string) {
        for (std::size_t i = 0; i < attribute.count(); ++i) {
            status = array::text_of(attribute.element(i)).find('\0') == std::string_view::npos ? status : NC_EBADTYPE;
        }
        hdf5::writer::Texts texts(attribute.elements, attribute.type.size);
        status = status != NC_NOERR ? status : nc_put_att_string(group_, id_, name, attribute.count(), texts.data());
    } else {
        const std::string_view text =
            attribute.type.kind == Kind::string ? array::text_of(attribute.elements) : as_text(attribute.elements);
        status = nc_put_att_text(group_, id_, name, text.size(), text.data());
    }
    const bool is_bool = attribute.type.kind == Kind::boolean;
    const bool is_list_of_one = attribute.is_list && attribute.count() == 1;
    if (check(status, attribute.name) && (is_bool || is_list_of_one)) {
        const char* form = is_bool ? (is_list_of_one ? "bool list" : "bool") : "list";
        put_plain(Attribute::text(marks::name_for(marks::form_of, attribute.name), form), false);
    }
}

bool Attributes::check(int status, const std::string& name) const {
    if (status == NC_EBADNAME || status == NC_EMAXNAME || status == NC_ENAMEINUSE || status == NC_EBADTYPE) {
        omissions_->drop_attribute(owner_, name);
        return false;
    }
    file_->check(status, name);
    file_->given_name(name, [&](char* given) {
        int number = 0;
        const int found = nc_inq_attid(group_, id_, name.c_str(), &number);
        return found != NC_NOERR ? found : nc_inq_attname(group_, id_, number, given);
    });
    return true;
}

}  // namespace muster::formats::netcdf::writer
