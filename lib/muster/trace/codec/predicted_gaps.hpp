#pragma once

// A program takes about as long between the same two events each time, so a gap can be stored as its difference from
// the earlier ones there. muster-trace(5) describes it.

#include <muster/base/bytes.hpp>
#include <muster/trace/slice.hpp>

namespace muster::trace {

/// The latest three gaps between each pair of events.
class GapHistory {
public:
    struct Recent {
        std::array<std::uint32_t, 3> gaps{};

        /// The median, which one interruption does not move.
        [[nodiscard]] std::uint64_t prediction() const;
        void add(std::uint64_t gap);
    };

    void begin_block();
    void begin_run() { previous_ = 0; }
    /// For the gap that ends at `event`, the next of its run.
    [[nodiscard]] Recent& before(const Event& event);

private:
    std::vector<Recent> pairs_;
    std::uint64_t previous_ = 0;
};

class GapEncoder {
public:
    /// False, and soon, if the gaps are not worth predicting.
    [[nodiscard]] bool encode(const Slice& slice, std::span<const Run> runs, Time base);

    /// Nanoseconds, of which each gap is a multiple.
    std::uint64_t unit = 1;
    Bytes widths;
    Bytes bits;

private:
    void put_bits(std::uint64_t value, unsigned count);

    GapHistory history_;
    std::uint64_t held_ = 0;
    unsigned held_count_ = 0;
};

class GapDecoder {
public:
    /// The columns outlive the block.
    void begin_block(std::uint64_t unit, ByteReader& widths, ByteReader& bits);
    void begin_run() { history_.begin_run(); }
    /// Gives times to the next events of a run, which has got to `from`. Throws `Malformed` for one past `last`.
    void set_times(std::span<Event> events, Time from, Time last);

private:
    [[nodiscard]] std::uint64_t get_bits(unsigned count);

    GapHistory history_;
    std::uint64_t unit_ = 1;
    ByteReader* widths_ = nullptr;
    ByteReader* bits_ = nullptr;
    std::uint64_t held_ = 0;
    unsigned held_count_ = 0;
};

}  // namespace muster::trace
