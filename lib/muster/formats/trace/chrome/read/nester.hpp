#pragma once

#include <muster/formats/trace/chrome/read/profile.hpp>
#include <muster/trace/open_states.hpp>
#include <muster/trace/summary.hpp>

#include <queue>
#include <unordered_map>

namespace muster::formats::chrome {

/// Turns a profile's records, in their order, into events on rows: a track has as many rows as its slices need to
/// nest. The same records always give the same rows. Times are without the base.
class Nester {
public:
    struct Row {
        std::uint32_t track;
        /// Its place among the rows of its track.
        std::uint32_t level;
        trace::Extent extent;
    };
    /// Events that are not grouped yet, and the row of each.
    struct Output {
        trace::Slice slice;
        Buffer<std::uint32_t> rows;
    };

    /// For a track on which "B" and "E" did not nest with "X", in the order in which they are tried: an "X" lies inside
    /// any "B" that starts with it; or "B" and "E" have a row apart.
    enum class Remedy : std::uint8_t { none, begins_first, divided };
    using Remedies = std::map<std::uint32_t, Remedy>;

    /// Without an output, events are only counted.
    Nester(const Context& context, const Profile& profile, const Remedies& remedies, Output* output);

    void add(const Record& record);
    /// Gives all events before `time`, which must be later than those of the records so far.
    void advance_to(trace::Time time);
    void finish();

    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
    [[nodiscard]] const auto& kinds() const { return kinds_; }
    /// Whether an end has taken another name from its begin, or had an id and no begin to show it.
    [[nodiscard]] bool alters_ends() const { return alters_ends_; }
    /// The tracks on which "B" and "E" did not nest with "X". If there are any, start again with their next remedy.
    [[nodiscard]] const std::set<std::uint32_t>& tangled() const { return tangled_; }
    /// About the most that open states, and the rows which they need, have taken so far.
    [[nodiscard]] std::uint64_t most_bytes() const { return most_weight_ * 2 * sizeof(Open); }

private:
    struct Open {
        /// Of a slice, its end; of a begin, that of the slice around it.
        trace::Time limit;
        trace::NameId name;
        bool is_slice;
    };
    struct Stack {
        std::vector<Open> open;
        bool is_listed = false;
    };
    using TimeAndRow = std::pair<trace::Time, std::uint32_t>;
    struct Track {
        std::vector<std::uint32_t> rows;
        /// When the rows that hold one thing at a time are free again.
        std::priority_queue<TimeAndRow, std::vector<TimeAndRow>, std::greater<>> spare;
        /// The end and the row of what started last.
        std::optional<TimeAndRow> latest;
        /// The slices that start now, and wait for the begins and ends at this time.
        std::vector<std::pair<Record, Bytes>> waiting;
        std::size_t open_begins = 0;
        Remedy remedy = Remedy::none;
    };

    void add_weight(std::uint64_t weight);
    std::uint32_t row_at(std::uint32_t track, std::size_t level);
    std::uint32_t row_for_slice(std::uint32_t track, trace::Time start, trace::Time end);
    std::uint32_t row_for_point(const Record& record);
    void add_slice(const Record& record);
    void wait(const Record& slice);
    void release(std::uint32_t track);
    void release_all();
    void begin(std::uint32_t row, const Record& record);
    bool end(std::uint32_t row, const Record& record);
    void add_edge(const Record& record);
    void add_async(const Record& record);
    void add_point(const Record& record);
    void close_slices(std::uint32_t row, trace::Time time, bool at_that_time);
    void emit(std::uint32_t row, trace::Time time, trace::Kind kind, trace::NameId name, ByteView attributes = {},
              const trace::Detail& detail = trace::Slice::no_detail);

    const Profile* profile_;
    Output* output_;
    Quota quota_;
    /// One for each open state, and more for each row that an overlap has added.
    std::uint64_t weight_ = 0;
    std::uint64_t most_weight_ = 0;
    /// For each track, the first that has its location: the one that takes its records.
    std::vector<std::uint32_t> homes_;
    std::vector<Track> tracks_;
    std::vector<Row> rows_;
    std::vector<Stack> stacks_;
    std::vector<std::uint32_t> rows_with_slices_;
    std::vector<std::uint32_t> tracks_waiting_;
    std::uint64_t waiting_bytes_ = 0;
    std::unordered_multimap<std::uint64_t, std::uint32_t> async_rows_;
    trace::Time now_ = trace::earliest_time;
    decltype(trace::Summary::kinds) kinds_{};
    std::set<std::uint32_t> tangled_;
    bool alters_ends_ = false;
};

}  // namespace muster::formats::chrome
