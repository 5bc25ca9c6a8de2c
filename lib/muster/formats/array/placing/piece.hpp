#pragma once

#include <muster/array/source.hpp>
#include <muster/base/io/input_file.hpp>
#include <muster/formats/array/placing/placing.hpp>

namespace muster::formats {

struct PieceFormat;

/// A box of an array that a file holds. It is filled in by stages: from the options and the manifest, from
/// the file's own header, and then from its place among the others. Lists are slowest axis first.
struct Piece {
    InputPointer file;
    const PieceFormat* format = nullptr;
    /// Among all the inputs.
    std::size_t position = 0;

    std::string name;
    std::optional<array::StoredType> stored;
    /// Where the elements begin.
    std::uint64_t skip = 0;
    /// Other pieces lie further on in the same file.
    bool is_followed = false;
    /// The shape that the file states, ghost cells included.
    std::optional<array::Coords> stated_shape;
    /// The first axis is the fastest in the file.
    bool transposed = false;

    std::optional<array::Coords> offset;
    std::optional<array::Coords> count;
    /// Of the whole array, as the options or the file give it. Otherwise it is inferred.
    std::optional<array::Coords> given_shape;
    /// `given_shape` is that of all the arrays in the file, so it counts cells, and this array may lie on their faces.
    bool shares_shape = false;
    array::Coords shape;
    array::Coords ghost;
    /// Empty, or one for each axis.
    std::vector<std::string> axis_names;
    array::Step step = array::no_step;
    array::Identity identity;
    /// Of the bytes that are no elements, and of its set.
    Account account;

    /// The cells in the file, ghost cells included, once the piece is placed. Throws if they are too many.
    [[nodiscard]] array::Box padded_box(std::size_t element_size) const;
};

/// A format whose files have to be placed.
struct PieceFormat {
    /// Reads what the file says of itself. Null if it says nothing.
    void (*probe)(Piece& piece);
    std::unique_ptr<array::Source> (*open)(const Context& context, const Piece& piece, const Placing& placing);
};

}  // namespace muster::formats
