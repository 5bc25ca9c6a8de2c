#include <muster/formats/hdf5/module/source_axes.hpp>

#include <muster/base/fail.hpp>

namespace muster::formats::hdf5::source {
namespace {

using array::Attribute;

// netCDF gives it to a variable that has a dimension's name and is not its coordinate.
constexpr std::string_view non_coordinate = "_nc4_non_coord_";

const std::vector<Attribute>& attributes_of(const FoundDataset& dataset) { return dataset.array.variable.attributes; }

bool is_scale(const FoundDataset& dataset) {
    return !dataset.array.shape.empty() && text_attribute(attributes_of(dataset), "CLASS") == "DIMENSION_SCALE";
}

bool is_only_a_dimension(const FoundDataset& dataset) {
    return text_attribute(attributes_of(dataset), "NAME")
        .starts_with("This is a netCDF dimension but not a netCDF var");
}

std::optional<std::int64_t> dimension_id(const FoundDataset& dataset) {
    return integer_attribute(attributes_of(dataset), "_Netcdf4Dimid");
}

bool was_written_by_netcdf(const Inventory& inventory, const std::vector<FoundDataset>& datasets) {
    return find_attribute(inventory.attributes, "_NCProperties") != nullptr ||
           find_attribute(inventory.attributes, "_nc3_strict") != nullptr ||
           std::ranges::any_of(datasets, [](const FoundDataset& dataset) {
               return dimension_id(dataset) || is_only_a_dimension(dataset);
           });
}

// netCDF has no scalar attributes but text, and shows a list of one as a value.
void unwrap_single_values(std::vector<Attribute>& attributes) {
    for (Attribute& attribute : attributes) {
        attribute.is_list = attribute.count() != 1;
    }
}

class Axes {
public:
    explicit Axes(const std::vector<FoundDataset>& datasets) {
        for (const FoundDataset& dataset : datasets) {
            if (is_scale(dataset)) {
                const std::string& path = dataset.array.variable.name;
                const Dimension dimension{path.substr(path.rfind('/') + 1), dataset.array.shape.front(),
                                          dataset.first_is_unlimited};
                by_id_.emplace(dimension_id(dataset).value_or(std::ssize(by_id_)), dataset.address);
                by_address_.emplace(dataset.address, dimension);
            }
        }
    }

    // Null for an axis that has none.
    [[nodiscard]] std::vector<Dimension*> dimensions_of(const FoundDataset& dataset) {
        std::vector<haddr_t> addresses = dataset.scales;
        if (addresses.empty() && is_scale(dataset)) {
            addresses.push_back(dataset.address);
            // A scale can have no scales of its own, so netCDF lists the ids of its other dimensions.
            const auto ids =
                integers_attribute(attributes_of(dataset), "_Netcdf4Coordinates").value_or(array::Coords());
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

    // An unlimited dimension is as long as its longest variable.
    void stretch_to(const FoundDataset& dataset) {
        for (std::size_t axis = 0; Dimension * dimension : dimensions_of(dataset)) {
            if (dimension != nullptr && dimension->unlimited) {
                dimension->length = std::max(dimension->length, dataset.array.shape[axis]);
            }
            ++axis;
        }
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

void name_axes(StoredArray& stored, const std::vector<Dimension*>& dimensions, bool is_netcdf) {
    const Attribute* labels = find_attribute(stored.variable.attributes, "DIMENSION_LABELS");
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
        const Dimension* dimension = dimensions[axis];
        const bool has_labels = labels != nullptr && labels->type.is_text() && labels->count() == dimensions.size();
        const std::string label(has_labels ? array::text_of(labels->element(axis)) : "");
        stored.variable.axis_names.push_back(dimension != nullptr && (is_netcdf || label.empty()) ? dimension->name
                                                                                                  : label);
        if (is_netcdf && dimension != nullptr && dimension->unlimited) {
            stored.unwritten = axis == 0 ? dimension->length - stored.shape[axis] : stored.unwritten;
            stored.shape[axis] = dimension->length;
        }
    }
}

}  // namespace

void take_datasets(Inventory& inventory, std::vector<FoundDataset> datasets, bool as_hdf5) {
    inventory.is_netcdf = !as_hdf5 && was_written_by_netcdf(inventory, datasets);
    drop_attribute(inventory.attributes, "_NCProperties");
    drop_attribute(inventory.attributes, "_nc3_strict");
    Axes axes(datasets);
    if (inventory.is_netcdf) {
        std::ranges::for_each(datasets, [&](const FoundDataset& dataset) { axes.stretch_to(dataset); });
        inventory.dimensions = axes.in_order();
        unwrap_single_values(inventory.attributes);
    }
    for (FoundDataset& dataset : datasets) {
        if (is_only_a_dimension(dataset)) {
            continue;
        }
        array::Variable& variable = dataset.array.variable;
        name_axes(dataset.array, axes.dimensions_of(dataset), inventory.is_netcdf);
        if (is_scale(dataset)) {
            drop_attribute(variable.attributes, "CLASS");
            drop_attribute(variable.attributes, "NAME");
        }
        for (const std::string_view name : {"DIMENSION_LABELS", "_Netcdf4Dimid", "_Netcdf4Coordinates"}) {
            drop_attribute(variable.attributes, name);
        }
        if (inventory.is_netcdf) {
            unwrap_single_values(variable.attributes);
            if (const std::size_t last = variable.name.rfind('/') + 1;
                variable.name.substr(last).starts_with(non_coordinate)) {
                variable.name.erase(last, non_coordinate.size());
            }
        }
        inventory.arrays.push_back(std::move(dataset.array));
    }
}

}  // namespace muster::formats::hdf5::source
