#include <muster/trace/clocks/shift_frames.hpp>

#include <muster/trace/merge/parts.hpp>
#include <muster/trace/merge/sorter.hpp>
#include <muster/trace/native/rebase.hpp>

namespace muster::trace {
namespace {

// Every event moves alike, so the order stands.
class Translated : public Source {
public:
    Translated(Trace trace, Time offset) : trace_(std::move(trace)), clock_({{.at = 0, .offset = offset}}) {}

    std::vector<Lane> lanes(const Window& window) override {
        Window original = window;
        original.first = window.first == earliest_time ? earliest_time : clock_.first_reaching(window.first);
        original.last = window.last == latest_time ? latest_time : clock_.first_reaching(window.last);
        return {{.has_large_slices = true, .open = [this, original](std::size_t) {
                     return transform(trace_.read(original), [this](Slice& slice) {
                         for (const Run& run : slice.runs) {
                             Time floor = earliest_time;
                             apply_clock(clock_, slice, run, floor);
                         }
                     });
                 }}};
    }

private:
    Trace trace_;
    ClockMap clock_;
};

void translate(const Trace& trace, Time offset, Part& part) {
    part.summary = shifted_summary(*trace.summary(), offset);
    part.is_seekable = trace.is_seekable();
    part.source = std::make_unique<Translated>(trace, offset);
}

void sort_anew(const Context& context, const Trace& trace, const ShiftPlan& plan, Part& part) {
    auto sorter = std::make_unique<Sorter>(context, std::make_shared<Spill>(context));
    const StreamPointer stream = trace.read();
    std::unordered_map<Location, Time, LocationHash> floors;
    std::map<Rank, std::uint64_t> held;
    std::uint64_t done = 0;
    sorter->read([&](Slice& batch, std::size_t bytes) {
        while (batch.size_in_bytes() < bytes) {
            const SliceTask task = stream->next();
            if (!task) {
                return false;
            }
            const SlicePointer slice = task();
            for (const Run& run : slice->runs) {
                if (const auto shift = plan.find(run.location.rank); shift != plan.end()) {
                    held[shift->first] +=
                        map_times(*slice, run, floors.try_emplace(run.location, earliest_time).first->second,
                                  [&](Time time) { return shift->second.map(time); });
                }
                batch.add(run.location, *slice, slice->events_of(run));
            }
            context.progress(done += slice->events.size(), trace.event_count());
        }
        return true;
    });
    std::uint64_t all_held = 0;
    for (const auto& [rank, count] : held) {
        if (count > 0) {
            part.definitions.corrections.push_back({.method = Correction::Method::held, .rank = rank, .count = count});
            all_held += count;
        }
    }
    if (all_held > 0) {
        context.note("events held at their predecessor's time, since the offsets fall faster than time runs: " +
                     std::to_string(all_held));
    }
    part.summary = sorter->summary();
    part.source = std::move(sorter);
}

}  // namespace

Trace shifted(const Trace& trace, const ShiftPlan& plan) {
    const std::vector<Rank> ranks = ranks_of(trace.definitions());
    Part part{.format = trace.format(), .definitions = trace.definitions(), .is_merged = true};
    std::ranges::copy(corrections_of(plan, ranks, *trace.summary()), std::back_inserter(part.definitions.corrections));
    return merge_parts(trace.context(), [&](const Context& context, const AddPart& add) {
        if (const std::optional<Time> offset = common_offset(plan, ranks)) {
            translate(trace, *offset, part);
        } else {
            sort_anew(context, trace, plan, part);
        }
        add(std::move(part));
    });
}

bool shift_frames(const Trace& trace, const InputPointer& input, const ShiftPlan& plan, OutputFile& output) {
    const std::vector<Rank> ranks = ranks_of(trace.definitions());
    const std::optional<Time> offset = common_offset(plan, ranks);
    if (offset) {
        // The corrected times must fit too, and not only the stored ones.
        static_cast<void>(shifted_summary(*trace.summary(), *offset));
        native::rebase(trace.context(), input, *offset, corrections_of(plan, ranks, *trace.summary()), output);
    }
    return offset.has_value();
}

}  // namespace muster::trace
