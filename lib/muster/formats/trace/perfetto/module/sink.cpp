#include <muster/formats/trace/perfetto/entry_point.hpp>

#include <muster/base/memory/paged_map.hpp>
#include <muster/container/checksum.hpp>
#include <muster/formats/trace/occurrence.hpp>
#include <muster/formats/trace/perfetto/module/timeline.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/matching/message_matcher.hpp>

#include <fmt/core.h>

#include <bit>

namespace muster::formats::perfetto {
namespace {

using trace::Kind;

// Both ends come to the same id without meeting.
std::uint64_t flow_of(const trace::MessageKey& key) {
    const std::array<std::int64_t, 5> words{key.sender, key.receiver, key.tag, key.communicator,
                                            static_cast<std::int64_t>(key.sequence)};
    return container::checksum({reinterpret_cast<const std::uint8_t*>(words.data()), sizeof words});
}

class PerfettoSink final : public trace::Sink {
public:
    PerfettoSink(const Context& context, const trace::Definitions& definitions, OutputFile& output)
        : context_(&context),
          definitions_(&definitions),
          omissions_(context, output.name(), "Perfetto"),
          packets_(definitions, output),
          quota_(trace::quota_for_following(context)),
          counters_(context) {
        for (const trace::LocationInfo& info : definitions.locations) {
            add_location(info);
        }
    }

    Commit prepare(trace::SlicePointer slice) override {
        return [this, slice = std::move(slice)] { write(*slice); };
    }

    void finish() override {
        for (auto& [location, timeline] : timelines_) {
            omissions_.drop("open ends of states, which now end with the trace",
                            timeline.close_all(last_time_.value_or(0)));
        }
        omissions_.report();
    }

private:
    struct Process {
        std::int32_t pid;
        Track track;
    };
    struct Counter {
        trace::Location location;
        trace::NameId name;
        auto operator<=>(const Counter&) const = default;
    };

    // Pids and tids share their numbers, and 0 is the idle task's. A process's first thread has its pid.
    Timeline& add_location(const trace::LocationInfo& info) {
        const auto [rank, thread] = info.location;
        const auto [process, is_new] = processes_.try_emplace(rank, Process{.pid = ++last_id_});
        if (is_new) {
            // Viewers sort by pid or by name, so both ascend.
            const std::size_t digits =
                std::to_string(definitions_->locations.empty() ? 0 : definitions_->locations.back().location.rank)
                    .size();
            process->second.track = packets_.add_process(
                last_id_, fmt::format("rank {:0{}}{}{}", rank, digits, info.host.empty() ? "" : " on ", info.host));
        }
        std::string name = info.name.empty() ? fmt::format("thread {}", thread) : info.name;
        const Track track = packets_.add_thread(process->second.pid, last_id_, name);
        return timelines_
            .try_emplace(info.location, packets_, process->second.track, track, std::move(name), open_weight_)
            .first->second;
    }

    void write(const trace::Slice& slice) {
        if (const trace::Time first = slice.first_time(); !last_time_ && first < 0) {
            packets_.count_from(origin_ = first);
            context_->omit(
                fmt::format("Perfetto has no times before 0, so they count from {}", trace::seconds_text(first)));
        }
        last_time_ = slice.last_time();
        if (!trace::checked_sum(*last_time_, -(origin_ + 1))) {
            throw Error(Fault::limit, "Perfetto cannot hold a trace of over 292 years");
        }
        for (const trace::Run& run : slice.runs) {
            const auto known = timelines_.find(run.location);
            Timeline& timeline = known == timelines_.end() ? add_location({run.location}) : known->second;
            for (const trace::Event& event : slice.events_of(run)) {
                write(timeline, {run.location, event.time, event.kind(), event.name, slice.detail(event),
                                 slice.attributes(event)});
            }
        }
        quota_.require(open_weight_);
    }

    void write(Timeline& timeline, const Occurrence& event) {
        const auto phase = static_cast<trace::FlowPhase>(event.detail.variant);
        if (event.kind == Kind::enter) {
            timeline.enter(event.time, event.name, event.attributes);
        } else if (event.kind == Kind::counter) {
            write_counter(timeline, event);
        } else if (event.kind == Kind::flow && timeline.tie(event.detail.number, phase)) {
            omissions_.drop("names, times and attributes of flows, which are tied to their states");
        } else if (event.kind != Kind::leave || !timeline.leave(event.time, event.name, event.attributes)) {
            write_instant(timeline, event);
        }
    }

