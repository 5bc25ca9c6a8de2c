#include <muster/formats/trace/perfetto/entry_point.hpp>

#include <muster/base/memory/paged_map.hpp>
#include <muster/formats/trace/occurrence.hpp>
#include <muster/formats/trace/perfetto/module/packets.hpp>
#include <muster/formats/trace/viewer/plan.hpp>
#include <muster/trace/attributes.hpp>

#include <fmt/core.h>

#include <bit>

namespace muster::formats::perfetto {
namespace {

using trace::Kind;
using viewer::Cue;
using viewer::Tag;

class PerfettoSink final : public trace::Sink {
public:
    PerfettoSink(const Context& context, const trace::Definitions& definitions, OutputFile& output)
        : context_(&context),
          definitions_(&definitions),
          omissions_(context, output.name(), "Perfetto"),
          plan_(context, definitions, viewer::Plan::Flows::as_tips),
          packets_(context, definitions, output),
          quota_(context, "arrows of the slices that are open at one time", 32),
          counters_(context) {}

    Commit prepare(trace::SlicePointer slice) override { return plan_.prepare(slice); }

    void finish() override {
        plan_.finish();
        choose_origin();
        for (const auto& [location, tracks] : plan_.locations()) {
            add_location(tracks);
        }
        while (const std::shared_ptr<const viewer::Sheet> sheet = plan_.next()) {
            write(*sheet);
        }
        packets_.write_deferred();
        for (const auto& [location, thread] : threads_) {
            omissions_.drop("open ends of states that arrows lead to, which now end with the trace",
                            thread.unleft.size());
            for (auto enter = thread.unleft.rbegin(); enter != thread.unleft.rend(); ++enter) {
                write_end({.track = thread.tracks[0], .time = plan_.extent().last}, *enter);
            }
        }
        omissions_.report();
    }

private:
    struct Thread {
        Track process;
        std::string name;
        /// Its own, and then the side tracks.
        std::vector<Track> tracks;
        /// The states that are never left and need an end for an arrow, and those inside them.
        std::vector<Tag> unleft;
    };
    struct Counter {
        trace::Location location;
        trace::NameId name;
        auto operator<=>(const Counter&) const = default;
    };

    void choose_origin() {
        const trace::Extent& extent = plan_.extent();
        if (extent.first >= 0) {
            return;
        }
        if (!trace::checked_sum(extent.last, -(extent.first + 1))) {
            throw Error(Fault::limit, "Perfetto cannot hold a trace of over 292 years");
        }
        packets_.count_from(extent.first);
        context_->omit(
            fmt::format("Perfetto has no times before 0, so they count from {}", trace::seconds_text(extent.first)));
    }

    // Pids and tids share their numbers, and 0 is the idle task's. A process's first thread has its pid.
    void add_location(const viewer::Tracks::OfLocation& tracks) {
        const trace::LocationInfo& info = tracks.info;
        const auto [rank, number] = info.location;
        const bool is_first = threads_.empty() || threads_.rbegin()->first.rank != rank;
        const auto tid = static_cast<std::int32_t>(threads_.size() + 1);
        Thread thread{.name = info.name.empty() ? fmt::format("thread {}", number) : info.name};
        if (is_first) {
            // Viewers sort by pid or by name, so both ascend.
            const std::size_t digits = std::to_string(plan_.locations().rbegin()->first.rank).size();
            thread.process = packets_.add_process(
                pid_ = tid, fmt::format("rank {:0{}}{}{}", rank, digits, info.host.empty() ? "" : " on ", info.host));
        } else {
            thread.process = threads_.rbegin()->second.process;
        }
        thread.tracks.push_back(packets_.add_thread(pid_, tid, thread.name));
        for (std::size_t side = 1; side <= tracks.sides.size(); ++side) {
            thread.tracks.push_back(
                packets_.add_track(thread.process, fmt::format("{}, overlap {}", thread.name, side), false));
        }
        threads_.emplace(info.location, std::move(thread));
    }

    void write(const viewer::Sheet& sheet) {
        const trace::Slice& slice = *sheet.slice;
        for (const trace::Run& run : slice.runs) {
            Thread& thread = threads_.at(run.location);
            for (std::uint32_t at = run.begin; at < run.end; ++at) {
                const trace::Event& event = slice.events[at];
                write(
                    thread,
                    {run.location, event.time, event.kind(), event.name, slice.detail(event), slice.attributes(event)},
                    sheet.cues[at], sheet.first_tag + at);
            }
        }
    }

