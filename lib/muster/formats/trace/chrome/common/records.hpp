#pragma once

// A file's records between parsing and nesting: packed, in sorted runs, in memory or in a temporary file.

#include <muster/formats/trace/block_store.hpp>
#include <muster/trace/time.hpp>

#include <optional>
#include <vector>

namespace muster::formats::chrome {

struct Record {
    enum class Type : std::uint8_t {
        slice,
        begin,
        end,
        instant,
        counter,
        flow,
        async_begin,
        async_instant,
        async_end,
        stray_leave,
        communication,
        /// A state that we wrote. Its payload starts with the place of its leave, and the attributes of that.
        own_state,
        /// A flow that we wrote, which is where it belongs.
        own_flow,
    };
    /// The duration of a slice that has none.
    static constexpr std::uint64_t unfinished = UINT64_MAX - 1;
    /// In the variant of what begins a slice: the payload starts with the id and the phase of a flow of that slice.
    static constexpr std::uint8_t has_flow = 8;

    /// Without the base time.
    trace::Time time = 0;
    /// A duration, an id, a counter's bits or a sequence number.
    std::uint64_t number = 0;
    /// Ascends through the file.
    std::uint64_t position = 0;
    /// The attributes. A communication has more: see `read_communication`.
    ByteView payload;
    std::uint32_t track = 0;
    std::uint32_t name = 0;
    Type type = Type::instant;
    /// A `CounterType`, a `FlowPhase`, a communication's `Kind`, whether an end has a name, or whether viewers
    /// take an instant for a slice of its thread.
    std::uint8_t variant = 0;

    /// At one time flows come first, and then slices, the longer before the shorter. Ties keep the order of the file.
    [[nodiscard]] std::pair<trace::Time, std::uint64_t> order() const {
        return {time, type == Type::slice ? unfinished - number : type == Type::flow ? 0 : UINT64_MAX};
    }
};

/// Records in their order. Never empty.
struct RecordRun {
    std::vector<BlockStore::Block> blocks;
    trace::Time first = 0;
    trace::Time last = 0;
    /// Is added to the records' positions.
    std::uint64_t first_position = 0;
    /// The file's ids for those in the records; empty if they are the same.
    std::vector<std::uint32_t> tracks;
    std::vector<std::uint32_t> names;
};

class RunWriter {
public:
    explicit RunWriter(BlockStore& store) : store_(&store) {}

    void add(const Record& record);
    [[nodiscard]] RecordRun finish();

private:
    BlockStore* store_;
    RecordRun run_;
    Bytes block_;
    std::uint64_t position_ = 0;
};

/// Reads runs as one. Each is open only from its first record to its last.
class RunMerger {
public:
    RunMerger(const BlockStore& store, std::span<const RecordRun> runs);
    RunMerger(const RunMerger&) = delete;
    RunMerger& operator=(const RunMerger&) = delete;
    ~RunMerger();

    /// Null at the end. The record lasts until the next call.
    [[nodiscard]] const Record* next();

private:
    struct Cursor;

    const BlockStore* store_;
    /// The earliest is last.
    std::vector<const RecordRun*> unopened_;
    std::unique_ptr<Cursor> current_;
    std::vector<std::unique_ptr<Cursor>> heap_;
};

/// Merges groups of runs until a `RunMerger` needs no more than `memory`, or little. Returns what it needs then.
std::size_t limit_overlap(BlockStore& store, std::vector<RecordRun>& runs, std::uint64_t memory);

}  // namespace muster::formats::chrome
