#pragma once

#include <muster/base/bytes.hpp>
#include <muster/base/memory/store.hpp>

#include <optional>

namespace muster::formats {

/// Holds blocks of bytes in a `Store`, compressed once that has spilled. Safe on several threads at once.
class BlockStore {
public:
    struct Block {
        Store::Place place;
        /// Set if it is compressed.
        std::optional<std::uint64_t> checksum;
    };

    explicit BlockStore(const Context& context) : store_(context) {}

    [[nodiscard]] Block keep(ByteView bytes);
    /// The result may lie in `storage`.
    [[nodiscard]] ByteView fetch(const Block& block, Bytes& storage) const;

private:
    Store store_;
};

}  // namespace muster::formats
