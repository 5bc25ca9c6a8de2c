#pragma once

// What muster and read-hdf5 say to each other. Wherever it can, the helper only says where the bytes are, and muster
// reads and inflates them itself.

#include <muster/base/helper/wire.hpp>
#include <muster/formats/array/gridded/datatype.hpp>
#include <muster/formats/array/gridded/inventory.hpp>

// The model's structs, for `helper::encode`. Each is taken apart by position, so that a new member cannot be forgotten.
namespace muster {

inline auto members(Account::Entry& entry) {
    auto& [verdict, text] = entry;
    return std::tie(verdict, text);
}

namespace array {

inline auto members(Box& box) { return std::tie(box.origin, box.shape); }

inline auto members(Attribute& attribute) {
    auto& [name, type, is_list, elements] = attribute;
    return std::tie(name, type, is_list, elements);
}

inline auto members(Variable& variable) {
    auto& [name, type, axes, axis_names, fill, attributes, constant, local, repeats_definition] = variable;
    return std::tie(name, type, axes, axis_names, fill, attributes, constant, local, repeats_definition);
}

}  // namespace array

namespace formats {

inline auto members(Dimension& dimension) {
    auto& [name, length, unlimited] = dimension;
    return std::tie(name, length, unlimited);
}

/// Without the elements, for which a `Storage` stands.
inline auto members(StoredArray& stored) {
    auto& [variable, shape, unwritten, elements] = stored;
    return std::tie(variable, shape, unwritten);
}

/// Without the file and the account.
inline auto members(Inventory& inventory) {
    auto& [file, is_netcdf, dimensions, attributes, arrays, omissions, lacks_arrays, account] = inventory;
    return std::tie(is_netcdf, dimensions, attributes, arrays, omissions, lacks_arrays);
}

}  // namespace formats
}  // namespace muster

namespace muster::formats::hdf5::protocol {

struct Dataset {
    std::string path;
    /// A string's size is that of the longest.
    array::StoredType stored;
    array::Coords shape;
    /// Empty unless it has chunks.
    array::Coords chunk;
    /// What cells that were never written hold; empty for zeros.
    Bytes blank;
    /// Of texts of a fixed size.
    gridded::Datatype::Padding padding = gridded::Datatype::Padding::nulls;
    bool is_virtual = false;
    /// Its survey could not open them all.
    bool lacks_sources = false;

    [[nodiscard]] std::size_t chunk_size() const { return array::volume(chunk) * stored.type.size; }
    auto members() { return std::tie(path, stored, shape, chunk, blank, padding, is_virtual, lacks_sources); }
};

/// A source of a virtual dataset that cannot be read.
struct LackingSource {
    /// Around its cells in the view.
    array::Box bounds;
    /// Begins with the source's name.
    std::string cause;

    auto members() { return std::tie(bounds, cause); }
};

/// What a virtual dataset is a view of.
struct ViewSources {
    /// The other files that it reads, and their bytes together.
    std::vector<FileIdentity> files;
    std::uint64_t size = 0;
    std::vector<LackingSource> lacking;

    auto members() { return std::tie(files, size, lacking); }
};

/// Those that muster can undo itself.
enum class Filter : std::uint8_t { shuffle, deflate, fletcher32 };

struct Filters {
    /// Otherwise the dataset has others too, and only the library can decode its chunks.
    bool are_known = true;
    /// As the writer applied them, each at most once.
    std::vector<Filter> in_order;

    [[nodiscard]] bool are_none() const { return are_known && in_order.empty(); }
    auto members() { return std::tie(are_known, in_order); }
};

/// Where a chunk is.
struct Place {
    enum class State : std::uint8_t {
        unknown,  ///< Only the library can read it, or say what is wrong with it.
        unwritten,
        stored,
    };
    State state = State::unknown;
    std::uint8_t skipped_filters = 0;
    std::uint32_t size = 0;
    std::uint64_t address = 0;
};

/// The places of chunks that follow each other in C order. The last page of a dataset may be shorter.
using Page = std::vector<Place>;
constexpr std::int64_t page_length = 64;

/// How to get at a dataset's cells.
struct Storage {
    enum class Layout : std::uint8_t {
        opaque,  ///< Only the library can read them.
        kept,    ///< So few that they are here, in `cells`.
        contiguous,
        chunked,
    };
    Dataset dataset;
    Layout layout = Layout::opaque;
    Bytes cells;
    std::uint64_t address = 0;
    Filters filters;
    /// Of all its chunks. Empty if they have to be asked for, or if the filters are not known.
    std::vector<Place> places;
    ViewSources sources;

    auto members() { return std::tie(dataset, layout, cells, address, filters, places, sources); }
};

struct Listing {
    Inventory inventory;
    /// One for each array.
    std::vector<Storage> storages;
    std::vector<Account::Entry> account_entries;
    bool is_account_closed = false;

    auto members() { return std::tie(inventory, storages, account_entries, is_account_closed); }
};

enum class Question : std::uint8_t {
    survey,      ///< Answered by a `Listing`.
    locate,      ///< By a `Page`.
    locate_all,  ///< By the places of all chunks, or by none.
    read,        ///< By the bare cells of a box, in native form.
};

struct SurveyOptions {
    /// A netCDF-4 file is taken as plain HDF5.
    bool as_hdf5 = false;
    /// It leaves out the places of more than a page of chunks.
    bool is_lazy = false;

    auto members() { return std::tie(as_hdf5, is_lazy); }
};

struct Request {
    Question question = Question::survey;
    /// Its name. Its descriptor comes with the question, so that it is opened only once.
    std::string file;
    /// A new one for each survey, since the file may have changed in between.
    std::uint64_t file_number = 0;

    SurveyOptions survey;
    Dataset dataset;
    std::int64_t page = 0;
    array::Box box;

    auto members() { return std::tie(question, file, file_number, survey, dataset, page, box); }
};

}  // namespace muster::formats::hdf5::protocol
