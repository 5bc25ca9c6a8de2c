#pragma once

#include <muster/array/reduce/reduction.hpp>

namespace muster::array {

/// A block of cells in C order, seen as `outer` x `length` x `inner`. Folding takes the middle axis away.
struct Fold {
    std::size_t outer = 1;
    std::size_t length = 1;
    std::size_t inner = 1;
};

/// For each of some cells, all that a method needs to know of the values that it has had so far, in doubles.
/// A cell takes the values along a fold one by one, in their order. So its bits do not depend on where folds end.
class Tally {
public:
    /// The most that a cell takes.
    static constexpr std::size_t cell_size = 3 * sizeof(double);

    /// Without any values.
    void reset(Method method, std::size_t cells);
    /// With one value in each cell, or none where that is NaN. Those that are not NaN have finite weights.
    void reset(Method method, std::span<const double> values, std::span<const double> weights);

    /// It has `fold.outer * fold.inner` cells. NaN and `fill` are left out, and the others have this `weight`.
    template <class Real>
    void include(const Real* values, Real fill, const Fold& fold, double weight);
    /// The weights of `part` are multiplied by `weight`.
    void include(const Tally& part, const Fold& fold, double weight);

    /// What the method gives for each cell, and `missing` where there were no values. That spends the tally.
    [[nodiscard]] std::span<const double> finish(double missing);

private:
    Method method_ = Method::mean;
    /// The weighted sum, the extreme or, for the deviation, the mean.
    Buffer<double> values_;
    /// Their sum. Where a method does not divide by that, the count.
    Buffer<double> weights_;
    /// For the deviation: the weighted sum of the squared distances from the mean.
    Buffer<double> squares_;
};

}  // namespace muster::array
