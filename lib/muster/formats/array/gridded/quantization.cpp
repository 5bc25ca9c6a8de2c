#include <muster/formats/array/gridded/quantization.hpp>

#include <muster/array/conventions/error_bound.hpp>
#include <muster/array/numbers.hpp>

namespace muster::formats::gridded {
namespace {

std::vector<array::Attribute> quantization_attributes() {
    return {array::Attribute::text("algorithm", "bitround"),
            array::Attribute::text("implementation", "muster version " + std::string(version()))};
}

bool names_quantization(const std::vector<array::Attribute>& attributes) {
    return text_attribute(attributes, array::quantization_attribute) == array::quantization_variable;
}

}  // namespace

void add_quantization_variable(Plan& plan) {
    const std::string path(array::quantization_variable);
    if (std::ranges::any_of(plan.arrays, names_quantization, &Array::attributes) &&
        std::ranges::count(plan.arrays, path, &Array::path) == 0 && !plan.groups.contains(path)) {
        plan.arrays.push_back({.path = path,
                               .type = array::type_of<std::int32_t>(),
                               .attributes = quantization_attributes(),
                               .is_container = true});
    }
}

bool is_quantization_variable(const marks::MarkedArray& array, std::span<const marks::MarkedArray> all) {
    if (array::bare_name(array.path) != array::quantization_variable || !array.shape.empty()) {
        return false;
    }
    const std::vector<array::Attribute> ours = quantization_attributes();
    const auto has = [&](const array::Attribute& one) {
        return text_attribute(*array.attributes, one.name) == array::text_of(one.elements);
    };
    const auto names_it = [](const marks::MarkedArray& other) { return names_quantization(*other.attributes); };
    return array.attributes->size() == ours.size() && std::ranges::all_of(ours, has) &&
           std::ranges::any_of(all, names_it);
}

}  // namespace muster::formats::gridded
