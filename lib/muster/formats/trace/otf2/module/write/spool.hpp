#pragma once

#include <muster/base/bytes.hpp>
#include <muster/base/memory/store.hpp>

#include <deque>
#include <vector>

namespace muster::formats::otf2 {

/// Byte strings that grow side by side and are then read one by one. Their ends stay in memory, while there is room;
/// the rest goes to a `Store`. What was added between two calls of `settle` comes back in one piece.
class Spool {
public:
    class Strand {
    public:
        /// Append to this.
        Bytes tail;

    private:
        friend Spool;
        std::size_t counted_ = 0;
        std::vector<Store::Place> spilled_;
    };

    /// Any number may be used at once, once nothing is added any more.
    class Cursor {
    public:
        Cursor(const Spool& spool, const Strand& strand) : spool_(&spool), strand_(&strand) {}
        /// Null at the end.
        [[nodiscard]] ByteReader* more() { return !reader_.at_end() || refill() ? &reader_ : nullptr; }

    private:
        bool refill();

        const Spool* spool_;
        const Strand* strand_;
        std::size_t next_ = 0;
        Bytes piece_;
        ByteReader reader_;
    };

    explicit Spool(const Context& context) : claim_(context), store_(context) {}

    [[nodiscard]] Strand& add_strand() { return strands_.emplace_back(); }
    /// Call it after appending whole records.
    void settle(Strand& strand) {
        if (strand.tail.capacity() != strand.counted_ || strand.tail.size() >= largest_piece) [[unlikely]] {
            make_room(strand);
        }
    }

private:
    static constexpr std::size_t largest_piece = 1U << 19U;

    void make_room(Strand& grown);
    void spill(Strand& strand);

    std::deque<Strand> strands_;
    /// Of the tails.
    Claim claim_;
    Store store_;
};

}  // namespace muster::formats::otf2
