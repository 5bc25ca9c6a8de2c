#pragma once

// What choosing cells by their coordinates rests on.

#include <muster/array/select/coordinates.hpp>

namespace muster::array {

enum class Role : std::uint8_t { plain, latitude, longitude };

/// What a user means by "lat" or "lon".
[[nodiscard]] Role role_named(std::string_view name);
[[nodiscard]] Role role_of(const Variable& variable);

/// The coordinate of variable `number` that a user calls `name`. Throws if there is none. `with_partner`: both latitude
/// and longitude are asked for, so a curved grid's own coordinates can serve.
[[nodiscard]] Coordinate find_coordinate(const Dataset& dataset, std::size_t number, std::string_view name,
                                         bool with_partner);

/// What is asked of a coordinate: a value, or a range whose open ends are infinite.
struct Target {
    Coordinate coordinate;
    double value = 0;
    std::optional<double> last;
    Role role = Role::plain;
};

/// The values that some coordinates, which all lie along the same axes, have at a variable's cells.
class CoordinateCells {
public:
    /// One for each target, unpacked. Missing ones are NaN.
    using Point = std::vector<double>;
    using Visitor = std::function<void(const Coords&, const Point&)>;

    /// All must outlive it.
    CoordinateCells(const Assembly& described, std::span<const Target> targets);

    /// The variable's cells along those axes, at the first index of the others.
    [[nodiscard]] const Box& plane() const { return plane_; }
    /// In C order.
    void visit(const Box& box, const Visitor& look_at);

private:
    void visit_slab(const Box& box, const Visitor& look_at);

    const Assembly* described_;
    std::span<const Target> targets_;
    Box plane_;
    std::vector<std::unique_ptr<CoordinateReader>> readers_;
};

}  // namespace muster::array
