#include <muster/formats/array/hdf5/helper/axes.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/paths.hpp>

namespace muster::formats::hdf5::source {
namespace {

using array::Attribute;

bool is_scale(const FoundDataset& dataset) {
    return !dataset.array.shape.empty() && !dataset.has_null_space &&
           text_attribute(dataset.attributes.values, "CLASS") == "DIMENSION_SCALE";
}

// One for each axis, which may be empty. An attribute that does not fit the axes stays one.
std::vector<std::string> take_labels(FoundDataset& dataset) {
    std::vector<std::string> labels(dataset.array.shape.size());
    const Attribute* list = find_attribute(dataset.attributes.values, "DIMENSION_LABELS");
    if (list != nullptr && list->type.kind == array::Kind::string && list->count() == labels.size()) {
        for (std::size_t axis = 0; axis < labels.size(); ++axis) {
            labels[axis] = array::text_of(list->element(axis));
        }
        drop_attribute(dataset.attributes.values, "DIMENSION_LABELS");
    }
    return labels;
}

void drop_scale_attributes(FoundDataset& dataset) {
    if (!is_scale(dataset)) {
        return;
    }
    drop_attribute(dataset.attributes.values, "CLASS");
    const Attribute* name = find_attribute(dataset.attributes.values, "NAME");
    if (name != nullptr && name->type.is_text() && name->count() == 1) {
        drop_attribute(dataset.attributes.values, "NAME");
    }
}

class Dimensions {
public:
    explicit Dimensions(const std::vector<FoundDataset>& datasets) {
        for (const FoundDataset& dataset : datasets) {
            if (is_scale(dataset) && dataset.first_name.empty()) {
                by_id_.emplace(
                    integer_attribute(dataset.attributes.values, "_Netcdf4Dimid").value_or(std::ssize(by_id_)),
                    dataset.address);
                by_address_.emplace(dataset.address, Dimension{dataset.path(), dataset.array.shape.front(),
                                                               dataset.limits.front() == H5S_UNLIMITED});
            }
        }
        // An unlimited dimension is as long as its longest variable.
        for (const FoundDataset& dataset : datasets) {
            for (std::size_t axis = 0; Dimension * dimension : of(dataset)) {
                if (dimension != nullptr && dimension->unlimited) {
                    dimension->length = std::max(dimension->length, dataset.array.shape[axis]);
                }
                ++axis;
            }
        }
    }

    // Null for an axis that has none.
    [[nodiscard]] std::vector<Dimension*> of(const FoundDataset& dataset) {
        std::vector<haddr_t> addresses;
        for (const std::vector<haddr_t>& scales : dataset.scales) {
            addresses.push_back(scales.empty() ? HADDR_UNDEF : scales.front());
        }
        if (is_scale(dataset)) {
            addresses.assign(1, dataset.address);
            // A scale can have no scales of its own, so netCDF lists the ids of its other dimensions.
            const auto ids =
                integers_attribute(dataset.attributes.values, "_Netcdf4Coordinates").value_or(array::Coords());
            for (std::size_t axis = 1; axis < ids.size(); ++axis) {
                const auto found = by_id_.find(ids[axis]);
                addresses.push_back(found == by_id_.end() ? HADDR_UNDEF : found->second);
            }
        }
        addresses.resize(dataset.array.shape.size(), HADDR_UNDEF);
        std::vector<Dimension*> dimensions;
        for (const haddr_t address : addresses) {
            const auto found = by_address_.find(address);
            dimensions.push_back(found == by_address_.end() ? nullptr : &found->second);
        }
        return dimensions;
    }

