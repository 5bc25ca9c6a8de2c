#include <muster/formats/array/hdf5/helper/objects.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/paths.hpp>
#include <muster/formats/array/hdf5/helper/axes.hpp>

namespace muster::formats::hdf5::source {
namespace {

using array::Attribute;
using array::Kind;

bool was_written_by_netcdf(const FoundObjects& objects) {
    const std::vector<Attribute>& root = objects.groups.front().attributes.values;
    return find_attribute(root, "_NCProperties") != nullptr || find_attribute(root, "_nc3_strict") != nullptr ||
           std::ranges::any_of(objects.datasets, [](const FoundDataset& dataset) {
               return find_attribute(dataset.attributes.values, "_Netcdf4Dimid") != nullptr ||
                      is_only_a_dimension(dataset);
           });
}

// netCDF's own, for a variable without `_FillValue`.
Bytes default_fill(const gridded::Datatype& full) {
    const array::ElementType& type = full.stored.type;
    if (full.family != gridded::Datatype::Class::number || type.size > sizeof(double) || type == array::half_type) {
        return {};
    }
    if (type.kind == Kind::real) {
        constexpr double value = 0x1.ep122;
        return type.size == sizeof(float) ? array::bytes_of(static_cast<float>(value)) : array::bytes_of(value);
    }
    // The greatest if it is unsigned, and one above the least otherwise. With 64 bits, it is one further in.
    const std::uint64_t further = type.size == sizeof(std::uint64_t) ? 1 : 0;
    const std::uint64_t bits =
        type.kind == Kind::unsigned_integer ? ~further : (std::uint64_t{1} << (8 * type.size - 1)) + 1 + further;
    return Bytes(ByteView(array::bytes_of(bits)).first(type.size));
}

// libnetcdf gives the fill value for the records that a variable lacks, even if HDF5 knows none.
void fill_missing_records(FoundDataset& dataset) {
    array::Variable& variable = dataset.array.variable;
    DatasetInfo& info = dataset.info;
    if (dataset.array.shape == info.shape || !info.blank.empty()) {
        return;
    }
    info.blank = find_attribute(variable.attributes, "_FillValue") != nullptr ? stated_fill(variable)
                                                                              : default_fill(dataset.type.type);
    variable.type.size = std::max(variable.type.size, info.blank.size());
    const Handle handle(H5Dopen2(info.file->handle(), info.path.c_str(), H5P_DEFAULT));
    dataset.array.elements = open_elements(handle, Handle(H5Dget_create_plist(handle)), info);
}

void take_netcdf_variable(FoundDataset& dataset, Account& account) {
    // Its prefix for a variable that has a dimension's name and is not its coordinate.
    constexpr std::string_view non_coordinate = "_nc4_non_coord_";
    array::Variable& variable = dataset.array.variable;
    fill_missing_records(dataset);
    variable.name = marks::subject_of(non_coordinate, variable.name).value_or(variable.name);
    if (dataset.type.type.family == gridded::Datatype::Class::string && variable.type.kind == Kind::characters &&
        variable.type.size > 1) {
        account.omit(fmt::format("the strings of '{}' become characters of a fixed width", variable.name));
    }
    if (!dataset.first_name.empty() || dataset.has_null_space) {
        account.omit(fmt::format("'{}' becomes an ordinary variable: netCDF has no {}", variable.name,
                                 dataset.has_null_space ? "null dataspaces" : "links"));
    }
}

// Output makes the variable's fill value that of HDF5, unless it is text.
void mark_unwritten(const FoundDataset& dataset, std::vector<Attribute>& marked) {
    const array::Variable& variable = dataset.array.variable;
    const Bytes usual = variable.type.is_text() ? Bytes() : stated_fill(variable);
    if (array::text_of(usual) == array::text_of(dataset.unwritten)) {
        return;
    }
    Attribute mark{.name = std::string(marks::unwritten), .type = variable.type, .elements = dataset.unwritten};
    if (variable.type.is_text()) {
        mark.type = array::type_of<std::uint8_t>();
        mark.is_list = true;
    } else if (mark.elements.empty()) {
        std::fill_n(mark.elements.extend(mark.type.size), mark.type.size, 0);
    }
    marked.push_back(std::move(mark));
}

void take_hdf5_variable(FoundDataset& dataset, std::vector<Attribute> marked) {
    mark_unwritten(dataset, marked);
    if (dataset.has_null_space) {
        marked.push_back(Attribute::text(std::string(marks::null_space), ""));
    }
    if (!dataset.first_name.empty()) {
        marked.push_back(Attribute::text(std::string(marks::same_as), dataset.first_name));
    }
    std::ranges::move(marked, std::back_inserter(dataset.array.variable.attributes));
}

void take_group(Inventory& inventory, FoundGroup& group, const Marker& marker, const FoundObjects& objects) {
    // A slash would move an attribute to another group, unless it comes after the name of a dataset.
    const auto has_slash = [&](const Attribute& attribute) {
        return attribute.name.find('/') != std::string::npos &&
               std::ranges::count(objects.datasets, gridded::group_of(array::bare_name(attribute.name)),
                                  &FoundDataset::path) == 0;
    };
    std::erase_if(group.attributes.values, [&](const Attribute& attribute) {
        const bool is_lost =
            attribute.name == marks::group ||
            (group.path.empty() ? has_slash(attribute) : attribute.name.find('/') != std::string::npos);
        if (is_lost) {
            inventory.account.omit(fmt::format("attribute '{}' of {} is left out: its name would stand for a group",
                                               attribute.name, group.attributes.owner));
        }
        return is_lost;
    });
    for (Attribute& attribute : marker.take(group.attributes)) {
        attribute.name = gridded::path_in(group.path, attribute.name);
        inventory.attributes.push_back(std::move(attribute));
    }
    if (!group.path.empty()) {
        inventory.attributes.push_back(Attribute::text(gridded::path_in(group.path, std::string(marks::group)), ""));
    }
}

void take_links_and_types(Inventory& inventory, FoundObjects& objects) {
    for (Attribute& link : objects.links) {
        if (inventory.is_netcdf) {
            inventory.omissions.push_back(fmt::format("'{}' is left out: it is a link, which netCDF does not have",
                                                      marks::subject_of(marks::link, link.name).value_or("")));
            inventory.lacks_arrays = true;
        } else {
            inventory.attributes.push_back(std::move(link));
        }
    }
    for (const FoundType& named : objects.named_types) {
        const std::string mark = marks::name_for(marks::named_type, named.type.name);
        if (find_attribute(inventory.attributes, mark) != nullptr) {
            inventory.account.omit(reserved_name_text(mark));
        } else if (!inventory.is_netcdf || !is_our_complex(named.type) ||
                   std::ranges::count(objects.datasets, named.type.unnamed(),
                                      [](const FoundDataset& dataset) { return dataset.type.type; }) == 0) {
            inventory.attributes.push_back(Attribute::text(mark, named.type.unnamed().text()));
        }
    }
}

}  // namespace

void take_objects(Inventory& inventory, FoundObjects objects, bool as_hdf5) {
    const bool is_by_netcdf = was_written_by_netcdf(objects);
    inventory.is_netcdf = is_by_netcdf && !as_hdf5;
    std::vector<std::vector<Attribute>> axis_marks;
    if (inventory.is_netcdf) {
        take_netcdf_axes(inventory, objects.datasets);
    } else {
        if (is_by_netcdf) {
            inventory.account.omit("it is read as plain HDF5, which leaves out netCDF's dimensions");
        }
        std::erase_if(objects.datasets, is_only_a_dimension);
        axis_marks = take_hdf5_axes(objects.datasets, inventory.account);
    }
    drop_attribute(objects.groups.front().attributes.values, "_NCProperties");
    drop_attribute(objects.groups.front().attributes.values, "_nc3_strict");

    const Marker marker(objects.named_types, inventory.is_netcdf, inventory.account);
    for (FoundGroup& group : objects.groups) {
        take_group(inventory, group, marker, objects);
    }
    take_links_and_types(inventory, objects);
    for (std::size_t i = 0; i < objects.datasets.size(); ++i) {
        FoundDataset& dataset = objects.datasets[i];
        if (is_by_netcdf) {
            drop_attribute(dataset.attributes.values, "_Netcdf4Dimid");
            drop_attribute(dataset.attributes.values, "_Netcdf4Coordinates");
        }
        array::Variable& variable = dataset.array.variable;
        variable.attributes = marker.take(dataset.attributes);
        marker.mark_type(variable.attributes, std::string(marks::type), dataset.type, variable.type);
        if (inventory.is_netcdf) {
            take_netcdf_variable(dataset, inventory.account);
        } else {
            take_hdf5_variable(dataset, std::move(axis_marks[i]));
        }
        inventory.arrays.push_back(std::move(dataset.array));
    }
}

}  // namespace muster::formats::hdf5::source
