#pragma once

#include <muster/array/dataset.hpp>

#include <map>

namespace muster::array {

/// What each of a selection's variables is to the others, by CF's attributes.
class Purposes {
public:
    enum class Purpose : std::uint8_t {
        data,
        coordinate,
        bounds,
        /// The area or volume of cells.
        measure,
        /// FMS has these three beside its means: when each began, when it ended, and how long it took.
        interval_begin,
        interval_end,
        interval_length,
    };

    /// Both must outlive it.
    Purposes(const Dataset& dataset, const std::vector<Choice>& choices);

    [[nodiscard]] Purpose of(const Choice& choice) const { return purposes_[&choice - choices_->data()]; }
    /// The choice that an attribute of `variable` means by `name`. Null if there is none.
    [[nodiscard]] const Choice* find(const Variable& variable, std::string_view name) const;
    /// Null if a coordinate has none among the choices.
    [[nodiscard]] const Choice* bounds_of(const Choice& coordinate) const;

private:
    void mark_companions(const Dataset& dataset, const Choice& choice);
    void mark(const Choice* choice, Purpose purpose);

    const Dataset* dataset_;
    const std::vector<Choice>* choices_;
    std::map<std::string, const Choice*, std::less<>> by_name_;
    std::multimap<std::size_t, const Choice*> by_number_;
    std::vector<Purpose> purposes_;
};

}  // namespace muster::array
