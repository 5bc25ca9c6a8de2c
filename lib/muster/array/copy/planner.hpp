#pragma once

#include <muster/array/select/assembly.hpp>

#include <deque>

namespace muster::array {

/// A choice at one step, ready to be read.
struct PlannedField {
    /// In the selection.
    std::size_t choice = 0;
    Step step = no_step;
    /// One, or one for each block of a local variable.
    std::vector<Assembly> blocks;
    /// No chunk of the inputs lies outside the region.
    bool meets_all_chunks = true;
};

/// Plans a selection's fields in the order of a sink: constants first, and then step by step. With many small pieces
/// that is half the work of a merge, so it plans ahead, on all threads.
class Planner {
public:
    /// Both must outlive it.
    Planner(const Dataset& dataset, const Selection& selection);

    /// The next field, if it is one of `step`. An error in planning is thrown when its field has its turn.
    [[nodiscard]] std::optional<PlannedField> next(Step step);

private:
    struct Pending {
        PlannedField field;
        bool is_planned = false;
        std::exception_ptr error;
    };

    void list_more();
    void plan_ahead();
    /// Returns the number of its chunks.
    std::size_t plan(Pending& pending) const;

    const Dataset* dataset_;
    const Selection* selection_;
    std::uint64_t most_boxes_;
    /// Of any field so far.
    std::uint64_t boxes_in_largest_;
    /// Where listing goes on. Step 0 stands for the constants, and the selection's follow.
    std::size_t next_step_ = 0;
    std::size_t next_choice_ = 0;
    std::deque<Pending> pending_;
};

}  // namespace muster::array
