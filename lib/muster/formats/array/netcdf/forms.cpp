#include <muster/formats/array/netcdf/forms.hpp>

#include <muster/formats/array/gridded/marks.hpp>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;
using array::type_of;

// Characters whose last axis lies within one element.
class WideElements final : public Elements {
public:
    WideElements(std::shared_ptr<const Elements> characters, std::int64_t width)
        : characters_(std::move(characters)), width_(width) {}

    void read(const array::View& into, const array::ReadAhead& ahead) const override {
        array::View spelled{.data = into.data, .element_size = 1, .box = widened(into.box), .strides = into.strides};
        spelled.strides.push_back(1);
        const array::Box wanted = widened(*ahead.wanted);
        characters_->read(spelled, {.cache = ahead.cache, .wanted = &wanted});
    }

    [[nodiscard]] array::Coords grain() const override {
        array::Coords grain = characters_->grain();
        grain.resize(grain.size() - (grain.empty() ? 0 : 1));
        return grain;
    }

private:
    [[nodiscard]] array::Box widened(array::Box box) const {
        box.origin.push_back(0);
        box.shape.push_back(width_);
        return box;
    }

    std::shared_ptr<const Elements> characters_;
    std::int64_t width_;
};

void restore_attributes(std::vector<Attribute>& attributes) {
    std::vector<std::string> used;
    for (const Attribute& mark : attributes) {
        const std::optional<std::string> name = marks::subject_of(marks::form_of, mark.name);
        const auto subject = name ? std::ranges::find(attributes, *name, &Attribute::name) : attributes.end();
        const std::string_view form = array::text_of(mark.elements);
        if (subject == attributes.end() || (form != "list" && form != "bool" && form != "bool list")) {
            continue;
        }
        subject->is_list = subject->is_list || form.ends_with("list");
        if (form.starts_with("bool") && subject->type == type_of<std::int8_t>()) {
            subject->type = type_of<bool>();
        }
        used.push_back(mark.name);
    }
    std::ranges::for_each(used, [&](const std::string& name) { drop_attribute(attributes, name); });
}

void restore_type(StoredArray& stored) {
    array::Variable& variable = stored.variable;
    // xarray's convention.
    if (variable.type == type_of<std::int8_t>() && text_attribute(variable.attributes, "dtype") == "bool") {
        variable.type = type_of<bool>();
        drop_attribute(variable.attributes, "dtype");
    }
    const std::int64_t width = integer_attribute(variable.attributes, marks::width).value_or(0);
    const array::ElementType wide{.kind = array::Kind::characters, .size = static_cast<std::size_t>(width)};
    if (wide.is_valid() && variable.type == array::ElementType{.kind = wide.kind, .size = 1} && !stored.shape.empty() &&
        stored.shape.back() == width) {
        variable.type = wide;
        variable.axis_names.pop_back();
        stored.shape.pop_back();
        stored.elements = std::make_shared<WideElements>(std::move(stored.elements), width);
        drop_attribute(variable.attributes, marks::width);
    }
}

}  // namespace

void restore_forms(Inventory& inventory) {
    restore_attributes(inventory.attributes);
    for (StoredArray& stored : inventory.arrays) {
        restore_attributes(stored.variable.attributes);
        restore_type(stored);
    }
}

}  // namespace muster::formats::netcdf
