#pragma once

#include <muster/base/memory/store.hpp>
#include <muster/formats/trace/mpe/clog2/layout/records.hpp>

namespace muster::formats::clog2 {

/// A record whose body is still zeros. Valid until the next is added.
class NewRecord {
public:
    explicit NewRecord(std::uint8_t* bytes) : bytes_(bytes) {}

    [[nodiscard]] std::uint8_t* at(std::size_t offset) const { return bytes_ + offset; }
    /// Sets the integers with which the body starts.
    void numbers(std::initializer_list<std::int32_t> values, std::size_t offset = header_size) const {
        for (const std::int32_t value : values) {
            store(at(std::exchange(offset, offset + sizeof value)), byte_swapped(value));
        }
    }

private:
    std::uint8_t* bytes_;
};

/// What the preamble says of the records.
struct Totals {
    trace::Rank world_size;
    std::int64_t threads;
    std::int32_t user_states;
    std::int32_t user_points;
};

constexpr std::int32_t first_user_event = 600;
constexpr std::int32_t first_user_point = 5000;
constexpr std::int32_t first_user_state = 300;

/// Packs big-endian records into the blocks of a merged log.
class BlockWriter {
public:
    BlockWriter(const Context& context, OutputFile& output);

    [[nodiscard]] NewRecord add(Type type, double seconds, std::int32_t comm, std::int32_t rank, std::int32_t thread);
    /// Ends the log, and writes its preamble and its communicator table.
    void finish(const Totals& totals, ByteView table);

private:
    NewRecord append(Type type, double seconds, std::int32_t comm, std::int32_t rank, std::int32_t thread);
    void end_block(Type type, double seconds);

    OutputFile* output_;
    /// The preamble holds the table's offset, so on a pipe the blocks have to wait for it.
    Store store_;
    std::vector<std::uint8_t> block_;
    std::size_t used_ = 0;
    std::uint64_t blocks_ = 0;
};

}  // namespace muster::formats::clog2
