#pragma once

#include <muster/base/context.hpp>
#include <muster/container/index.hpp>
#include <muster/container/reader.hpp>
#include <muster/trace/block_decoder.hpp>
#include <muster/trace/native/catalogue.hpp>

namespace muster::trace::native {

/// An open trace file. After `read_catalogue` or `rebuild_catalogue`, it is safe on several threads at once.
class File {
public:
    explicit File(InputPointer input);
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    [[nodiscard]] const container::Reader& reader() const { return reader_; }
    [[nodiscard]] bool is_ordered() const;
    /// Whether only the frames that `rebuild_catalogue` found can be trusted.
    [[nodiscard]] bool is_rebuilt() const { return rebuilt_ != nullptr; }

    /// From beside the index.
    [[nodiscard]] Catalogue read_catalogue();
    /// From the frames, all of which it verifies. Under salvage it stops at the first damage, and reports the loss.
    [[nodiscard]] Catalogue rebuild_catalogue(const Context& context);
    /// For a reader that has found the definitions by itself.
    void set_limits(const Definitions& definitions);

    /// Opened anew for each caller, so that thousands of files do not each keep pages.
    [[nodiscard]] std::shared_ptr<const container::Index> index() const;
    [[nodiscard]] IdLimits limits() const { return limits_; }
    /// A block or a checkpoint.
    [[nodiscard]] SlicePointer decode(const container::Frame& frame) const;

private:
    container::Reader reader_;
    IdLimits limits_;
    std::shared_ptr<const container::Index> rebuilt_;
};

}  // namespace muster::trace::native
