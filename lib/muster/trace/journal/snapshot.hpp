#pragma once

#include <muster/trace/journal/decoder.hpp>

namespace muster::trace::journal {

/// A copy of the journal of a rank that runs, or that was killed together with its helper.
class Snapshot {
public:
    struct Rest {
        /// Grouped.
        Slice events;
        std::vector<ClockPoint> clocks;
    };

    /// Nothing if the log has no journal, or one that is not its own. Look at the log only afterwards: then it has all
    /// that the journal no longer has.
    [[nodiscard]] static std::optional<Snapshot> beside(const std::string& log);

    /// Whether it goes on from a log with this id, which had `earlier_size` before the copy was made.
    [[nodiscard]] bool continues(std::uint64_t file_id, std::uint64_t earlier_size, std::uint64_t size) const;
    /// The part of the log that it goes on from.
    [[nodiscard]] std::uint64_t log_size() const { return header_.mark().log_size; }

    /// What follows that part, whose `definitions` it adds to. Damage is a loss.
    [[nodiscard]] Rest decode(const Context& context, Definitions& definitions, const Summary& summary) const;

private:
    std::string name_;
    Header header_;
    Bytes entries_;
    Bytes sites_;
    bool is_running_ = false;
};

}  // namespace muster::trace::journal
