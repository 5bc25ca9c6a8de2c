#pragma once

// Zarr reads a lost file as the fill value. So an array that muster writes says which of its files hold anything else.
// Only those are demanded later, since zarr-python deletes the others whenever it rewrites or copies them.

#include <muster/array/box.hpp>
#include <muster/base/bytes.hpp>

#include <map>
#include <optional>

namespace muster::formats::zarr {

class WrittenFiles {
public:
    /// `fill` is Zarr's `fill_value`, as JSON.
    WrittenFiles(array::Coords shape, array::Coords file_shape, std::string_view fill);

    /// Takes the arguments of the constructor as they are now. Nothing unless `text` is about such an array, or about
    /// one that it has grown from: other programs copy attributes to arrays that they cut or lay out anew.
    [[nodiscard]] static std::optional<WrittenFiles> parse(std::string_view text, const array::Coords& shape,
                                                           const array::Coords& file_shape, std::string_view fill);
    /// As in "shape=40x90 layout=6c1f03e2 blank=0:2,5:6".
    [[nodiscard]] std::string text() const;

    /// Both take a file by any of its cells. A blank one holds nothing but the fill value.
    void add_blank(const array::Coords& cell);
    [[nodiscard]] bool must_have(const array::Coords& cell) const;

    /// The array's, when it was written.
    [[nodiscard]] const array::Coords& shape() const { return shape_; }

private:
    [[nodiscard]] std::int64_t position_of(const array::Coords& cell) const;

    array::Coords shape_;
    array::Coords file_shape_;
    /// A checksum of the files' shape and the fill value.
    std::string layout_;
    /// Runs of positions in C order: the end of each by its first.
    std::map<std::int64_t, std::int64_t> blank_;
};

}  // namespace muster::formats::zarr