    void write(Thread& thread, const Occurrence& event, const Cue& cue, Tag tag) {
        const TrackEvent common{.track = thread.tracks[cue.track],
                                .time = event.time,
                                .turn = cue.turn,
                                .name = event.name,
                                .attributes = event.attributes};
        const bool is_alone = cue.form == Cue::Form::alone;
        if (event.kind == Kind::enter) {
            write_begin(common, tag);
            if (cue.form != Cue::Form::plain && (!thread.unleft.empty() || late_tips_.contains(tag))) {
                thread.unleft.push_back(tag);
            }
        } else if (event.kind == Kind::leave && !is_alone) {
            write_end(common, cue.link);
        } else if (event.kind == Kind::counter) {
            write_counter(thread, event, cue);
        } else if (event.kind == Kind::flow && !is_alone) {
            omissions_.drop("names, times and attributes of flows, which are tied to their states");
        } else {
            write_instant(common, event, tag);
        }
    }

    // Perfetto draws an arrow from the first event that has its id to the second.
    void write_begin(TrackEvent begin, Tag tag) {
        tips_.clear();
        while (const std::optional<viewer::Arrows::Tip> tip = plan_.arrows().take_tip(tag)) {
            (tip->is_late ? late_tips_[tag] : tips_).push_back(tip->id);
            late_count_ += tip->is_late ? 1 : 0;
            quota_.require(late_count_ + 2 * late_tips_.size() + tips_.size());
        }
        begin.type = EventType::begin;
        begin.fallback = "state";
        begin.flows = tips_;
        packets_.add(begin);
    }

    void write_end(TrackEvent end, Tag enter) {
        const auto late = late_tips_.extract(enter);
        end.type = EventType::end;
        if (late) {
            end.flows = late.mapped();
            late_count_ -= end.flows.size();
        }
        packets_.add(end);
    }

    void write_instant(TrackEvent instant, const Occurrence& event, Tag tag) {
        instant.type = EventType::instant;
        instant.fallback = trace::kind_names[static_cast<std::size_t>(event.kind)];
        fields_.clear();
        if (event.kind == Kind::leave) {
            fields_.add("kind", instant.fallback);
        } else if (is_communication(event.kind)) {
            instant.is_renamed = plan_.names_a_state(event.name);
            add_fields(event);
        }
        arguments_.clear();
        arguments_.append(fields_.bytes());
        arguments_.append(event.attributes);
        instant.attributes = arguments_;

        tips_.clear();
        while (const std::optional<viewer::Arrows::Tip> tip = plan_.arrows().take_tip(tag)) {
            tips_.push_back(tip->id);
            quota_.require(late_count_ + tips_.size());
        }
        const trace::MessageKey key = trace::MessageKey::of(event.location.rank, event.kind, event.detail);
        const bool has_arrow = is_message(event.kind) && key.can_match();
        const std::uint64_t message = has_arrow ? plan_.arrows().id_of(key) : 0;
        if (has_arrow && event.kind == Kind::send) {
            tips_.push_back(message);
        } else if (has_arrow) {
            instant.ending_flows = {&message, 1};
        }
        instant.flows = tips_;
        packets_.add(instant);
    }

    void add_fields(const Occurrence& event) {
        const trace::Detail& detail = event.detail;
        if (plan_.names_a_state(event.name)) {
            fields_.add("name", std::string_view(definitions_->names[event.name].text));
        }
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

    void write_counter(const Thread& thread, const Occurrence& event, const Cue& cue) {
        std::optional<Track>& track = counters_.at({event.location, event.name});
        if (const std::string& name = definitions_->names[event.name].text; !track) {
            track = packets_.add_track(
                thread.process, cue.form == Cue::Form::shared ? fmt::format("{} ({})", name, thread.name) : name, true);
        }
        const std::uint64_t bits = event.detail.number;
        const auto type = static_cast<trace::CounterType>(event.detail.variant);
        TrackEvent sample{.type = EventType::counter,
                          .track = *track,
                          .time = event.time,
                          .turn = cue.turn,
                          .value = static_cast<std::int64_t>(bits)};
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
    viewer::Plan plan_;
    Packets packets_;
    Quota quota_;
    /// Of the latest process.
    std::int32_t pid_ = 0;
    std::map<trace::Location, Thread> threads_;
    std::vector<std::uint64_t> tips_;
    /// By the enters of the states whose ends get them.
    std::map<Tag, std::vector<std::uint64_t>> late_tips_;
    std::uint64_t late_count_ = 0;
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
