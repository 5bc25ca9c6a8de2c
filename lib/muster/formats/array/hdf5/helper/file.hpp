#pragma once

// Files and handles of libhdf5, for reading. All files named source_* are parts of the program read-hdf5.

// Objects are told apart by their addresses, which later interfaces hide.
#define H5_USE_110_API

#include <muster/base/helper/server/server.hpp>
#include <muster/formats/array/hdf5/helper/block_cache.hpp>
#include <muster/formats/array/hdf5/module/library.hpp>

#include <hdf5.h>

#include <functional>
#include <map>
#include <vector>

namespace muster::formats::hdf5::source {

/// The library's lock, with its error reports silenced on this thread.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_quietly();

/// The library's account of its last failure, which it then forgets.
[[nodiscard]] std::string take_library_error();
/// Throws that as `Malformed`.
[[noreturn]] void throw_library_error();
/// How the account begins if a filter's plugin is not installed.
constexpr std::string_view missing_filter = "required filter";

template <class Status>
Status checked(Status status) {
    if (status < 0) {
        throw_library_error();
    }
    helper::note_progress();
    return status;
}

/// Owns an identifier of any kind. Make and end it under the lock.
class Handle {
public:
    /// Throws if the call that gave `id` failed.
    explicit Handle(hid_t id) : id_(checked(id)) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    Handle& operator=(Handle&&) = delete;
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() {
        if (id_ >= 0) {
            H5Idec_ref(id_);
        }
    }

    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

class VirtualDataset;

/// A file that the library opens when it has to.
class File {
public:
    explicit File(InputPointer input) : blocks_(std::make_shared<BlockCache>(std::move(input))) {}
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() = default;

    [[nodiscard]] InputFile& input() const { return blocks_->input(); }
    [[nodiscard]] BlockCache& blocks() const { return *blocks_; }

    /// Call these under the lock. What they return is valid until it is released.
    [[nodiscard]] hid_t handle();
    [[nodiscard]] hid_t dataset(const std::string& path);
    [[nodiscard]] VirtualDataset& view(const std::string& path);
    void close();

    /// Whether the survey may list so many more chunks, which then count.
    [[nodiscard]] bool take_places(std::uint64_t count);
    /// `take_places` then always refuses.
    void allow_no_places();

private:
    std::shared_ptr<BlockCache> blocks_;
    std::unique_ptr<Handle> handle_;
    std::map<std::string, Handle> datasets_;
    std::map<std::string, std::shared_ptr<VirtualDataset>> views_;
    std::uint64_t places_ = 0;
};

}  // namespace muster::formats::hdf5::source
