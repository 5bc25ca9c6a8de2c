#pragma once

// The frames and index tables of a trace file. muster-trace(5) describes them.

#include <muster/container/frame.hpp>
#include <muster/container/index_entries.hpp>
#include <muster/trace/codec/block_decoder.hpp>
#include <muster/trace/event.hpp>

namespace muster::trace::native {

/// In the file's header: final times, and one total order.
constexpr std::uint32_t ordered_flag = 1;
/// There too: the index says what each block holds.
constexpr std::uint32_t contents_flag = 2;

constexpr container::FrameType definitions_frame = container::first_kind_frame;
constexpr container::FrameType block_frame = definitions_frame + 1;
constexpr container::FrameType checkpoint_frame = definitions_frame + 2;
constexpr container::FrameType clock_frame = definitions_frame + 3;
constexpr container::FrameType catalogue_frame = definitions_frame + 4;

/// The base of a definitions frame, by which it can be used when an earlier one is lost.
constexpr std::int64_t definitions_base(IdLimits before) {
    return static_cast<std::int64_t>(before.communicators << 32U | before.names);
}
constexpr IdLimits defined_before(std::int64_t base) {
    return {.names = static_cast<std::uint32_t>(base), .communicators = static_cast<std::uint64_t>(base) >> 32U};
}

enum class Table : std::uint8_t { catalogue, blocks, checkpoints };

/// A series of blocks in time order. A raw file has one for each location; an ordered file has only this one.
constexpr Location whole_file{.rank = -1};

/// `time` is that of the last event in the block, or before the checkpoint.
inline container::IndexKey index_key(Table table, Location series, Time time, std::uint64_t sequence) {
    return {static_cast<std::int64_t>(table), series.rank, series.thread, time, static_cast<std::int64_t>(sequence)};
}

constexpr container::IndexKey catalogue_key{};
constexpr std::size_t time_in_key = 3;
constexpr std::uint64_t last_sequence = std::numeric_limits<std::int64_t>::max();

}  // namespace muster::trace::native
