#include <muster/trace/analysis/waits/analysis.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/analysis/waits/blame.hpp>
#include <muster/trace/analysis/waits/call_scan.hpp>
#include <muster/trace/analysis/waits/kernel_scan.hpp>
#include <muster/trace/clocks/sync/sync.hpp>

namespace muster::trace::waits {
namespace {

constexpr std::uint64_t longest_sum = std::uint64_t{1} << 61U;

// One reading of a trace.
struct Reading {
    std::unique_ptr<History> history;
    bool clocks_disagree = false;
    bool has_partners = false;
    std::vector<std::string> notes;
};

Reading read_history(const Trace& trace, bool may_be_repaired) {
    Reading reading{.history = std::make_unique<History>(trace)};
    Dependencies dependencies(trace.context());
    {
        Messages messages(trace.context(), dependencies);
        Collectives collectives(trace);
        if (has_communication(trace) || has_mpi_calls(trace)) {
            scan_calls(trace, *reading.history, messages, collectives, may_be_repaired);
        }
        if (const GpuNames names(trace.definitions()); names.has(GpuWork::communication)) {
            scan_kernels(trace, names, *reading.history, collectives);
        }
        collectives.resolve(dependencies);
        reading.clocks_disagree = messages.backward + collectives.early > 0;
        reading.has_partners = messages.matched + collectives.found > 0;
        for (const auto& [count, what] :
             {std::pair(messages.lone_receives, "receives without a send, whose waits are not known"),
              {messages.bare_receives, "receives in no state, whose waits are not known"},
              {collectives.lone_kernels, "NCCL kernels that go with none of another rank, whose waits are not known"},
              {collectives.doubtful, "collectives that are left out, since their calls do not overlap in time"}}) {
            reading.notes.insert(reading.notes.end(), count > 0 ? 1 : 0, fmt::format("{}: {}", what, count));
        }
    }
    if (!reading.clocks_disagree) {
        dependencies.make_waits(*reading.history);
    }
    return reading;
}

// Nothing if no clock has moved.
std::optional<Trace> with_clocks_repaired(const Trace& trace) {
    std::optional<Trace> repaired;
    const SyncReport report = synchronise(trace, [&](const Trace& result) { repaired = result; });
    if (report.plan.empty() && report.jumps == 0) {
        return std::nullopt;
    }
    Time offset = 0;
    Time uncertainty = 0;
    for (const ClockEstimate& clock : report.clocks) {
        offset = std::max(offset, std::abs(clock.offset));
        uncertainty = std::max(uncertainty, clock.offset != 0 ? clock.uncertainty.value_or(0) : 0);
    }
    trace.context().note(
        fmt::format("the clocks disagree by up to {} s, so they are repaired first, as 'muster trace "
                    "sync' does{}",
                    seconds_text(offset),
                    uncertainty > 0 ? "; each wait may still be off by " + seconds_text(uncertainty) + " s" : ""));
    if (report.messages > 0) {
        note_outcome(trace.context(), report);
    }
    return repaired;
}

class Summation {
public:
    Summation(History& history, const Filter& filter, const Options& options, Analysis& result)
        : history_(&history),
          filter_(&filter),
          options_(&options),
          result_(&result),
          profiles_(history),
          joins_(history),
          from_(std::max(filter.window.first, history.run().first)),
          to_(std::max(from_, filter.window.last < history.run().last ? filter.window.last + 1 : history.run().last)) {
        if (distance(history.run().first, history.run().last) > longest_sum) {
            fail(Fault::limit, "the trace lasts for over 73 years, so some of its times must be wrong");
        }
        result.run_time = distance(from_, to_);
        result.is_filtered = !filter.is_everything();
        result.by_activity.resize(history.activities.size());
    }

    void run() {
        for (LineId id = 0; id < history_->lines.size(); ++id) {
            if (history_->lines[id].communicates) {
                add_line(id);
            }
        }
        add_shares(&TimeSums::caused, result_->causes, [this](RankTimes& times) {
            trace_back(
                *history_, profiles_, [this](const Line& line, const Wait& wait) { return counted(line, wait); },
                times);
        });
        add_shares(&TimeSums::critical, result_->critical_path, [this](RankTimes& times) {
            follow_critical_path(*history_, profiles_, joins_,
                                 [&](LineId id, Time from, Time to) { add_to_path(id, from, to, times); });
        });
        find_efficiency();
    }

private:
    [[nodiscard]] std::uint64_t in_window(Time from, Time to) const {
        return std::max(from, from_) < std::min(to, to_) ? distance(std::max(from, from_), std::min(to, to_)) : 0;
    }

    [[nodiscard]] std::uint64_t counted(const Line& line, const Wait& wait) const {
        constexpr std::array kinds{Kind::recv, Kind::send, Kind::collective};
        const Event event{.name = history_->activities[wait.call].name,
                          .packed = Event::pack(kinds.at(static_cast<std::size_t>(wait.kind)))};
        return filter_->admits(event) && filter_->admits(line.location) ? in_window(wait.start, wait.end) : 0;
    }

    void add_line(LineId id) {
        const Line& line = history_->lines[id];
        if (!filter_->admits(line.location)) {
            return;
        }
        Analysis::OfRank& own = result_->ranks[line.location.rank];
        result_->thread_time += in_window(line.begin, line.end);
        for (std::size_t at = 0; at < line.waits.size(); ++at) {
            const Wait wait = line.waits[at];
            const std::uint64_t time = counted(line, wait);
            for (TimeSums* const sums : {&result_->total, &own.sums, &result_->by_activity[wait.call]}) {
                sums->waits.at(static_cast<std::size_t>(wait.kind)) += time;
            }
            if (time > 0 && options_->lists_waits) {
                result_->listed.add({std::max(wait.start, from_), line.location, time,
                                     history_->lines[wait.partner].location.rank, wait.call, wait.kind});
            }
        }
        if (result_->total.waited() > longest_sum) {
            fail(Fault::limit, "the waits come to over 73 years, so some of the trace's times must be wrong");
        }
    }

