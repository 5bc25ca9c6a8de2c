#pragma once

// What all the sources together have of a variable at a step.

#include <muster/array/select/selection.hpp>

namespace muster::array {

/// A chunk, and the source that has it.
struct Contribution {
    Holding holding;
    std::shared_ptr<const Chunk> chunk;
    /// As `Region::to_output` takes it. An assembly has a chunk twice if it has cells on both sides of a seam.
    bool is_past_seam = false;

    [[nodiscard]] const Source& source() const { return *holding.source; }
    [[nodiscard]] ChunkAddress address() const { return {holding.variable, holding.step, chunk.get()}; }
};

/// An array to be put together: a global variable, or one block of a local one.
struct JoinedField {
    Step step = no_step;
    /// Of a local variable's block.
    std::int64_t writer = no_rank;
    /// A string's is as wide as the widest here.
    ElementType type;
    Coords shape;
    /// Holds the windows of all the sources.
    Box window;
    /// Cells that the sources say have no value, unless a contribution gives them one.
    std::vector<Box> stated_holes;
    /// In the order of the sources.
    std::vector<Contribution> contributions;
};

/// Knows where the chunks of some fields lie.
class RegionFinder {
public:
    virtual ~RegionFinder() = default;

    /// The field with only the chunks that meet the choice's region, if it can tell.
    [[nodiscard]] virtual std::optional<JoinedField> find(const Choice& choice, Step step) const = 0;
};

/// Throws if the budget has no room for a field of so many boxes, which are all in memory at once.
void check_box_count(const Context& context, std::size_t count);

/// One for a global variable, or one for each block of a local one, by rank. Throws if shapes clash.
[[nodiscard]] MUSTER_INTERNAL std::vector<JoinedField> join_fields(const Dataset& dataset, const Choice& choice,
                                                                   Step step);

/// Whether the choice is a global scalar to which, at one of its steps, two known ranks gave different bits.
[[nodiscard]] MUSTER_INTERNAL bool is_scalar_that_differs(const Dataset& dataset, const Choice& choice);

}  // namespace muster::array
