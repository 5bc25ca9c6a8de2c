#include <muster/formats/array/hdf5/module/axes.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/hdf5/module/store.hpp>

namespace muster::formats::hdf5::writer {
namespace {

using array::Attribute;
using marks::AxisFact;

// With the step axis counted.
std::vector<AxisFact> facts_of(const gridded::Array& array) {
    std::vector<AxisFact> facts = marks::parse_axes(text_attribute(array.attributes, marks::axes));
    std::erase_if(facts, [&](const AxisFact& fact) { return fact.axis >= array.own_axes().size(); });
    std::ranges::for_each(facts, [&](AxisFact& fact) { fact.axis += array.steps.empty() ? 0 : 1; });
    return facts;
}

// A dataset with steps is no longer a list of the values along an axis.
bool is_scale(const gridded::Array& array) {
    return find_attribute(array.attributes, marks::scale) != nullptr && array.steps.empty() && !array.is_joined &&
           !array.shape.empty() && find_attribute(array.attributes, "CLASS") == nullptr &&
           find_attribute(array.attributes, "NAME") == nullptr;
}

bool are_cut_alike(const gridded::Axis& a, const gridded::Axis& b) {
    const auto is_uncut = [](const gridded::Axis& axis) { return axis.length == axis.whole && axis.stride == 1; };
    return (is_uncut(a) && is_uncut(b)) ||
           std::tie(a.length, a.start, a.stride) == std::tie(b.length, b.start, b.stride);
}

// An item of a scale's REFERENCE_LIST.
struct Use {
    hobj_ref_t dataset;
    std::int32_t axis;
    std::int32_t padding = 0;
};

}  // namespace

std::vector<hsize_t> maximum_shape(const gridded::Array& array) {
    std::vector<hsize_t> limits = sizes_of(array.shape);
    if (array.is_unlimited) {
        limits.front() = H5S_UNLIMITED;
    }
    for (const AxisFact& fact : facts_of(array)) {
        if (fact.word == "unlimited") {
            limits[fact.axis] = H5S_UNLIMITED;
        } else if (fact.word == "limit") {
            limits[fact.axis] = std::max(array.shape[fact.axis], to_integer(fact.value).value_or(0));
        }
    }
    return limits;
}

Axes::Axes(const Context& context, const Checker& check, const Attributes& attributes, const gridded::Plan& plan)
    : context_(&context), check_(&check), attributes_(&attributes) {
    for (const gridded::Array& array : plan.arrays) {
        if (is_scale(array)) {
            scales_[array.path] = &array;
        }
    }
}

Axes::Scales Axes::scales_of(const gridded::Array& array, const std::vector<AxisFact>& facts) const {
    Scales scales(array.axes.size());
    for (const AxisFact& fact : facts) {
        if (fact.word != "scale") {
            continue;
        }
        const auto scale = scales_.find(fact.value);
        if (scale != scales_.end() && are_cut_alike(scale->second->axes.front(), array.axes[fact.axis])) {
            scales[fact.axis].push_back(fact.value);
        } else {
            context_->omit(
                fmt::format("'{}' loses the dimension scale '{}', which the output does not have along its axis",
                            array.path, fact.value));
        }
    }
    return scales;
}

void Axes::describe(hid_t dataset, const gridded::Array& array) {
    const std::vector<AxisFact> facts = facts_of(array);
    Scales scales = scales_of(array, facts);
    std::vector<std::string> labels;
    std::ranges::transform(array.axes, std::back_inserter(labels),
                           [](const gridded::Axis& axis) { return axis.name.substr(0, axis.name.find('\0')); });
    for (const AxisFact& fact : facts) {
        const std::vector<std::string>& own = scales[fact.axis];
        const std::string first_scale =
            fact.axis == 0 && is_scale(array) ? array.path : (own.empty() ? "" : own.front());
        if (fact.word == "unlabelled" && labels[fact.axis] == gridded::leaf_of(first_scale)) {
            labels[fact.axis].clear();
        }
    }
    if (!std::ranges::all_of(labels, &std::string::empty)) {
        attributes_->put(dataset, Attribute::texts("DIMENSION_LABELS", labels));
    }
    if (is_scale(array)) {
        attributes_->put_c_string(dataset, "CLASS", "DIMENSION_SCALE");
        attributes_->put_c_string(dataset, "NAME", std::string(text_attribute(array.attributes, marks::scale)));
    } else if (find_attribute(array.attributes, marks::scale) != nullptr) {
        context_->omit(fmt::format("'{}' is no longer a dimension scale: its axes have changed", array.path));
    }
    if (!std::ranges::all_of(scales, &std::vector<std::string>::empty)) {
        attached_[array.path] = std::move(scales);
    }
}

// Each list is written once. H5DSattach_scale would rewrite a scale's for every dataset that it gains.
void Axes::attach_scales(hid_t file) const {
    const Checker& check = *check_;
    const auto reference_to = [&](const std::string& path) {
        hobj_ref_t reference = 0;
        check(H5Rcreate(&reference, file, path.c_str(), H5R_OBJECT, -1));
        return reference;
    };
    const auto put_list = [&](const std::string& path, const char* name, hid_t type, const auto& items) {
        const hsize_t count = items.size();
        attributes_->put_elements(check.own(H5Dopen2(file, path.c_str(), H5P_DEFAULT)), name, type,
                                  check.own(H5Screate_simple(1, &count, nullptr)), items.data());
    };
    std::map<std::string, std::vector<Use>> uses;
    for (const auto& [path, scales] : attached_) {
        std::vector<std::vector<hobj_ref_t>> references(scales.size());
        std::vector<hvl_t> lists;
        for (std::size_t axis = 0; axis < scales.size(); ++axis) {
            for (const std::string& scale : scales[axis]) {
                references[axis].push_back(reference_to(scale));
                uses[scale].push_back({.dataset = reference_to(path), .axis = static_cast<std::int32_t>(axis)});
            }
            lists.push_back({.len = references[axis].size(), .p = references[axis].data()});
        }
        put_list(path, "DIMENSION_LIST", check.own(H5Tvlen_create(H5T_STD_REF_OBJ)), lists);
    }
    const Id type = check.own(H5Tcreate(H5T_COMPOUND, sizeof(Use)));
    check(H5Tinsert(type, "dataset", offsetof(Use, dataset), H5T_STD_REF_OBJ));
    check(H5Tinsert(type, "dimension", offsetof(Use, axis), H5T_NATIVE_INT32));
    for (const auto& [path, list] : uses) {
        put_list(path, "REFERENCE_LIST", type, list);
    }
}

}  // namespace muster::formats::hdf5::writer
