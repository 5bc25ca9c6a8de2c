#pragma once

// The attributes that the formats with fixed shapes write.

#include <muster/array/numbers.hpp>
#include <muster/formats/fixed/plan.hpp>

namespace muster::formats::fixed {

constexpr std::string_view fill_attribute = "_FillValue";
constexpr std::string_view missing_attribute = "missing_value";

using array::element_of;
using array::find_attribute;

/// Its own, and `_FillValue` unless one of them has the fill value.
[[nodiscard]] std::vector<array::Attribute> attributes_of(const Context& context, const array::Variable& variable);
/// Empty if the inputs give none.
[[nodiscard]] std::string step_axis_name(const std::vector<array::Attribute>& file_attributes);
/// One named "GROUP/NAME" goes to that group if the plan has it, and any other to the root.
void place_file_attributes(const Context& context, const std::vector<array::Attribute>& attributes,
                           const PlanOptions& options, Plan& plan);

/// Counts the attributes that a format has no place for.
class MUSTER_API LostAttributes {
public:
    /// `owner` is the path of an array or a group.
    void add(std::string_view owner, std::string_view name);
    void report(const Context& context, std::string_view format) const;

private:
    std::size_t count_ = 0;
    std::string first_;
};

}  // namespace muster::formats::fixed
