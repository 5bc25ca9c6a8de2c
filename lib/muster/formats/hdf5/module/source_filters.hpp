#pragma once

#include <muster/formats/hdf5/module/source_file.hpp>

namespace muster::formats::hdf5::source {

/// A dataset's filters. A shuffle, then deflate, or either alone, can be undone without the library.
class Filters {
public:
    /// Call it under the lock, with the dataset's creation properties.
    Filters(hid_t creation, std::size_t element_size);

    [[nodiscard]] bool are_known() const { return are_known_; }
    [[nodiscard]] bool are_none() const { return are_known_ && shuffle_bit_ == 0 && deflate_bit_ == 0; }

    /// Fills `chunk`, or throws `Malformed`. `skipped` has a bit for each filter that the writer did not apply.
    void undo(Bytes raw, std::uint32_t skipped, ByteSpan chunk) const;

private:
    std::size_t element_size_;
    std::uint32_t shuffle_bit_ = 0;
    std::uint32_t deflate_bit_ = 0;
    bool are_known_ = true;
};

}  // namespace muster::formats::hdf5::source
