#include <muster/array/conventions/recoding.hpp>

#include <muster/array/conventions/meaning.hpp>

namespace muster::array {

void remove_attribute(Variable& variable, std::string_view name) {
    const std::string ending = "_of_" + std::string(name);
    std::erase_if(variable.attributes, [&](const Attribute& attribute) {
        return attribute.name == name || (attribute.name.starts_with("muster_") && attribute.name.ends_with(ending));
    });
}

void store_plainly(Variable& variable, const ElementType& type, Bytes fill) {
    for (const std::string_view name : std::array<std::string_view, 10>{
             "scale_factor", "add_offset", "_Unsigned", "_FillValue", "missing_value", "valid_range", "valid_min",
             "valid_max", type_attribute, "muster_unwritten"}) {
        remove_attribute(variable, name);
    }
    variable.type = type;
    if (!fill.empty()) {
        variable.attributes.push_back({.name = "_FillValue", .type = type, .elements = fill});
    }
    variable.fill = std::move(fill);
}

}  // namespace muster::array
