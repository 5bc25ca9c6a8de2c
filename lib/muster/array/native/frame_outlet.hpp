#pragma once

#include <muster/array/native/catalogue.hpp>
#include <muster/base/io/output_file.hpp>
#include <muster/container/writer.hpp>

namespace muster::array {

/// Where the frames of a .mar file go, in order. From one thread at a time.
class MUSTER_INTERNAL FrameOutlet {
public:
    FrameOutlet() = default;
    FrameOutlet(const FrameOutlet&) = delete;
    FrameOutlet& operator=(const FrameOutlet&) = delete;
    virtual ~FrameOutlet() = default;

    virtual void append(container::SealedFrame frame) = 0;
    virtual void finish() = 0;
};

/// Writes the frames and, at the end, their index. The caller commits `output`, which must outlive it.
class FileOutlet final : public FrameOutlet {
public:
    FileOutlet(const Context& context, OutputFile& output)
        : writer_(output, container::FileKind::array, 0), catalogue_(context), level_(context.level) {}

    void append(container::SealedFrame frame) override {
        catalogue_.add(frame.header.type, frame.payload, writer_.append(frame));
    }
    void finish() override { writer_.finish(catalogue_.finish(), level_); }

private:
    container::Writer writer_;
    Catalogue catalogue_;
    int level_;
};

/// For a file that others may follow: its record and each commit go to the operating system at once.
class LiveOutlet final : public FrameOutlet {
public:
    LiveOutlet(const Context& context, OutputFile output) : output_(std::move(output)), file_(context, output_) {}

    [[nodiscard]] const std::string& name() const { return output_.name(); }

    void append(container::SealedFrame frame) override {
        const bool is_urgent = frame.header.type == commit_frame || frame.header.type == file_frame;
        file_.append(std::move(frame));
        if (is_urgent) {
            output_.flush();
        }
    }
    void finish() override {
        file_.finish();
        output_.commit();
    }

private:
    OutputFile output_;
    FileOutlet file_;
};

}  // namespace muster::array
