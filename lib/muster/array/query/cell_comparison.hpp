#pragma once

#include <muster/array/copy/tile_values.hpp>
#include <muster/array/copy/transfer.hpp>
#include <muster/array/query/difference.hpp>

namespace muster::array {

/// The lengths other than 1, which alone decide the order of the cells.
[[nodiscard]] Coords long_axes(Coords shape);

/// Compares the cells of one variable, array by array, on all threads.
class CellComparison final : Sink {
public:
    CellComparison(const Context& context, std::optional<Tolerance> tolerance, double arrays)
        : tolerance_(tolerance), cache_(context), transfer_(context, *this, arrays) {}

    /// Cells that the first array lacks, or that have its fill value, then agree with anything.
    void pass_over_holes_of_first() { passes_over_holes_ = true; }
    /// Cells that have a fill value on both sides then agree, whichever those are.
    void let_missing_values_agree() { missing_values_agree_ = true; }
    /// It then sums up errors for `take_errors`, and has no `result`.
    void measure_errors() { measures_errors_ = true; }
    /// The windows have the same `long_axes`.
    void add(Assembly first, Assembly second);
    /// `use` gets, in its turn, those of the arrays that were added since the last call.
    void take_errors(std::function<void(const CellErrors&)> use);
    /// The first difference and the largest, if there are any.
    [[nodiscard]] std::vector<Difference> result();

private:
    struct Findings {
        std::int64_t cells = 0;
        Difference first;
        Difference largest;
        long double largest_size = -1;
    };

    [[nodiscard]] Commit prepare(const OutputField& field, const Chunk& chunk, OutputTile& output) override;
    void include(const Findings& part);

    std::optional<Tolerance> tolerance_;
    bool passes_over_holes_ = false;
    bool missing_values_agree_ = false;
    bool measures_errors_ = false;
    TileCache cache_;
    Transfer transfer_;
    Findings findings_;
    CellErrors errors_;
};

}  // namespace muster::array
