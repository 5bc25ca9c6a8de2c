#pragma once

#include <muster/array/sink.hpp>
#include <muster/formats/array/placing/piece.hpp>
#include <muster/formats/row/format.hpp>

namespace muster::formats {

namespace gridded {
class Store;
struct Site;
}  // namespace gridded

/// For files that explain one another. The sources come in the order in which they are to be joined.
using OpenArraySet = array::Sources(const Context& context, std::span<const InputPointer> files,
                                    const ArrayInputOptions& options);
/// A source for each of these rows of a manifest, less those that are salvaged around.
using OpenManifestRows = array::Sources(const Context& context, std::span<const Piece> rows,
                                        const ArrayInputOptions& options);
using CreateArraySink = std::unique_ptr<array::Sink>(const Context& context, OutputFile& output);
using CreateArrayStore = std::unique_ptr<gridded::Store>(const Context& context, const gridded::Site& site);

/// What an array format can do. One that is read has exactly one of `open`, `pieces` and `open_set`.
struct ArrayAbilities {
    /// For files that each stand by themselves.
    std::unique_ptr<array::Source> (*open)(const Context&, const InputPointer&, bool keeps_parts) = nullptr;
    /// For files that each hold one piece, which the options place.
    const PieceFormat* pieces = nullptr;
    /// Formats that share this function have their files opened together.
    OpenArraySet* open_set = nullptr;
    /// Beside `open_set`, if the options can place the arrays that its files hold.
    OpenManifestRows* open_rows = nullptr;
    /// If its files may begin with anything. Asked of a regular file whose head is of no array format.
    bool (*recognise_past_head)(InputFile& file) = nullptr;
    /// While the result lives, the format's helper processes are not started anew for each file.
    std::shared_ptr<void> (*keep_helpers)(const Context&) = nullptr;
    CreateArraySink* create = nullptr;
    /// In the place of `create`, if it holds arrays of fixed shapes in chunks. Many processes can fill such an output.
    CreateArrayStore* create_store = nullptr;

    /// How much of a dataset its sink writes.
    array::DataModel data_model = array::DataModel::elements;
    /// Its readers expect the coordinates of a variable beside it.
    bool has_coordinates = false;
    /// Its writers have no convention to say where a piece belongs.
    bool needs_placing = false;
    /// Viewers show it in space and time. So an axis of time is wanted as steps, and a layout's spacing counts.
    bool has_geometry = false;

    [[nodiscard]] bool has_names() const { return data_model >= array::DataModel::named_arrays; }
};

struct ArrayFormat : Format, ArrayAbilities {
    constexpr ArrayFormat(const Naming& naming, const ArrayAbilities& can) noexcept
        : Format{naming, Half::array, can.open != nullptr || can.pieces != nullptr || can.open_set != nullptr,
                 can.create != nullptr || can.create_store != nullptr},
          ArrayAbilities(can) {}
};

/// `format` is of the array half.
[[nodiscard]] inline const ArrayFormat& as_array_format(const Format& format) {
    return static_cast<const ArrayFormat&>(format);
}

}  // namespace muster::formats
