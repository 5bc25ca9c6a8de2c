#pragma once

#include <muster/array/select/assembly.hpp>
#include <muster/base/threads/parallel.hpp>

namespace muster::array {

/// A global variable at one step, or one block of a local one, as it goes out.
struct OutputField {
    /// In the selection.
    std::size_t choice = 0;
    Assembly assembly;
    /// Each is written in tiles of its `grain`. Their numbers go on from those of the step's earlier blocks.
    std::vector<Chunk> chunks;
    /// The holes to record.
    std::vector<Box> holes;
    /// The cells in the windows of all earlier fields.
    std::int64_t cells_before = 0;
};

/// A task that one of several processes has to do.
struct Work {
    std::uint64_t bytes = 0;
    /// Both null if it moves no cells.
    const OutputField* field = nullptr;
    const Box* box = nullptr;
};

/// Where arrays go. Constants come first, then the steps in order. Only `encode` and `pass_on` run in parallel.
class MUSTER_API Sink {
public:
    enum class Holes : std::uint8_t {
        recorded,  ///< Chunks leave them out.
        skipped,   ///< A field's one chunk is its window, and the sink passes over them.
        filled,    ///< A field's one chunk is its window, and every cell needs a value.
    };
    struct Needs {
        Holes holes;
        /// Tiles must come in C order, which they can only if they are slabs.
        bool in_order;
    };

    Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;
    virtual ~Sink() = default;

    [[nodiscard]] virtual Needs needs() const = 0;
    [[nodiscard]] virtual Coords tile_shape(const Coords& chunk, std::size_t element_size) const = 0;
    /// The same, for a sink whose tiles depend on the variable. Called after `begin`.
    [[nodiscard]] virtual Coords tile_shape_of(const OutputField& /*field*/, const Chunk& chunk) const {
        return tile_shape(chunk.box.shape, chunk.element_size);
    }
    /// Asks a sink that cuts chunks by itself for this shape, before `begin`. False if it has no chunks.
    [[nodiscard]] virtual bool set_chunks(const Coords& /*shape*/) { return false; }

    /// Throws if the format cannot hold the selection. Both outlive the sink's use.
    virtual void begin(const Dataset& dataset, const Selection& selection, const Identity& identity) = 0;
    /// Offers the only choice's `series`, after `begin`. If it is taken, `finish` is the next call.
    [[nodiscard]] virtual bool put_series(const Choice& /*choice*/) { return false; }
    virtual void begin_field(const OutputField& /*field*/) {}
    /// `tile` is valid only during the call. What it returns is called in turn, between the other calls.
    [[nodiscard]] virtual Commit encode(const OutputField& field, const Chunk& chunk, const View& tile) = 0;
    /// Takes a tile from the input as it is stored, if it can; otherwise returns an empty commit.
    [[nodiscard]] virtual Commit pass_on(const OutputField& /*field*/, const Chunk& /*chunk*/, const Box& /*tile*/) {
        return {};
    }
    /// `no_step` ends the constants.
    virtual void end_step(Step /*step*/) {}
    virtual void finish() {}

    /// For a sink that several processes fill together. Each task is offered in order, and is done
    /// only if it is taken. Either way it is `passed` in turn, after its commits.
    [[nodiscard]] virtual bool takes(const Work& /*work*/) { return true; }
    virtual void passed(std::uint64_t /*bytes*/) {}
};

}  // namespace muster::array
