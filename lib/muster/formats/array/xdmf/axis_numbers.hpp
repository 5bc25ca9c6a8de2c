#pragma once

#include <muster/array/dataset.hpp>

#include <set>

namespace muster::formats::xdmf {

/// What `--spacing` or `--origin` says: one number for all axes, a list with the slowest axis first, or "x=1,y=2".
class AxisNumbers {
public:
    /// `text` may be empty. `option` is a literal.
    AxisNumbers(std::string_view text, std::string_view option);

    [[nodiscard]] bool has(double number) const { return std::ranges::count(numbers_, number) > 0; }
    /// For one of the `kept` axes of the choice's variable. Throws if the list is too short.
    [[nodiscard]] std::optional<double> number_for(const array::Choice& choice, std::span<const std::size_t> kept,
                                                   std::size_t axis);
    /// When all have been asked for: throws for a name that no axis without coordinates has.
    void check_use(const Context& context) const;

private:
    std::string_view option_;
    std::vector<double> numbers_;
    /// Empty, or one for each number.
    std::vector<std::string> names_;
    std::set<std::size_t> used_;
    std::size_t most_axes_ = 0;
};

}  // namespace muster::formats::xdmf
