#include <muster/formats/trace/block_store.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/checksum.hpp>
#include <muster/container/section.hpp>

namespace muster::formats {

BlockStore::Block BlockStore::keep(ByteView bytes) {
    if (!store_.has_spilled()) {
        return {.place = store_.append(bytes)};
    }
    const Bytes packed = container::pack(bytes, 1);
    return {.place = store_.append(packed), .checksum = container::checksum(packed)};
}

ByteView BlockStore::fetch(const Block& block, Bytes& storage) const {
    storage.resize(block.place.size);
    store_.read(block.place.offset, storage);
    if (block.checksum) {
        if (container::checksum(storage) != block.checksum) {
            fail(Fault::io, "a temporary file does not read back as it was written");
        }
        storage = container::unpack(storage);
    }
    return storage;
}

}  // namespace muster::formats
