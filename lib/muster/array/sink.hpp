#pragma once

#include <muster/array/dataset.hpp>

namespace muster::array {

struct Chunk;
struct OutputField;
class OutputTile;

/// What a sink is about to get. All of it outlives the sink's use.
struct Delivery {
    const Dataset& dataset;
    const Selection& selection;
    const Layout& layout;
    Identity identity;
    /// The only choice, if it has a `series` that the sink may write at once, in the place of its fields.
    const Choice* series = nullptr;
    /// Null if the output has the dataset's.
    const std::vector<Attribute>* own_attributes = nullptr;

    [[nodiscard]] const std::vector<Attribute>& attributes() const {
        return own_attributes != nullptr ? *own_attributes : dataset.attributes();
    }
};

/// How a sink wants its cells.
struct Needs {
    enum class Holes : std::uint8_t {
        recorded,  ///< Chunks leave them out.
        skipped,   ///< A field's one chunk is its window, and the sink passes over them.
        filled,    ///< A field's one chunk is its window, and every cell needs a value.
    };
    Holes holes = Holes::recorded;
    /// Tiles must come in C order, which they can only if they are slabs.
    bool in_order = false;
    /// It cuts its chunks by itself, and follows a layout that is a grid.
    bool cuts_chunks = false;
    /// It has written the series, and needs only `finish`.
    bool has_series = false;
};

/// Where arrays go: a writer of some format, a printer, a sum. Constants come first, then the steps in order.
/// The commits that it returns are called one at a time and in that order, as is `end_step`.
class MUSTER_INTERNAL Sink {
public:
    virtual ~Sink() = default;

    /// Throws if the format cannot hold the delivery.
    [[nodiscard]] virtual Needs begin(const Delivery& /*delivery*/) { return {}; }
    /// May change the `grain` of the field's chunks, which is the shape of their tiles. Earlier fields may still be on
    /// their way, so anything else belongs in the commit.
    [[nodiscard]] virtual Commit begin_field(OutputField& /*field*/) { return {}; }
    /// Does what it can for a tile, on any thread and beside other tiles. The tile is valid only during the call.
    [[nodiscard]] virtual Commit prepare(const OutputField& field, const Chunk& chunk, OutputTile& tile) = 0;
    /// `no_step` ends the constants.
    virtual void end_step(Step /*step*/) {}
    virtual void finish() {}
};

}  // namespace muster::array
