#pragma once

#include <muster/base/bytes.hpp>
#include <muster/formats/trace/otf2/module/library.hpp>

namespace muster::formats::otf2 {

/// libotf2 lets the processes of a job write one archive, each through its own handle. This lets handles within one
/// process do so. The primary one makes the folders, and writes the anchor and the global definitions; the others
/// write only the files of their locations. They come after it, and hear what it has broadcast.
class CollectiveRole {
public:
    /// The primary one.
    CollectiveRole() = default;
    /// Another. `primary` must have been given to its handle, which must not be used while this one's is.
    [[nodiscard]] static CollectiveRole after(const CollectiveRole& primary) { return CollectiveRole(&primary); }
    CollectiveRole(const CollectiveRole&) = delete;
    CollectiveRole& operator=(const CollectiveRole&) = delete;

    /// It must outlive the use of `archive`.
    [[nodiscard]] OTF2_ErrorCode give_to(OTF2_Archive* archive);

private:
    explicit CollectiveRole(const CollectiveRole* primary) : primary_(primary) {}
    void broadcast(ByteSpan data);

    const CollectiveRole* primary_ = nullptr;
    std::vector<Bytes> sent_;
    std::size_t heard_ = 0;
};

}  // namespace muster::formats::otf2
