#pragma once

#include <muster/array/select/assembly.hpp>

namespace muster::plot {

/// What runs along one side of a figure: an axis of the array, its steps, or nothing.
struct Direction {
    std::optional<std::size_t> axis;
    /// In the output's coordinates; for steps, a place among the chosen ones.
    std::int64_t first = 0;
    std::int64_t length = 1;
};

/// One variable's cells that lie along one or two directions.
class Plane {
public:
    /// Throws if the request names more. Without steps in it, it takes the last, unless there is only one cell.
    Plane(const array::Dataset& dataset, array::Request request);
    Plane(const Plane&) = delete;
    Plane& operator=(const Plane&) = delete;
    ~Plane() = default;

    [[nodiscard]] const array::Selection& selection() const { return selection_; }
    [[nodiscard]] const array::Choice& choice() const { return selection_.choices.front(); }
    /// At the last of the steps.
    [[nodiscard]] const array::Assembly& assembly() const { return *assembly_; }
    [[nodiscard]] const Direction& across() const { return across_; }
    /// Of length 1 for a line.
    [[nodiscard]] const Direction& up() const { return up_; }

    /// The cells of `box` at `step` along a direction, counted from its first.
    [[nodiscard]] Direction part(const Direction& direction, const array::Box& box, array::Step step) const;

private:
    void choose(const array::Dataset& dataset, const array::Request& request);
    [[noreturn]] void refuse(const std::vector<Direction>& directions) const;

    array::Selection selection_;
    std::optional<array::Assembly> assembly_;
    Direction across_;
    Direction up_;
};

}  // namespace muster::plot
