#include <muster/base/digest.hpp>

#include <xxhash.h>

namespace muster {

Digest::Digest() : state_(XXH3_createState(), XXH3_freeState) {
    if (XXH3_64bits_reset(static_cast<XXH3_state_t*>(state_.get())) != XXH_OK) {
        throw std::bad_alloc();
    }
}

void Digest::add(ByteView bytes) {
    XXH3_64bits_update(static_cast<XXH3_state_t*>(state_.get()), bytes.data(), bytes.size());
}

std::uint64_t Digest::value() const { return XXH3_64bits_digest(static_cast<XXH3_state_t*>(state_.get())); }

}  // namespace muster
