#pragma once

// The numerical heart of the fit. All values are nanoseconds.

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace muster::trace::sync {

/// What is added to a clock: `offset` in the middle of its span, and `tilt` more at its end.
struct Line {
    double offset = 0;
    double tilt = 0;

    bool operator==(const Line&) const = default;
};

struct Constraint {
    /// Before anything is added.
    double delay;
    /// Where its ends lie in the sender's and the receiver's spans, from -1 to 1.
    double sent;
    double received;
};

/// Constraints between two clocks, of which only the tightest counts.
struct ConstraintGroup {
    std::size_t sender;
    std::size_t receiver;
    std::span<Constraint> constraints;

    /// The shortest of its delays, with the lines added.
    [[nodiscard]] double slack(std::span<const Line> lines) const;
};

/// Moves the lines that are not `pinned` to where the sum of the groups' negative slacks is least. If they can all be
/// positive, it moves them to the centre of that region: `finely`, to where the least is largest. The groups must lead
/// from every such clock to a pinned one and back. Only a clock with a group from itself to itself changes its tilt.
void solve(std::span<const ConstraintGroup> groups, const std::vector<bool>& pinned, std::vector<Line>& lines,
           bool finely = false);

}  // namespace muster::trace::sync
