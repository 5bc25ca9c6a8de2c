#pragma once

#include <muster/array/catalog.hpp>
#include <muster/base/output_file.hpp>
#include <muster/container/writer.hpp>

namespace muster::array {

/// Where the frames of a .mar file go, in order. From one thread at a time.
class MUSTER_API FrameOutlet {
public:
    FrameOutlet() = default;
    FrameOutlet(const FrameOutlet&) = delete;
    FrameOutlet& operator=(const FrameOutlet&) = delete;
    virtual ~FrameOutlet() = default;

    virtual void append(container::SealedFrame frame) = 0;
    virtual void finish() = 0;

    /// As those of `Sink`.
    [[nodiscard]] virtual bool takes(std::uint64_t /*bytes*/) { return true; }
    virtual void passed(std::uint64_t /*bytes*/) {}
};

/// Writes the frames and, at the end, their index. The caller commits `output`, which must outlive it.
class FileOutlet final : public FrameOutlet {
public:
    FileOutlet(OutputFile& output, int level) : writer_(output, container::FileKind::array, 0), level_(level) {}

    [[nodiscard]] const Catalog& catalog() const { return catalog_; }

    void append(container::SealedFrame frame) override {
        catalog_.add(frame.header.type, frame.payload, writer_.append(frame));
    }
    void finish() override { writer_.finish(catalog_.finish(), level_); }

private:
    container::Writer writer_;
    Catalog catalog_;
    int level_;
};

}  // namespace muster::array
