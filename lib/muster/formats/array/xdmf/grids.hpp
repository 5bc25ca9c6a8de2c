#pragma once

// Where the cells of the output's arrays lie in space.

#include <muster/array/sink.hpp>
#include <muster/formats/array/gridded/plan.hpp>
#include <muster/formats/array/xdmf/axis_numbers.hpp>

namespace muster::formats::xdmf {

/// One of the selection's choices at one of its steps.
struct Field {
    std::size_t choice = 0;
    /// Among the choice's steps.
    std::size_t position = 0;

    auto operator<=>(const Field&) const = default;
};

/// The places along one axis: a coordinate's values, or else `first`, `first + distance` and so on.
struct Ruler {
    std::int64_t length = 0;
    std::optional<Field> coordinate;
    double first = 0;
    double distance = 1;

    auto operator<=>(const Ruler&) const = default;
};

struct Grid {
    /// Two or three. The last is x.
    std::vector<Ruler> axes;
    /// Of a curvilinear one: x and y, which each lie along the last two axes.
    std::optional<std::pair<Field, Field>> curved;

    auto operator<=>(const Grid&) const = default;
    [[nodiscard]] array::Coords shape() const;
    /// Alike on all three axes. Only then does it not matter that viewers disagree on the order of an image's spacings.
    [[nodiscard]] bool is_cubic() const;
};

/// In C order and unpacked, with NaN for missing values. Throws if they are too many to hold.
[[nodiscard]] Buffer<double> numbers_of(const array::Delivery& delivery, const Field& field);

[[nodiscard]] bool is_real_number(const array::ElementType& type);

class GridFinder {
public:
    /// Both must outlive it.
    GridFinder(const array::Delivery& delivery, const gridded::Plan& plan);

    [[nodiscard]] Grid grid_of(const Field& field);
    /// The choice that an attribute or an axis of `array` means by `name`.
    [[nodiscard]] std::optional<std::size_t> choice_near(const gridded::Array& array, std::string_view name) const;
    /// When all grids have been found.
    void check_options() const;

private:
    struct Survey {
        /// The first of the coordinate's fields that had these values.
        Field first;
        bool is_usable = true;
    };

    [[nodiscard]] const gridded::Array& array_of(const Field& field) const;
    /// The choice as it is at `step`, or last was, if it lies along these axes.
    [[nodiscard]] std::optional<Field> along(std::size_t choice, array::Step step,
                                             std::span<const gridded::Axis> axes) const;
    [[nodiscard]] std::optional<Field> coordinate_of(const gridded::Array& array, array::Step step, std::size_t axis);
    [[nodiscard]] std::optional<std::pair<Field, Field>> curves_of(const gridded::Array& array, array::Step step);
    [[nodiscard]] const Survey& survey(const Field& field);
    void note_once(const std::string& text);

    const array::Delivery* delivery_;
    const gridded::Plan* plan_;
    AxisNumbers spacing_;
    AxisNumbers origin_;
    std::map<std::string, std::size_t> choices_;
    std::map<Field, Survey> surveys_;
    /// By choice and digest.
    std::map<std::pair<std::size_t, std::uint64_t>, Field> firsts_;
    std::set<std::string> notes_;
};

}  // namespace muster::formats::xdmf
