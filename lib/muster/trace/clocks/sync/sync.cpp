#include <muster/trace/clocks/sync/sync.hpp>

#include <muster/trace/clocks/shift_frames.hpp>
#include <muster/trace/clocks/sync/kernel_ends.hpp>
#include <muster/trace/clocks/sync/logical_clock.hpp>
#include <muster/trace/merge/sorter.hpp>

namespace muster::trace {
namespace {

void repair(const Trace& trace, const sync::Evidence& evidence, sync::Senders senders, SyncReport& report,
            const std::function<void(const Trace&)>& write) {
    const Context& context = trace.context();
    auto clock = std::make_unique<sync::LogicalClock>(trace, evidence, std::move(senders));
    auto sorter = std::make_unique<Sorter>(context, std::make_shared<Spill>(context));
    std::uint64_t done = 0;
    sorter->read([&](Slice& batch, std::size_t bytes) {
        const bool has_more = clock->fill(batch, bytes);
        context.progress(done += batch.events.size(), trace.event_count());
        if (!write) {
            batch.clear();
        }
        return has_more;
    });
    report.jumps = clock->jumps;
    report.cycles = clock->cycles;
    report.backward_after = clock->backward;
    Part part{.format = trace.format(),
              .definitions = trace.definitions(),
              .summary = sorter->summary(),
              .is_merged = true,
              .source = std::move(sorter)};
    for (const auto& [rank, delay] : clock->largest_delays) {
        part.definitions.corrections.push_back({.method = Correction::Method::shifted, .rank = rank, .most = delay});
        report.largest_delay = std::max(report.largest_delay, delay);
    }
    clock.reset();
    if (write) {
        write(merge_parts(context, [&](const Context&, const AddPart& add) { add(std::move(part)); }));
    }
}

void describe_shifts(SyncReport& report, const std::map<Rank, Extent>& spans) {
    for (ClockEstimate& clock : report.clocks) {
        if (const auto shift = report.plan.find(clock.rank); shift != report.plan.end()) {
            const Extent& span = spans.at(clock.rank);
            clock.offset = shift->second.map(span.first) - span.first;
            clock.drift = static_cast<double>(shift->second.map(span.last) - span.last - clock.offset) /
                          std::max(static_cast<double>(distance(span.first, span.last)), 1.0);
        }
    }
}

}  // namespace

SyncReport synchronise(const Trace& trace, const std::function<void(const Trace&)>& write) {
    constexpr int most_fits = 5;
    const std::vector<Rank> ranks = ranks_of(trace.definitions());
    sync::Bounds bounds(trace.context(), *trace.summary());
    sync::Evidence evidence = gather_evidence(trace, {}, bounds, {.is_first = true});
    SyncReport report{.messages = evidence.messages,
                      .backward_before = evidence.backward,
                      .early_collectives_before = evidence.early_collectives};

    // Offsets can break bounds of collectives that did not matter before, which the next fit then knows.
    sync::Fit fit;
    for (int fits = 0; fits == 0 || (fits < most_fits && fit.meets_all_bounds && evidence.early_collectives > 0);
         ++fits) {
        const bool was_unmoved = fit.plan.empty();
        fit = fit_clocks(ranks, bounds);
        if (!fit.plan.empty() || !was_unmoved) {
            // If the logical clock is likely to follow, this pass spares it one of its own.
            const bool foresees_repair = !fit.meets_all_bounds || !bounds.is_complete();
            evidence = {};
            evidence = gather_evidence(trace, fit.plan, bounds, {.keeps_senders = foresees_repair});
        }
    }
    if (!bounds.is_complete() && !fit.plan.empty()) {
        trace.context().note("not all pairs of ranks fit in --memory; with more, the offsets may come out closer");
    }
    if (bounds.links().empty()) {
        align_kernel_ends(trace, fit);
    }
    if (evidence.is_consistent()) {
        evidence.senders.reset();
    } else if (!evidence.senders) {
        evidence = gather_evidence(trace, fit.plan, bounds, {.keeps_senders = true});
    }
    report.clocks = std::move(fit.clocks);
    report.plan = std::move(fit.plan);
    describe_shifts(report, bounds.spans());

    const bool shifts = !report.plan.empty() && (write || evidence.senders);
    const std::optional<Trace> moved = shifts ? std::optional(shifted(trace, report.plan)) : std::nullopt;
    if (evidence.senders) {
        repair(moved ? *moved : trace, evidence, std::move(*evidence.senders), report, write);
    } else if (write) {
        write(moved ? *moved : trace);
    }
    return report;
}

}  // namespace muster::trace