    [[nodiscard]] std::vector<Dimension> in_order() const {
        std::vector<Dimension> dimensions;
        for (const auto& [id, address] : by_id_) {
            dimensions.push_back(by_address_.at(address));
        }
        return dimensions;
    }

private:
    std::map<haddr_t, Dimension> by_address_;
    std::multimap<std::int64_t, haddr_t> by_id_;
};

void take_dimension(Inventory& inventory, FoundDataset& dataset, std::size_t axis, const Dimension& dimension) {
    StoredArray& stored = dataset.array;
    std::string& name = stored.variable.axis_names[axis];
    if ((!name.empty() && name != gridded::leaf_of(dimension.name)) || dataset.scales[axis].size() > 1) {
        inventory.account.omit(
            fmt::format("the HDF5 labels or further dimension scales of '{}' are left out", dataset.path()));
    }
    name = gridded::leaf_of(dimension.name);
    const Dimension* nearest = dimension_seen_from(inventory, gridded::group_of(dataset.path()), name);
    if (nearest == nullptr || nearest->name != dimension.name) {
        inventory.account.omit(fmt::format("'{}' no longer has the dimension '{}', which its name does not lead to",
                                           dataset.path(), dimension.name));
    }
    if (dimension.unlimited) {
        stored.unwritten = axis == 0 ? dimension.length - stored.shape[axis] : stored.unwritten;
        stored.shape[axis] = dimension.length;
    }
}

// Also names the axis by its label, or else by its first scale. A scale's first axis is its own.
std::vector<marks::AxisFact> facts_of_axis(FoundDataset& dataset, std::size_t axis,
                                           const std::map<haddr_t, std::string>& scales, Account& account) {
    std::vector<marks::AxisFact> facts;
    std::string first_scale = axis == 0 && scales.contains(dataset.address) ? scales.at(dataset.address) : "";
    for (const haddr_t address : dataset.scales[axis]) {
        const auto scale = scales.find(address);
        if (scale == scales.end() || scale->second.find('\n') != std::string::npos) {
            account.omit(fmt::format("a dimension scale of '{}' is no longer attached to it", dataset.path()));
            continue;
        }
        facts.push_back({axis, "scale", scale->second});
        first_scale = first_scale.empty() ? scale->second : first_scale;
    }
    if (std::string& name = dataset.array.variable.axis_names[axis]; name.empty() && !first_scale.empty()) {
        name = gridded::leaf_of(first_scale);
        facts.push_back({axis, "unlabelled"});
    }
    if (const hsize_t limit = dataset.limits[axis]; limit == H5S_UNLIMITED) {
        facts.push_back({axis, "unlimited"});
    } else if (std::cmp_not_equal(limit, dataset.array.shape[axis])) {
        facts.push_back({axis, "limit", std::to_string(limit)});
    }
    return facts;
}

}  // namespace

bool is_only_a_dimension(const FoundDataset& dataset) {
    return text_attribute(dataset.attributes.values, "NAME")
        .starts_with("This is a netCDF dimension but not a netCDF var");
}

void take_netcdf_axes(Inventory& inventory, std::vector<FoundDataset>& datasets) {
    Dimensions dimensions(datasets);
    inventory.dimensions = dimensions.in_order();
    std::erase_if(datasets, is_only_a_dimension);
    for (FoundDataset& dataset : datasets) {
        dataset.array.variable.axis_names = take_labels(dataset);
        for (std::size_t axis = 0; const Dimension* dimension : dimensions.of(dataset)) {
            if (dimension != nullptr) {
                take_dimension(inventory, dataset, axis, *dimension);
            } else if (std::cmp_not_equal(dataset.limits[axis], dataset.array.shape[axis])) {
                inventory.account.omit(fmt::format("the maximum shape of '{}' is left out", dataset.path()));
            }
            ++axis;
        }
        drop_scale_attributes(dataset);
    }
}

std::vector<std::vector<Attribute>> take_hdf5_axes(std::vector<FoundDataset>& datasets, Account& account) {
    std::map<haddr_t, std::string> scales;
    for (const FoundDataset& dataset : datasets) {
        if (is_scale(dataset) && dataset.first_name.empty()) {
            scales.emplace(dataset.address, dataset.path());
        }
    }
    std::vector<std::vector<Attribute>> all;
    for (FoundDataset& dataset : datasets) {
        std::vector<Attribute>& marked = all.emplace_back();
        dataset.array.variable.axis_names = take_labels(dataset);
        const std::size_t first = find_attribute(dataset.attributes.values, marks::steps) != nullptr ? 1 : 0;
        std::vector<marks::AxisFact> facts;
        for (std::size_t axis = 0; axis < dataset.array.shape.size(); ++axis) {
            for (const marks::AxisFact& fact : facts_of_axis(dataset, axis, scales, account)) {
                if (axis >= first) {
                    facts.push_back({axis - first, fact.word, fact.value});
                } else if (fact.word == "scale") {
                    account.omit(fmt::format("the steps of '{}' lose their dimension scale", dataset.path()));
                }
            }
        }
        if (!facts.empty()) {
            marked.push_back(marks::axes_attribute(facts));
        }
        if (is_scale(dataset)) {
            const std::string_view name = text_attribute(dataset.attributes.values, "NAME");
            marked.push_back(Attribute::text(std::string(marks::scale), std::string(name.substr(0, name.find('\0')))));
        }
        drop_scale_attributes(dataset);
    }
    return all;
}

}  // namespace muster::formats::hdf5::source
