#pragma once

#include <muster/formats/trace/chrome/read/flow_census.hpp>
#include <muster/formats/trace/chrome/read/leave_queue.hpp>
#include <muster/formats/trace/chrome/read/profile.hpp>
#include <muster/formats/trace/viewer/binding.hpp>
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

    /// The first pass only counts, and has a `census`. Later ones have the other two.
    struct Pass {
        FlowCensus* census = nullptr;
        Output* output = nullptr;
        const FlowSummary* flows = nullptr;
    };

    Nester(const Context& context, const Profile& profile, const Remedies& remedies, Pass pass);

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
    struct Latest {
        trace::Time end;
        std::uint32_t row;
        bool is_instant = false;
    };
    /// A record that has to wait for others of its time.
    struct Held {
        Record record;
        Bytes payload;
        /// Only for a flow.
        viewer::FlowHints hints;
    };
    struct Track {
        std::vector<std::uint32_t> rows;
        /// When the rows that hold one thing at a time are free again.
        std::priority_queue<TimeAndRow, std::vector<TimeAndRow>, std::greater<>> spare;
        /// The slice or instant that started last, unless a begin or an end has come since.
        std::optional<Latest> latest;
        /// When a slice or a begin last started.
        std::optional<trace::Time> last_start;
        /// The slices that start now and wait for the begins and ends at this time, and the first of them in the file.
        std::vector<Held> waiting;
        std::uint64_t first_waiting = UINT64_MAX;
        /// The flows at this time, which wait for what stands before them in the file; and how many have gone.
        std::vector<Held> flows;
        std::size_t flows_gone = 0;
        LeaveQueue leaves;
        /// The first track that has its pid.
        std::uint32_t process = 0;
        /// It has a rank and a thread, as we write them.
        bool is_own = false;
        bool has_own_states = false;
        bool has_slices = false;
        std::size_t open_begins = 0;
        Remedy remedy = Remedy::none;
    };

    void add_weight(std::uint64_t weight);
    std::uint32_t row_at(std::uint32_t track, std::size_t level);
    std::uint32_t row_for_slice(std::uint32_t track, trace::Time start, trace::Time end);
    void start_slice(std::uint32_t row, trace::Kind kind, const Record& record);
    void add_slice(const Record& record);
    void add_own_state(const Record& record);
    void emit_leave(std::uint32_t track, const LeaveQueue::Leave& leave);
    [[nodiscard]] Held hold(const Record& record);
    void wait(const Record& slice);
    void release(std::uint32_t track);
    void release_all();
    void begin(std::uint32_t row, const Record& record);
    bool end(std::uint32_t row, const Record& record);
    void add_edge(const Record& record);
    void add_async(const Record& record);
    void add_point(const Record& record);
    void add_counter(const Record& record);
    [[nodiscard]] std::uint32_t next_tie(trace::FlowPhase phase);
    void hold_flow(const Record& flow);
    void release_flows(std::uint32_t track, std::uint64_t before);
    void release_flows_for_slice(const Record& slice);
    void place_flow(Held& flow);
    void emit_flow(std::uint32_t row, const Record& flow, viewer::FlowHints hints);
    void close_slices(std::uint32_t row, trace::Time time, bool at_that_time);
    void emit(std::uint32_t row, trace::Time time, trace::Kind kind, trace::NameId name, ByteView attributes = {},
              const trace::Detail& detail = trace::Slice::no_detail);

    const Profile* profile_;
    Pass pass_;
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
    std::vector<std::uint32_t> tracks_with_own_states_;
    /// By process and name: the track that has set the counter first.
    std::unordered_map<std::uint64_t, std::uint32_t> counter_tracks_;
    /// The steps and ends of flows at this time so far, and whether a step is among them.
    std::uint32_t hops_ = 0;
    bool has_step_ = false;
    std::uint64_t flow_starts_ = 0;
    std::unordered_multimap<std::uint64_t, std::uint32_t> async_rows_;
    trace::Time now_ = trace::earliest_time;
    decltype(trace::Summary::kinds) kinds_{};
    std::set<std::uint32_t> tangled_;
    bool alters_ends_ = false;
};

inline void Nester::emit(std::uint32_t row, trace::Time time, trace::Kind kind, trace::NameId name, ByteView attributes,
                         const trace::Detail& detail) {
    if (pass_.output == nullptr) {
        rows_[row].extent.include({.events = 1, .first = time, .last = time});
        ++kinds_[static_cast<std::size_t>(kind)];
        return;
    }
    pass_.output->rows.push_back(row);
    if (kind <= trace::Kind::instant && attributes.empty()) {
        pass_.output->slice.add({}, time, kind, name);
    } else {
        pass_.output->slice.add({}, time, kind, name, detail, attributes);
    }
}

}  // namespace muster::formats::chrome
