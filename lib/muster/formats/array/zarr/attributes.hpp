#pragma once

// A node's attributes, both ways. What the array model has no room for goes through the marks of marks.hpp.

#include <muster/array/model.hpp>
#include <muster/formats/array/zarr/json.hpp>

#include <functional>

namespace muster::formats::zarr {

/// The type of the array that has the attributes, in which xarray wants `_FillValue`; nothing for a group.
using Owner = std::optional<array::ElementType>;

struct WrittenAttributes {
    /// Each as in `"name":value`.
    std::vector<std::string> members;
    /// The names of those that are left out, and of those that do not read back as they were given.
    std::vector<std::string> lost;
    std::vector<std::string> changed;
};

/// `fill_mark` and `axes_mark` are the caller's to take out first.
[[nodiscard]] WrittenAttributes write_attributes(const std::vector<array::Attribute>& attributes, const Owner& owner);

/// What is neither a number, a text, a boolean nor a list of one of these becomes its JSON text. `write_attributes`
/// makes the same values of the result again. One for whose name `has_place` is false goes into `others_mark`.
[[nodiscard]] std::vector<array::Attribute> read_attributes(simdjson::dom::object object, const Owner& owner,
                                                            const std::function<bool(const std::string&)>& has_place);

/// Null unless the mark is one text, and that is JSON.
[[nodiscard]] std::unique_ptr<JsonDocument> json_in(const array::Attribute& mark);

}  // namespace muster::formats::zarr
