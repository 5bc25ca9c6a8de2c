#pragma once

#include <muster/formats/trace/otf2/module/read/event_builder.hpp>

namespace muster::formats::otf2 {

/// Reads one location's files, through a reader of its own.
class LocationReader {
public:
    struct Clock {
        std::uint64_t measurements = 0;
        /// In ticks.
        std::int64_t least = INT64_MAX;
        std::int64_t most = INT64_MIN;
    };

    /// Without `needs_definitions`, the location's own file of them may be missing.
    LocationReader(Job& job, const std::string& stem, const Job::Place& place, bool needs_definitions);

    /// About so many more events; none at the end, or at damage.
    [[nodiscard]] trace::Slice read(std::size_t events);

    /// What stopped it early.
    [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }
    [[nodiscard]] const Clock& clock() const { return clock_; }
    /// Whether it has definitions of its own that libotf2 does not apply to its events.
    [[nodiscard]] bool has_other_definitions() const { return definitions_ > mapping_tables_ + clock_.measurements; }
    [[nodiscard]] EventBuilder::Tally tally() const { return builder_.tally(); }

private:
    void open(const std::string& stem, OTF2_LocationRef id, bool needs_definitions);
    void read_definitions(const std::string& path, OTF2_LocationRef id);
    void read_records(std::uint64_t count);
    template <class Step>
    void until_damage(const Step& step);

    EventBuilder builder_;
    std::string path_;
    Reader reader_;
    OTF2_EvtReader* events_ = nullptr;
    std::uint64_t records_left_ = 0;
    std::optional<Error> fault_;
    Clock clock_;
    std::uint64_t definitions_ = 0;
    std::uint64_t mapping_tables_ = 0;
};

}  // namespace muster::formats::otf2
