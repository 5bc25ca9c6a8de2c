#pragma once

#include <muster/container/scanner.hpp>
#include <muster/trace/native/file.hpp>
#include <muster/trace/source.hpp>

namespace muster::trace::native {

/// The frames of one series of blocks, in order.
class BlockFeed {
public:
    virtual ~BlockFeed() = default;

    /// The next block, or a checkpoint that stands for blocks which were passed over. False at the end.
    [[nodiscard]] virtual bool next(container::Frame& frame) = 0;
};

/// Every block of the file, which must have one series, read front to back so that every byte is verified.
/// `pending` is a frame that `scanner` has delivered already.
[[nodiscard]] std::unique_ptr<BlockFeed> scan_blocks(const File& file, container::Scanner scanner,
                                                     std::optional<container::Frame> pending = {});

/// The blocks that `window` needs, found through the index. The window is in stored times.
[[nodiscard]] std::unique_ptr<BlockFeed> seek_blocks(const File& file, Location series, const Window& window);

}  // namespace muster::trace::native
