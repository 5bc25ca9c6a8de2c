#pragma once

#include <muster/base/memory/quota.hpp>

#include <mutex>

namespace muster::formats {

/// The limit on what a reader or a sink keeps of its format's definitions. Any event may refer to any of them, so they
/// cannot spill. Tables draw on it through a `DefinitionShare`, from any number of threads.
class DefinitionQuota {
public:
    explicit DefinitionQuota(const Context& context)
        : quota_(context, "bytes that the format's definitions take in memory", 2) {}

private:
    friend class DefinitionShare;

    std::mutex mutex_;
    Quota quota_;
    std::uint64_t bytes_ = 0;
};

/// What some tables take of a `DefinitionQuota`, for as long as it lives. Use each from one thread at a time.
class DefinitionShare {
public:
    explicit DefinitionShare(std::shared_ptr<DefinitionQuota> of) : of_(std::move(of)) {}
    DefinitionShare(DefinitionShare&& other) noexcept
        : of_(std::move(other.of_)), held_(std::exchange(other.held_, 0)) {}
    DefinitionShare& operator=(DefinitionShare&& other) noexcept {
        std::swap(of_, other.of_);
        std::swap(held_, other.held_);
        return *this;
    }
    ~DefinitionShare() {
        if (held_ != 0) {
            const std::scoped_lock lock(of_->mutex_);
            of_->bytes_ -= held_;
        }
    }

    /// Holds `bytes` in all. Throws if the shares together are then past the limit.
    void hold(std::uint64_t bytes) {
        if (bytes != held_) {
            const std::scoped_lock lock(of_->mutex_);
            of_->bytes_ += bytes - std::exchange(held_, bytes);
            of_->quota_.require(of_->bytes_);
        }
    }
    void add(std::uint64_t bytes) { hold(held_ + bytes); }

private:
    std::shared_ptr<DefinitionQuota> of_;
    std::uint64_t held_ = 0;
};

}  // namespace muster::formats
