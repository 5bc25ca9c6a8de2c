#pragma once

#include <muster/base.hpp>

#include <memory>

namespace muster {

/// A hash of bytes that come in parts, however they are cut.
class Digest {
public:
    Digest();

    void add(ByteView bytes);
    [[nodiscard]] std::uint64_t value() const;

private:
    std::shared_ptr<void> state_;
};

}  // namespace muster
