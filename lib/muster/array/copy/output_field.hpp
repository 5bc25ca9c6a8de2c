#pragma once

// What a sink is handed.

#include <muster/array/select/assembly.hpp>
#include <muster/array/sink.hpp>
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

/// A tile of such a field. Its cells may be read only when they are asked for, since a sink that stores them as the
/// input does can copy them without decoding.
class MUSTER_INTERNAL OutputTile {
public:
    explicit OutputTile(View cells) : cells_(std::move(cells)) {}
    /// Both must outlive it.
    OutputTile(const Assembly& assembly, Box box, TileCache& cache)
        : cells_{.box = std::move(box)}, assembly_(&assembly), cache_(&cache) {}

    [[nodiscard]] const Box& box() const { return cells_.box; }
    [[nodiscard]] bool is_read() const { return assembly_ == nullptr; }
    /// Valid until this thread reads another tile.
    [[nodiscard]] const View& cells();

private:
    View cells_;
    const Assembly* assembly_ = nullptr;
    TileCache* cache_ = nullptr;
};

}  // namespace muster::array
