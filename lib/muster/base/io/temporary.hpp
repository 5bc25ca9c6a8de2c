#pragma once

#include <muster/base.hpp>

#include <atomic>
#include <string>

namespace muster {

/// A file or folder that is removed when this is destroyed, or by `remove_temporaries`.
class MUSTER_INTERNAL Temporary {
public:
    explicit Temporary(std::string path);
    /// A hidden name in the folder of `target`. Nothing is created.
    [[nodiscard]] static std::string name_beside(const std::string& target);
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary();

    [[nodiscard]] const std::string& path() const { return path_; }
    /// Leaves it where it is after all.
    void keep() noexcept;

private:
    std::string path_;
    std::atomic<const char*>* slot_;
};

/// For signal handlers, in which it is safe once `may_end_by` has agreed.
MUSTER_INTERNAL void remove_temporaries() noexcept;

}  // namespace muster
