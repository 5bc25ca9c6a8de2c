#pragma once

// Giving files' steps other numbers than their own.

#include <muster/array/source.hpp>

#include <map>

namespace muster::array {

/// New numbers for steps, in any order. Several steps may get the same one.
class Renumbering {
public:
    /// Each own number, ascending, with its label.
    explicit Renumbering(std::vector<std::pair<Step, Step>> labels);

    /// Nothing for a step that is left out.
    [[nodiscard]] std::optional<Step> label(Step own) const;
    /// The label, and an own number that has it.
    [[nodiscard]] std::span<const std::pair<Step, Step>> with_label(Step label) const;

private:
    std::vector<std::pair<Step, Step>> by_own_;
    std::vector<std::pair<Step, Step>> by_label_;
};

struct StepLabels {
    /// Added, modulo 2^64, to each of a source's own steps.
    std::int64_t shift = 0;
    /// The step that the constants of a source without steps become.
    Step constants = no_step;
    /// In the place of `shift`, for the variables in and under each group, by its `group_prefix`.
    std::map<std::string, std::shared_ptr<const Renumbering>, std::less<>> by_group;

    [[nodiscard]] Step label(Step own) const { return own == no_step ? constants : wrapping_add(own, shift); }
    [[nodiscard]] Step own(Step label) const { return label == constants ? no_step : wrapping_subtract(label, shift); }
    /// Null if `shift` holds for the variable.
    [[nodiscard]] const Renumbering* renumbering_of(const Variable& variable) const;
    /// Ascending.
    [[nodiscard]] std::vector<Step> label(const Variable& variable, std::vector<Step> own) const;
    /// All the steps of `source`, labelled.
    [[nodiscard]] std::vector<Step> steps_of(const Source& source) const;
};

/// The number that `%s` stands for when `pattern`, which may hold `*` and `?`, matches the last parts of `path`.
[[nodiscard]] Step step_in_name(const std::string& path, const std::string& pattern);

/// Each source must have at most one step.
[[nodiscard]] std::vector<StepLabels> labels_from_names(const Sources& sources, const std::string& pattern);
/// A new set begins where a rank's variable comes again. It goes on from the last, at the last's spacing.
[[nodiscard]] std::vector<StepLabels> labels_end_to_end(const Sources& sources);

}  // namespace muster::array
