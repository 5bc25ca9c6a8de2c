#pragma once

#include <muster/formats/trace/otf2/module/conventions.hpp>
#include <muster/formats/trace/otf2/module/instants.hpp>
#include <muster/formats/trace/otf2/module/open_regions.hpp>
#include <muster/formats/trace/otf2/module/read/job.hpp>
#include <muster/trace/matching/series.hpp>
#include <muster/trace/slice.hpp>

namespace muster::formats::otf2 {

/// Turns one location's records into events. Each record is a call of `begin`, perhaps of `field`, and then of one
/// that adds its events. They throw `Malformed`.
class EventBuilder {
public:
    struct Tally {
        std::uint64_t records = 0;
        /// Events that would have fallen before their predecessor, and by how much at most.
        std::uint64_t held = 0;
        trace::Time most_held = 0;
        std::uint64_t unknown_records = 0;
        std::uint64_t unknown_peers = 0;
        std::uint64_t unended_collectives = 0;
        /// Fields that cannot be told from their events.
        std::uint64_t altered_values = 0;
    };

    EventBuilder(Job& job, trace::Location location)
        : job_(&job), location_(location), next_numbers_(job.context()), share_(job.quota()) {}

    [[nodiscard]] const Job& job() const { return *job_; }
    [[nodiscard]] trace::Slice& slice() { return slice_; }
    [[nodiscard]] Tally tally() const;

    void begin(OTF2_TimeStamp tick, const OTF2_AttributeList* list) {
        const trace::Time time = job_->time_of(tick);
        if (time < time_) [[unlikely]] {
            ++tally_.held;
            tally_.most_held = std::max(tally_.most_held, wrapping_subtract(time_, time));
        }
        time_ = std::max(time_, time);
        list_ = list;
        attributes_.clear();
        undefined_keys_.clear();
        ++tally_.records;
    }
    void field(std::string_view key, const trace::AttributeValue& value) { attributes_.add(key, value); }
    /// A field that refers to a definition.
    void reference(const FieldType& type, std::uint64_t id) { field(type.key, job_->label(type.space, id)); }
    template <class Number>
    void field_unless_undefined(const FieldType& type, Number value) {
        if (value == undefined_field<Number>) {
            undefined_keys_.push_back(type.key);
        } else if constexpr (std::is_signed_v<Number>) {
            field(type.key, value);
        } else {
            type.space == Space::plain ? field(type.key, std::uint64_t{value}) : reference(type, value);
        }
    }
    void request(std::uint64_t id);

    void state(trace::Kind kind, OTF2_RegionRef region) {
        if (job_->is_rival(region) || !open_.empty()) [[unlikely]] {
            tell_apart(kind, job_->region(region), fields::region, region);
        }
        add(kind, job_->region(region), {});
    }
    void context_state(trace::Kind kind, OTF2_CallingContextRef context,
                       std::uint32_t distance = OTF2_UNDEFINED_UINT32);
    void buffer_flush(OTF2_TimeStamp stop);
    void message(trace::Kind kind, std::uint32_t peer, OTF2_CommRef comm, std::uint32_t tag, std::uint64_t bytes,
                 std::uint64_t request_id = OTF2_UNDEFINED_UINT64);
    void collective_begin();
    void collective_end(OTF2_CollectiveOp code, OTF2_CommRef comm, std::uint32_t root, std::uint64_t sent,
                        std::uint64_t received, std::optional<std::uint64_t> request_id = std::nullopt);
    void metric(OTF2_MetricRef id, std::span<const OTF2_Type> types, const OTF2_MetricValue* values);
    void parameter(OTF2_ParameterRef id, const trace::AttributeValue& value);
    /// In our own archives: an event that its marks describe.
    void stand_in(OTF2_StringRef name);
    /// `record` is a literal.
    void instant(std::string_view record);
    void unknown_record();

private:
    struct Draft {
        trace::Kind kind;
        trace::NameId name;
        trace::Detail detail;
        bool is_left_out = false;
    };
    struct Metric {
        struct Member {
            trace::NameId name;
            OTF2_Type type;
            double scale;
        };

        std::vector<Member> members;
        /// Those that tell it from others.
        trace::Attributes attributes;
    };

    void tell_apart(trace::Kind kind, trace::NameId name, const FieldType& type, std::uint32_t id);
    void add(trace::Kind kind, trace::NameId name, const trace::Detail& detail);
    void take_attributes(Draft& draft);
    void take_mark(Draft& draft, Mark mark, OTF2_Type type, OTF2_AttributeValue value);
    void take_attribute(trace::Kind kind, OTF2_AttributeRef id, OTF2_Type type, OTF2_AttributeValue value);
    [[nodiscard]] trace::NameId name_of(std::string_view literal, std::string_view category);
    [[nodiscard]] trace::Detail address(OTF2_CommRef comm, std::uint32_t peer, std::uint64_t bytes);
    [[nodiscard]] const Metric& metric_of(OTF2_MetricRef id);

    Job* job_;
    trace::Location location_;
    trace::Slice slice_;
    Tally tally_;

    trace::Time time_ = trace::earliest_time;
    const OTF2_AttributeList* list_ = nullptr;
    trace::Attributes attributes_;
    /// Of the record's fields that gave no attribute.
    std::vector<std::string_view> undefined_keys_;
    std::optional<trace::Time> collective_begin_;
    trace::Attributes begin_attributes_;
    /// In our own archives, each number follows the one before unless it is marked.
    trace::SeriesCounters next_numbers_;
    OpenRegions open_;
    DefinitionShare share_;

    // What the job has said, which spares its lock.
    std::unordered_map<const char*, trace::NameId> names_;
    std::unordered_map<OTF2_CommRef, Job::View> views_;
    std::unordered_map<OTF2_MetricRef, Metric> metrics_;
    std::unordered_map<OTF2_ParameterRef, trace::NameId> parameters_;
};

}  // namespace muster::formats::otf2
