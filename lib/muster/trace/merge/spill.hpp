#pragma once

#include <muster/base/io/descriptor.hpp>
#include <muster/trace/source.hpp>

#include <mutex>

namespace muster::trace {

/// Holds streams for later, compressed: in memory up to an eighth of the budget, and beyond that in a temporary file.
/// Safe on several threads at once.
class MUSTER_INTERNAL Spill : public std::enable_shared_from_this<Spill> {
public:
    /// Make it with `std::make_shared`: the lanes keep it alive.
    explicit Spill(const Context& context) : context_(&context) {}

    struct Block {
        Time base;
        Bytes in_memory;
        std::uint64_t offset;
        std::size_t size;
        std::uint64_t checksum;
    };

    /// A stream that has been stored, and can be read any number of times.
    struct Stored {
        std::vector<Block> blocks;
        Extent extent;
        std::size_t largest_slice = 0;
    };

    /// Reads all of `stream`. Each of its slices comes back as it was.
    [[nodiscard]] std::shared_ptr<const Stored> store(const Context& context, Stream& stream);
    [[nodiscard]] Lane lane(std::shared_ptr<const Stored> stored, const Window& window = {});

private:
    class Writer;
    class Reader;
    Block keep(const Slice& slice);
    [[nodiscard]] SlicePointer fetch(const Block& block) const;

    const Context* context_;
    std::mutex mutex_;
    std::uint64_t bytes_in_memory_ = 0;
    Descriptor file_;
    std::uint64_t file_size_ = 0;
};

}  // namespace muster::trace
