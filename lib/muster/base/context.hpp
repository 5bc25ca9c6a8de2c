#pragma once

#include <muster/base/error.hpp>

#include <cstdint>
#include <functional>
#include <string>

namespace muster {

/// What an operation may use, and how it talks to its caller. It must outlive everything opened with it.
/// The callbacks are optional, and are called one at a time, from any thread.
struct MUSTER_API Context {
    /// 0 stands for every CPU that the process may use.
    unsigned threads = 0;
    /// Bytes of bulk data to hold at a time.
    std::uint64_t memory = std::uint64_t{1} << 30U;
    /// Where to spool and spill. Empty stands for $TMPDIR, or /tmp.
    std::string tmpdir;
    /// The zstd level of native output; 0 stores it raw.
    int level = 1;
    /// Use what is whole in a damaged input, and report the rest to `on_loss`, rather than throw.
    bool salvage = false;
    /// Leave out what the output format cannot hold, and report it to `on_note`, rather than throw.
    bool lossy = false;

    /// Something that the user should know, though the result is right.
    std::function<void(const std::string&)> on_note;
    /// Part of an input is missing from the result.
    std::function<void(const std::string&)> on_loss;
    /// Beside a note: the result lacks something that the inputs have, as was asked for or as its format demands.
    std::function<void()> on_omission;
    /// How far the main pass has got, in any unit. `total` is 0 when unknown.
    std::function<void(std::uint64_t done, std::uint64_t total)> on_progress;

    void note(const std::string& message) const;
    /// A note, and an omission.
    void omit(const std::string& message) const;
    void loss(const std::string& message) const;
    void progress(std::uint64_t done, std::uint64_t total) const;

    /// Throws `error` unless it is a loss that we were asked to salvage around; then reports it, with what was `kept`.
    void salvage_or_throw(const Error& error, const std::string& kept) const;
};

}  // namespace muster
