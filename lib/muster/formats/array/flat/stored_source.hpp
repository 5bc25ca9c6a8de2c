#pragma once

#include <muster/formats/array/placing/piece.hpp>

namespace muster::formats {

/// A run of a file's bytes.
struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

/// A variable whose elements lie uncompressed in a piece's file.
struct StoredVariable {
    std::string name;
    array::StoredType stored;
    /// Otherwise it has the piece's box.
    bool is_scalar = false;
    /// For each step, the runs that hold its elements; their sizes have been checked.
    std::vector<std::vector<Extent>> extents;
};

/// Fills `into` from an array that lies at `begin`. `layout` has that array's box and strides, and no data.
MUSTER_INTERNAL void read_stored(InputFile& file, std::uint64_t begin, const array::StoredType& stored,
                                 const array::View& layout, const array::View& into);
/// Fills `into` from an array that lies in C order from `begin` on, and has the cells of `box`.
MUSTER_INTERNAL void read_stored(InputFile& file, std::uint64_t begin, const array::StoredType& stored,
                                 const array::Box& box, const array::View& into);

/// `contents` needs only its format, its steps, whether they were cut short, and its account. Without steps, variables
/// are constant.
[[nodiscard]] MUSTER_INTERNAL std::unique_ptr<array::Source> open_stored(const Piece& piece, array::Contents contents,
                                                                         std::vector<StoredVariable> variables);

/// For a file that holds the piece's elements from `skip` on, and nothing after them. Throws if its size is another.
[[nodiscard]] MUSTER_INTERNAL std::unique_ptr<array::Source> open_flat(const Piece& piece, std::string format);

}  // namespace muster::formats
