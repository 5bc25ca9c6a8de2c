#pragma once

#include <muster/base/memory/store.hpp>
#include <muster/trace/source.hpp>

namespace muster::trace {

/// Holds streams for later in a `Store`, compressed. Safe on several threads at once.
class MUSTER_INTERNAL Spill : public std::enable_shared_from_this<Spill> {
public:
    /// Make it with `std::make_shared`: the lanes keep it alive.
    explicit Spill(const Context& context) : store_(context) {}

    struct Block {
        Time base;
        Store::Place place;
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

    Store store_;
};

}  // namespace muster::trace
