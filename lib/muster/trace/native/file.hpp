#pragma once

#include <muster/container/index.hpp>
#include <muster/container/reader.hpp>
#include <muster/container/scanner.hpp>
#include <muster/trace/codec/block_decoder.hpp>
#include <muster/trace/native/catalogue.hpp>

#include <atomic>

namespace muster::trace::native {

/// An open trace file. After `read_catalogue` or `use_index`, it is safe on several threads at once.
class File {
public:
    /// `may_mend` is as for `container::Reader`.
    File(const Context& context, InputPointer input, bool may_mend = false);
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    [[nodiscard]] const container::Reader& reader() const { return reader_; }
    [[nodiscard]] bool is_ordered() const { return is_ordered_; }
    /// For a file whose header is lost.
    void set_ordered(bool is_ordered) { is_ordered_ = is_ordered; }
    /// Whether only the frames that `use_index` listed can be trusted.
    [[nodiscard]] bool is_rebuilt() const { return rebuilt_ != nullptr; }

    /// From beside the index.
    [[nodiscard]] Catalogue read_catalogue() { return *read_catalogue_up_to(UINT64_MAX); }
    /// Nothing if it has more bytes than that, unpacked.
    [[nodiscard]] std::optional<Catalogue> read_catalogue_up_to(std::uint64_t most_bytes);
    /// In the place of the stored one.
    void use_index(container::IndexEntries entries);
    /// For a reader that has found the definitions by itself. Events may use so many `undefined` ids beyond them.
    void set_limits(const Definitions& definitions, std::size_t undefined = 0);

    /// Opened anew for each caller, so that thousands of files do not each keep pages.
    [[nodiscard]] std::shared_ptr<const container::Index> index() const;
    [[nodiscard]] IdLimits limits() const { return limits_; }
    /// As `Scanner::next`. Only such a walk meets the optional frames of a later release, so it names them as left out.
    [[nodiscard]] bool scan(container::Scanner& scanner, container::Frame& frame) const;
    /// Walks all frames in the same way, and verifies every byte but the payloads of blocks.
    void scan_all_but_blocks() const;
    /// A block or a checkpoint.
    [[nodiscard]] SlicePointer decode(const container::Frame& frame) const;

private:
    [[nodiscard]] bool is_own(const container::FrameHeader& header) const;

    const Context* context_;
    container::Reader reader_;
    bool is_ordered_;
    IdLimits limits_;
    std::shared_ptr<const container::Index> rebuilt_;
    mutable std::atomic_flag has_named_unknown_frames_;
};

}  // namespace muster::trace::native
