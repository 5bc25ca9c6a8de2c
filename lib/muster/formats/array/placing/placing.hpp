#pragma once

#include <muster/array/model.hpp>

#include <optional>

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
    /// Unset: as `order`.
    std::optional<array::Order> grid_order;
    std::string manifest;
    std::vector<Record> records;
    std::uint64_t skip_records = 0;
    /// The names of HDF5 attributes.
    std::string offset_attribute;
    std::string shape_attribute;
    std::optional<SinglePiece> single;

    /// A typed list, slowest axis first.
    [[nodiscard]] array::Coords shown(const array::Coords& typed) const {
        return order == array::Order::c ? typed : array::reversed(typed);
    }
};

/// From "4,4,2", "4x4x2", "(4, 4, 2)" or "4 4 2"; "scalar" and "()" have no axes. `what` names the option or cell.
[[nodiscard]] MUSTER_API array::Coords parse_coords(std::string_view text, std::string_view what,
                                                    std::int64_t least = 0);
/// From "C" or "F".
[[nodiscard]] MUSTER_API array::Order parse_order(std::string_view text, std::string_view what);
/// From "time:>f8:scalar,rho:>f8".
[[nodiscard]] MUSTER_API std::vector<Record> parse_records(std::string_view text);

}  // namespace muster::formats