    std::uint64_t time_in_mpi(LineId id) {
        const Line& line = history_->lines[id];
        std::uint64_t sum = 0;
        profiles_.for_each_stretch(
            id, std::max(from_, line.begin), std::min(to_, line.end), [&](const Stretch& stretch, std::int64_t time) {
                sum += stretch.communicates != 0 || stretch.activity == Activities::start_up ? time : 0;
            });
        return sum;
    }

    // While a rank's first thread waits for another, that stands for it.
    std::uint64_t time_outside_mpi(LineId first) {
        const std::deque<Line>& lines = history_->lines;
        std::uint64_t inside = time_in_mpi(first);
        for (std::optional<LineId> joined = joins_.last_joined(first, latest_time); joined;
             joined = joins_.last_joined(first, lines[*joined].begin)) {
            inside += time_in_mpi(*joined);
        }
        const std::uint64_t life = in_window(lines[first].begin, lines[first].end);
        return life - std::min(inside, life);
    }

    // Of all ranks, since the balance of a few says nothing about the run.
    void find_efficiency() {
        double sum = 0;
        double most = 0;
        const auto count = static_cast<double>(joins_.first_threads().size());
        for (const auto& [rank, first] : joins_.first_threads()) {
            const std::uint64_t outside = time_outside_mpi(first);
            sum += static_cast<double>(outside);
            most = std::max(most, static_cast<double>(outside));
            if (const auto own = result_->ranks.find(rank); own != result_->ranks.end()) {
                own->second.outside_mpi = outside;
            }
        }
        if (most > 0) {
            result_->efficiency = {.load_balance = sum / count / most,
                                   .communication = most / static_cast<double>(result_->run_time)};
        }
    }

    void add_shares(std::uint64_t TimeSums::* member, Shares& shares, const std::function<void(RankTimes&)>& find) {
        const Trace& trace = result_->trace;
        RankTimes times(trace.context(), ranks_of(trace.definitions()).size(), history_->activities.size());
        find(times);
        times.for_each([&](Rank rank, ActivityId activity, Total sum) {
            const auto time = static_cast<std::uint64_t>(sum);
            for (TimeSums* const sums :
                 {&result_->total, &result_->ranks[rank].sums, &result_->by_activity[activity]}) {
                sums->*member += time;
            }
            shares.add({time, rank, activity});
        });
    }

    void add_to_path(LineId id, Time from, Time to, RankTimes& times) {
        if (in_window(from, to) == 0) {
            return;
        }
        const Location location = history_->lines[id].location;
        const RankTimes::Row row(times, location.rank);
        profiles_.for_each_stretch(id, std::max(from, from_), std::min(to, to_),
                                   [&](const Stretch& stretch, std::int64_t time) { row.add(stretch.activity, time); });
        if (options_->on_path) {
            options_->on_path(location, std::max(from, from_), std::min(to, to_));
        }
    }

    History* history_;
    const Filter* filter_;
    const Options* options_;
    Analysis* result_;
    Profiles profiles_;
    Joins joins_;
    /// The part of the run that the filter's window holds.
    Time from_;
    Time to_;
};

std::string lack_in(const Trace& trace) {
    const bool has_any = has_communication(trace) || GpuNames(trace.definitions()).has(GpuWork::communication);
    return !has_any ? "the trace has no messages or collectives, so it shows no waiting"
           : ranks_of(trace.definitions()).size() == 1
               ? "the trace has only one rank, so it does not show whom that waits for"
               : "none of the trace's messages and collectives has a partner in it, so it shows no waiting";
}

}  // namespace

void TimeSums::include(const TimeSums& other) {
    std::ranges::transform(waits, other.waits, waits.begin(), std::plus());
    caused += other.caused;
    critical += other.critical;
}

Analysis::Analysis(const Trace& original, const Filter& filter, const Options& options)
    : trace(original), causes(original.context()), critical_path(original.context()), listed(original.context()) {
    const auto repair = [&] {
        const std::optional<Trace> repaired = with_clocks_repaired(original);
        is_repaired = repaired.has_value();
        trace = repaired.value_or(original);
    };
    // Kernels cannot be put together before their clocks agree, and so cannot show that they do not.
    const bool repairs_first = GpuNames(original.definitions()).has(GpuWork::communication);
    if (repairs_first) {
        repair();
    }
    Reading reading = read_history(trace, !repairs_first);
    if (reading.clocks_disagree && !repairs_first) {
        reading = {};
        repair();
        reading = read_history(trace, false);
    }
    if (reading.clocks_disagree) {
        throw Error(Fault::conflict, "no repair of the clocks lets all messages be sent before they are received",
                    "some must be wrongly matched; 'muster trace stats --by pair' shows between which ranks");
    }
    if (!reading.has_partners || reading.history->run().events == 0) {
        lack = lack_in(trace);
        return;
    }
    std::ranges::for_each(reading.notes, [&](const std::string& note) { original.context().note(note); });
    Summation(*reading.history, filter, options, *this).run();
    activities.emplace(std::move(reading.history->activities));
    if (thread_time == 0) {
        lack = "the filter leaves none of the time in which ranks communicate";
    }
}

}  // namespace muster::trace::waits
