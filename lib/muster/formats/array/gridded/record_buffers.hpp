#pragma once

// A join takes one record of one variable from each file in turn. Where those are small, finding them costs more than
// reading them, and past the descriptor limit each is an open. So a file's next records are read together.

#include <muster/base/memory/ledger.hpp>
#include <muster/formats/array/gridded/parts.hpp>

#include <atomic>

namespace muster::formats {

/// The next records of one file's parts. Safe on several threads at once.
class RecordBuffers {
public:
    /// Takes the room for all of `files` in `claim`, and returns how many records each part may hold; 0 for none.
    [[nodiscard]] static std::int64_t share_room(Claim& claim, std::span<const FileParts> files);

    /// `file` outlives this.
    RecordBuffers(const FileParts& file, std::int64_t most_records);

    /// Reads a box of the whole variable; or false, if the caller is to use that.
    [[nodiscard]] bool read(std::size_t part, array::Step step, const array::View& into, const array::ReadAhead& ahead);

private:
    /// The records from `first` to `end`. One alone is only noted, and has no cells here.
    struct Run {
        /// The part's, or equal ones of another. A read that looks at the part itself has to wait for memory.
        const array::Box* box = nullptr;
        const std::vector<array::Step>* steps = nullptr;
        std::size_t element_size = 0;

        std::mutex mutex;
        std::int64_t first = 0;
        std::int64_t end = 0;
        std::int64_t reads = 0;
        bool is_read_to_end = false;
        /// Damage is left for the read that needs those very cells.
        bool has_failed = false;
        Bytes cells;
    };

    void refill(std::size_t part, std::int64_t record, array::TileCache* cache);
    void refill_others(std::int64_t record, array::TileCache* cache);

    const FileParts* file_;
    std::int64_t most_records_;
    std::vector<Run> runs_;
    std::atomic<std::int64_t> refilled_at_ = -1;
};

}  // namespace muster::formats
