#pragma once

#include <muster/base/io/output_file.hpp>

#include <mutex>

namespace muster::formats::mpe {

/// Bytes put aside for later: in memory while they are few, and then all in a temporary file. Safe on several threads.
class Shelf {
public:
    explicit Shelf(const Context& context) : context_(&context) {}

    /// Returns their offset.
    std::uint64_t append(ByteView bytes);
    void read(std::uint64_t offset, ByteSpan into) const;
    void copy_to(OutputFile& output, std::uint64_t offset, std::uint64_t size) const;
    [[nodiscard]] std::uint64_t size() const;

private:
    const Context* context_;
    mutable std::mutex mutex_;
    Bytes memory_;
    Descriptor file_;
    std::uint64_t size_ = 0;
};

}  // namespace muster::formats::mpe
