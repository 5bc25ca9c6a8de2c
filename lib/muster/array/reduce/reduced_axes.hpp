#pragma once

#include <muster/array/reduce/reduction.hpp>

#include <set>

namespace muster::array {

/// The axes that a user's words stand for.
class ReducedAxes {
public:
    /// Throws if a word stands for no axis of any of the `data`.
    ReducedAxes(const Dataset& dataset, const std::vector<const Choice*>& data, const Reduction& reduction);

    [[nodiscard]] bool has_steps() const { return has_steps_; }
    [[nodiscard]] bool has_steps_of(const Choice& choice) const { return has_steps_ && !choice.variable.constant; }
    /// Ascending.
    [[nodiscard]] std::vector<std::size_t> of(const Choice& choice) const;
    [[nodiscard]] bool touches(const Choice& choice) const { return has_steps_of(choice) || !of(choice).empty(); }

private:
    bool add_steps(const std::string& word, const std::vector<const Choice*>& data);
    bool add_names(const std::string& word, const std::vector<const Choice*>& data);
    bool add_grid(const std::string& word, const std::vector<const Choice*>& data);
    bool add_position(const std::string& word, const std::vector<const Choice*>& data);
    [[nodiscard]] bool goes_by_position(const Choice& choice) const;
    [[noreturn]] void refuse(const std::string& option, const std::string& word,
                             const std::vector<const Choice*>& data) const;

    const Dataset* dataset_;
    bool states_names_;
    bool has_steps_ = false;
    std::set<std::string> names_;
    /// Negative ones count from the last axis.
    std::set<std::int64_t> positions_;
};

/// What the steps of a variable are called: as their time is, or as their axis was, or "step".
[[nodiscard]] std::string name_of_steps(const Dataset& dataset, std::size_t variable);

}  // namespace muster::array
