#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/base/memory/scratch_file.hpp>

#include <mutex>

namespace muster {

/// The memory of an array of plain records, to store them or to read them back into.
template <class Records>
[[nodiscard]] auto bytes_in(Records&& records) {
    const std::span all(records);
    using Record = typename decltype(all)::element_type;
    static_assert(std::is_trivially_copyable_v<Record>);
    using Byte = std::conditional_t<std::is_const_v<Record>, const std::uint8_t, std::uint8_t>;
    return std::span<Byte>(reinterpret_cast<Byte*>(all.data()), all.size_bytes());
}

/// Bytes put aside for later: in memory while the budget can spare it, and from then on in a file in `Context::tmpdir`.
/// Safe on several threads at once.
class MUSTER_INTERNAL Store {
public:
    struct Place {
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
    };

    explicit Store(const Context& context) : tmpdir_(context.tmpdir), claim_(context) {}

    /// Each lies right after the one before.
    Place append(ByteView bytes);
    /// Any bytes that have been appended.
    void read(std::uint64_t offset, ByteSpan into) const;
    [[nodiscard]] Bytes read(const Place& place) const;
    void overwrite(std::uint64_t offset, ByteView bytes);
    void copy_to(OutputFile& output, const Place& place) const;

    [[nodiscard]] std::uint64_t size() const;
    /// Whether what comes now goes to the file, and so may be worth compressing.
    [[nodiscard]] bool has_spilled() const;
    /// Forgets all, and gives its memory back. No other thread may be using it.
    void clear();

private:
    /// Calls `in_memory` with each stretch of a page and where that starts among the bytes. Returns where the file's
    /// part starts among them.
    template <class Visit>
    std::size_t for_each_page(std::uint64_t offset, std::size_t size, const Visit& in_memory) const;

    std::string tmpdir_;
    mutable std::mutex mutex_;
    Claim claim_;
    mutable std::vector<Bytes> pages_;
    /// Has what lies past the pages.
    std::shared_ptr<ScratchFile> file_;
    std::uint64_t size_ = 0;
};

}  // namespace muster
