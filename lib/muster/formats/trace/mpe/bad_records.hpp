#pragma once

#include <muster/base/fail.hpp>

#include <optional>

namespace muster::formats::mpe {

/// For damage that spoils one record and leaves the next readable: an error, or under salvage one report for them all.
class BadRecords {
public:
    BadRecords(const Context& context, std::string_view file) : context_(&context), file_(file) {}

    /// Runs `decode` for the record at `offset`. False if it threw `Malformed`, and the record is to be left out.
    template <class Decode>
    bool attempt(std::uint64_t offset, const Decode& decode) {
        try {
            decode();
            return true;
        } catch (const Malformed& cause) {
            add(offset, cause.what());
            return false;
        }
    }

    [[nodiscard]] bool any() const { return count_ > 0; }

    void report() const {
        if (first_) {
            context_->salvage_or_throw(*first_,
                                       fmt::format("left out {} such record{}", count_, count_ == 1 ? "" : "s"));
        }
    }

private:
    void add(std::uint64_t offset, std::string_view cause) {
        if (count_++ > 0) {
            return;
        }
        try {
            throw_damaged(file_, offset, cause);
        } catch (const Error& error) {
            if (!context_->salvage) {
                throw;
            }
            first_ = error;
        }
    }

    const Context* context_;
    std::string_view file_;
    std::optional<Error> first_;
    std::uint64_t count_ = 0;
};

/// Runs `decode` in a later pass. If the survey has `reported` bad records, they are passed over in silence.
template <class Decode>
void reread(std::string_view file, std::uint64_t offset, bool reported, const Decode& decode) {
    try {
        decode();
    } catch (const Malformed& cause) {
        if (!reported) {
            throw_damaged(file, offset, cause.what());
        }
    }
}

}  // namespace muster::formats::mpe
