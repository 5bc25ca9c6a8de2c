#pragma once

// Calling libhdf5 to write: it stays silent, and its failures become errors with their causes.

#include <muster/formats/array/hdf5/module/library.hpp>

#include <hdf5.h>

#include <string>
#include <utility>

namespace muster::formats::hdf5::writer {

/// `lock_library`, for a thread that libhdf5 may not have met.
[[nodiscard]] std::unique_lock<std::recursive_mutex> enter_library();

/// Throws the system's reason if the last call met a full or failing disk.
void throw_if_disk_failed(const std::string& file);
[[noreturn]] void throw_library_error(const std::string& file);

/// An identifier of any kind. It must be dropped under the lock.
class Id {
public:
    Id() = default;
    explicit Id(hid_t id) : id_(id) {}
    Id(Id&& other) noexcept : id_(other.release()) {}
    Id& operator=(Id other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    Id(const Id&) = delete;
    ~Id() {
        if (id_ >= 0) {
            H5Idec_ref(id_);
        }
    }

    operator hid_t() const { return id_; }
    hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

private:
    hid_t id_ = H5I_INVALID_HID;
};

/// Checks the results of calls on one file.
struct Checker {
    std::string file;

    void operator()(hid_t result) const {
        if (result < 0) {
            throw_library_error(file);
        }
    }
    [[nodiscard]] Id own(hid_t id) const {
        (*this)(id);
        return Id(id);
    }
};

}  // namespace muster::formats::hdf5::writer
