#pragma once

// Events of one name mostly have the same attributes, but for a few ids and sizes. So a block can hold each *shape*
// once, which is all but the integers, and those in a column for each key. muster-trace(5) describes it.

#include <muster/base/bytes.hpp>
#include <muster/trace/event.hpp>

#include <map>
#include <unordered_map>

namespace muster::trace {

/// What the encoder and the decoder both know of a block so far.
struct ShapeTable {
    static constexpr std::size_t most_columns = 128;

    /// The place of an integer, where the shape has its column's number.
    struct Slot {
        std::uint32_t offset;
        bool is_signed;
    };
    struct Shape {
        std::uint32_t offset;
        std::uint32_t size;
        std::uint32_t first_slot;
        std::uint32_t slot_count;

        [[nodiscard]] ByteView in(ByteView column) const { return column.subspan(offset, size); }
    };

    void clear();
    /// `shape` lies in `column`, and is valid as attributes.
    void add(ByteView column, ByteView shape);
    [[nodiscard]] std::span<const Slot> slots_of(const Shape& shape) const {
        return {slots.data() + shape.first_slot, shape.slot_count};
    }
    /// Shapes are numbered from 1, and this is 0 before the first.
    [[nodiscard]] std::uint32_t& latest_for(NameId name) { return latest_shapes[name % latest_shapes.size()]; }

    Buffer<Shape> shapes;
    Buffer<Slot> slots;
    std::array<std::uint32_t, 1024> latest_shapes{};
    std::array<std::uint64_t, most_columns> latest_integers{};
};

class ShapeEncoder {
public:
    void begin_block();
    void add(NameId name, ByteView attributes);
    /// All their columns in one.
    void put_integers(Bytes& out) const;

    /// Of all the attributes, as they came.
    std::uint64_t size = 0;
    Bytes shapes;
    Bytes choices;

private:
    [[nodiscard]] bool read_integers(std::uint32_t number, ByteView attributes);
    [[nodiscard]] std::uint32_t number_of_shape(ByteView attributes);
    [[nodiscard]] std::uint8_t column_for(std::string_view key);

    ShapeTable table_;
    std::unordered_map<std::uint64_t, std::uint32_t> numbers_by_hash_;
    std::map<std::string, std::uint8_t, std::less<>> columns_by_key_;
    std::vector<Bytes> columns_;
    Bytes candidate_;
    Buffer<std::uint64_t> integers_;
};

/// Throws `Malformed` for anything that breaks the format's rules.
class ShapeDecoder {
public:
    /// The columns outlive the block. Its attributes may take `size` bytes.
    void begin_block(std::uint64_t size, ByteReader& shapes, ByteReader& choices, ByteReader& integers);
    /// The attributes of the next event that has any.
    void append(NameId name, Bytes& out);
    [[nodiscard]] std::uint64_t remaining() const { return remaining_; }
    void expect_end() const;

private:
    void read_shape();

    ShapeTable table_;
    std::uint64_t remaining_ = 0;
    ByteView all_shapes_;
    ByteReader* shapes_ = nullptr;
    ByteReader* choices_ = nullptr;
    std::vector<ByteReader> columns_;
};

}  // namespace muster::trace