    void write_instant(Timeline& timeline, const Occurrence& event) {
        const trace::Detail& detail = event.detail;
        const std::string_view kind = trace::kind_names[static_cast<std::size_t>(event.kind)];
        TrackEvent instant{.type = EventType::instant, .time = event.time, .name = event.name, .fallback = kind};
        fields_.clear();
        if (event.kind == Kind::leave) {
            fields_.add("kind", kind);
        } else if (is_communication(event.kind)) {
            add_fields(event);
        }
        arguments_.clear();
        arguments_.append(fields_.bytes());
        arguments_.append(event.attributes);
        instant.attributes = arguments_;

        const trace::MessageKey key = trace::MessageKey::of(event.location.rank, event.kind, detail);
        const std::uint64_t flow = is_message(event.kind) ? flow_of(key) : detail.number;
        if (event.kind == Kind::flow || (is_message(event.kind) && key.can_match())) {
            const bool ends = event.kind == Kind::flow
                                  ? static_cast<trace::FlowPhase>(detail.variant) == trace::FlowPhase::end
                                  : event.kind == Kind::recv;
            (ends ? instant.ending_flows : instant.flows) = {&flow, 1};
        }
        timeline.add_instant(instant);
    }

    void add_fields(const Occurrence& event) {
        const trace::Detail& detail = event.detail;
        for (const auto& [key, number] :
             {std::pair<const char*, std::int64_t>(is_message(event.kind) ? "peer" : "root", detail.peer),
              {"tag", detail.tag},
              {"bytes", detail.bytes}}) {
            if (number != trace::unknown) {
                fields_.add(key, number);
            }
        }
        if (detail.communicator != 0) {
            fields_.add("comm", std::string_view(definitions_->communicators[detail.communicator].key));
        }
        if (event.kind == Kind::collective && trace::operation_of(definitions_->names[event.name].text) !=
                                                  static_cast<trace::Operation>(detail.variant)) {
            fields_.add("op", trace::operation_names[detail.variant]);
        }
        if (detail.lead != 0) {
            fields_.add("duration_ns", detail.lead);
        }
    }

    void write_counter(const Timeline& timeline, const Occurrence& event) {
        std::optional<Track>& track = counters_.at({event.location, event.name});
        if (const std::string& name = definitions_->names[event.name].text; !track) {
            track = packets_.add_track(
                timeline.process(), event.location.thread == 0 ? name : fmt::format("{} ({})", name, timeline.name()),
                true);
        }
        const std::uint64_t bits = event.detail.number;
        const auto type = static_cast<trace::CounterType>(event.detail.variant);
        TrackEvent sample{
            .type = EventType::counter, .track = *track, .time = event.time, .value = static_cast<std::int64_t>(bits)};
        if (type == trace::CounterType::float64) {
            sample.value = std::bit_cast<double>(bits);
        } else if (type == trace::CounterType::uint64 && bits > INT64_MAX) {
            alter(omissions_, {.what = "counters of 2^63 and more", .remedy = "rounded"}, event);
            sample.value = static_cast<double>(bits);
        }
        omissions_.drop("attributes of counters", event.attributes.empty() ? 0 : 1);
        omissions_.drop("categories of counters", definitions_->names[event.name].category.empty() ? 0 : 1);
        packets_.add(sample);
    }

    const Context* context_;
    const trace::Definitions* definitions_;
    Omissions omissions_;
    Packets packets_;
    Quota quota_;
    std::uint64_t open_weight_ = 0;
    std::int32_t last_id_ = 0;
    trace::Time origin_ = 0;
    std::optional<trace::Time> last_time_;
    std::map<trace::Rank, Process> processes_;
    std::map<trace::Location, Timeline> timelines_;
    PagedMap<Counter, std::optional<Track>> counters_;
    trace::Attributes fields_;
    Bytes arguments_;
};

}  // namespace

trace::Sink* muster_create_perfetto_sink(const Context& context, const trace::Definitions& definitions,
                                         OutputFile& output) {
    return std::make_unique<PerfettoSink>(context, definitions, output).release();
}

}  // namespace muster::formats::perfetto
