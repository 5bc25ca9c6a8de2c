#pragma once

// Reading and writing arrays in any format.

#include <muster/array/dataset.hpp>

namespace muster::formats {

/// One of the records that a Fortran unformatted file repeats for each step.
struct Record {
    std::string name;
    array::StoredType stored;
    /// Otherwise the elements have the byte order of the file's markers.
    bool states_byte_order = false;
    bool is_scalar = false;
};

/// The one piece that `muster array pack` is given.
struct SinglePiece {
    std::optional<array::Coords> offset;
    std::optional<array::Coords> count;
    array::Step step = array::no_step;
    array::Identity identity;
};

/// What a user says of pieces that do not say where they belong; see muster-arrays(7). Lists are as they were typed:
/// with Fortran `order`, fastest axis first.
struct Placing {
    std::string name;
    std::optional<array::StoredType> type;
    std::optional<array::Coords> shape;
    array::Order order = array::Order::c;
    std::uint64_t skip = 0;
    /// One width for all axes, or one for each.
    array::Coords ghost;
    array::Coords grid;
    /// Empty, or the names of the axes that `grid` divides.
    std::vector<std::string> grid_axes;
    /// Unset: as `order`.
    std::optional<array::Order> grid_order;
    std::string manifest;
    std::vector<Record> records;
    std::uint64_t skip_records = 0;
    /// The names of HDF5 attributes.
    std::string offset_attribute;
    std::string shape_attribute;
    std::optional<SinglePiece> single;
    /// The names for the axes of pieces that have none.
    std::vector<std::string> axes;

    /// A typed list, slowest axis first.
    template <class List = array::Coords>
    [[nodiscard]] List shown(const List& typed) const {
        return order == array::Order::c ? typed : List(typed.rbegin(), typed.rend());
    }
};

struct ArrayInputOptions {
    /// The format of all inputs. Empty: by content.
    std::string from;
    Placing placing;
    array::JoinOptions join;
    /// Where the caller will write, which no file of the manifest may be.
    std::string output;
    /// The caller only describes the inputs, so a set of tiles that is not complete is noted rather than refused.
    bool only_lists = false;
    /// A lone file's dimension of time becomes its steps even if it is not unlimited. That of several files always
    /// does.
    bool wants_steps = false;
    /// The caller may read only a part. So where the chunks of a long HDF5 dataset lie is found out when it is first
    /// read, which makes opening faster and reading everything slower.
    bool is_lazy = false;
};

/// Opens files of any array formats as one dataset. The manifest's files are inputs whether `inputs` has them or not.
[[nodiscard]] MUSTER_API array::Dataset open_arrays(const Context& context, std::span<const Input> inputs,
                                                    const ArrayInputOptions& options = {});

/// For one `array::copy`, at whose end the file gets its name.
[[nodiscard]] MUSTER_API std::shared_ptr<array::Sink> create_array_sink(const Context& context,
                                                                        const Destination& destination);

}  // namespace muster::formats
