#pragma once

#include <muster/base/bytes.hpp>
#include <muster/trace/slice.hpp>

namespace muster::trace::native {

/// A set of numbers that keeps only their remainders, and so stays small.
class FoldedSet {
public:
    static constexpr std::size_t modulus = 2048;

    void add(std::uint64_t number) { bits_[number % modulus / 8] |= static_cast<std::uint8_t>(1U << number % 8); }
    /// Without the zeros at the end.
    [[nodiscard]] ByteView bytes() const;
    /// Whether it may share a number with the set that has these `bytes`.
    [[nodiscard]] bool meets(ByteView other) const;

private:
    std::array<std::uint8_t, modulus / 8> bits_{};
};

/// Which events a block holds, as an ordered file's index says; or which ones a reader needs.
struct BlockContents {
    /// A bit for each `Kind`.
    std::uint8_t kinds = 0;
    FoldedSet names;
    FoldedSet ranks;

    /// `summary` is the slice's.
    [[nodiscard]] static BlockContents of(const Slice& slice, const Summary& summary);
    /// In a file of so many names.
    [[nodiscard]] static BlockContents needed_for(const Window& window, std::size_t name_count);

    void put(Bytes& out) const;
    /// Reads what `put` wrote. False if that block has none of these events.
    [[nodiscard]] bool meets(ByteReader& stored) const;
};

}  // namespace muster::trace::native
