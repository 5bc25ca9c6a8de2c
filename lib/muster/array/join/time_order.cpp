#include <muster/array/join/time_order.hpp>

#include <muster/array/conventions/meaning.hpp>
#include <muster/array/conventions/time_axis.hpp>
#include <muster/array/join/inspection.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/threads/parallel.hpp>

#include <mutex>

namespace muster::array {
namespace {

// Steps, ascending, and their times.
using Records = std::vector<std::pair<Step, std::optional<Instant>>>;

// What one source has along the time of one group.
struct Segment {
    std::size_t source = 0;
    const Variable* time = nullptr;
    /// Tiles of one set have the same.
    const Records* records = nullptr;
};

bool is_a_jobs_dump(const Source& source) {
    return source.contents().data_model == DataModel::whole && source.contents().identity.rank != no_rank;
}

// The segments of one group, in the order of the sources.
class Timeline {
public:
    Timeline(const Context& context, const Sources& sources, std::vector<Segment> segments)
        : context_(&context),
          sources_(&sources),
          segments_(std::move(segments)),
          units_(*TimeUnits::of(*segments_.front().time)) {
        for (const Segment& segment : segments_) {
            distinct_.try_emplace(segment.records, &segment);
        }
    }

    [[nodiscard]] const std::vector<Segment>& segments() const { return segments_; }
    [[nodiscard]] const Epoch& epoch() const { return units_.epoch(); }

    void require_one_epoch() const {
        const Segment& first = segments_.front();
        for (const Segment& segment : segments_) {
            if (segment.time != first.time && TimeUnits::of(*segment.time)->epoch() != epoch()) {
                const bool are_dates = epoch().calendar && TimeUnits::of(*segment.time)->epoch().calendar;
                fail(Fault::conflict, "{}: '{}' counts '{}', and in {} '{}'; {}", name_of(segment), segment.time->name,
                     units_text(*segment.time), name_of(first), units_text(*first.time),
                     are_dates ? "times of different calendars cannot be joined"
                               : "one cannot be converted to the other");
            }
        }
    }

    // Whether joining by the steps' own numbers would join equal times, and put them in order.
    [[nodiscard]] bool is_in_order() const {
        std::map<Step, std::optional<Instant>> times;
        for (const auto& [records, segment] : distinct_) {
            for (const auto& [step, instant] : *records) {
                if (step == no_step || times.try_emplace(step, instant).first->second != instant) {
                    return false;
                }
            }
        }
        const auto is_not_before = [](const auto& a, const auto& b) { return a.second >= b.second; };
        return distinct_.size() == 1 || std::ranges::adjacent_find(times, is_not_before) == times.end();
    }

    void collect_times(bool needs_all) {
        for (const Segment& segment : segments_) {
            if (distinct_.at(segment.records) != &segment) {
                continue;
            }
            for (const auto& [step, instant] : *segment.records) {
                if (instant) {
                    times_.push_back(*instant);
                } else if (needs_all) {
                    lose(segment, step);
                }
            }
        }
        std::ranges::sort(times_);
        times_.erase(std::unique(times_.begin(), times_.end()), times_.end());
    }

    [[nodiscard]] std::shared_ptr<const Renumbering> renumbering(const Segment& segment) {
        std::shared_ptr<const Renumbering>& known = renumberings_[segment.records];
        if (!known) {
            std::vector<std::pair<Step, Step>> pairs;
            for (const auto& [step, instant] : *segment.records) {
                if (instant) {
                    pairs.emplace_back(step, std::ranges::lower_bound(times_, *instant) - times_.begin());
                }
            }
            known = std::make_shared<const Renumbering>(std::move(pairs));
        }
        return known;
    }

    // A series is regular if at least half of its intervals are about the shortest. Months differ by a ninth.
    void note_gaps() const {
        std::vector<Instant> intervals;
        for (std::size_t i = 1; i < times_.size(); ++i) {
            intervals.push_back(times_[i] - times_[i - 1]);
        }
        if (intervals.size() < 2 || distinct_.size() < 2) {
            return;
        }
        const Instant shortest = std::ranges::min(intervals);
        const auto is_gap = [&](Instant interval) { return interval > shortest + shortest / 4 * 3; };
        const auto regular =
            std::ranges::count_if(intervals, [&](Instant one) { return one <= shortest + shortest / 8; });
        const auto gaps = std::ranges::count_if(intervals, is_gap);
        if (gaps > 0 && regular >= gaps && regular + gaps == std::ssize(intervals)) {
            const auto at = static_cast<std::size_t>(std::ranges::find_if(intervals, is_gap) - intervals.begin());
            context_->note(fmt::format("'{}' has a gap between {} and {}{}; a file may be missing",
                                       segments_.front().time->name, units_.text(times_[at]),
                                       units_.text(times_[at + 1]),
                                       gaps > 1 ? fmt::format(", and {} more", gaps - 1) : ""));
        }
    }

private:
    [[nodiscard]] const std::string& name_of(const Segment& segment) const {
        return (*sources_)[segment.source]->name();
    }

    void lose(const Segment& segment, Step step) const {
        context_->salvage_or_throw(Error(Fault::damaged,
                                         fmt::format("{}: {} has no value, so the record has no place among the others",
                                                     name_of(segment), describe(*segment.time, step)),
                                         "its writer may have been killed; --salvage leaves the record out"),
                                   "left out");
    }

    const Context* context_;
    const Sources* sources_;
    std::vector<Segment> segments_;
    TimeUnits units_;
    /// The first segment that has each.
    std::map<const Records*, const Segment*> distinct_;
    std::map<const Records*, std::shared_ptr<const Renumbering>> renumberings_;
    std::vector<Instant> times_;
};

class TimeJoiner {
public:
    TimeJoiner(const Context& context, const Sources& sources, const JoinOptions& options)
        : context_(&context), sources_(&sources), options_(&options), step_axes_(step_axes_of(sources)) {}

    TimeOrder run() {
        std::map<std::string, std::vector<Segment>> by_group = read_segments();
        order_sources(by_group);
        for (auto& [group, segments] : by_group) {
            Timeline timeline(*context_, *sources_, std::move(segments));
            // Runs that each count their seconds from 0 are the user's to put one after the other.
            if (options_->concat && !timeline.epoch().has_origin()) {
                continue;
            }
            timeline.require_one_epoch();
            if (options_->step_pattern.empty()) {
                number(group, timeline);
            }
        }
        return std::move(order_);
    }

private:
    // The files of one moment each may have it as a constant.
    [[nodiscard]] std::map<std::string, std::size_t, std::less<>> times_in(const Source& source) const {
        TimeFinder finder(step_axes_);
        const bool takes_constants = options_->concat && source.steps().empty();
        for (std::size_t number = 0; number < source.variables().size(); ++number) {
            if (const Variable& variable = source.variables()[number];
                variable.axes == 0 && variable.constant == takes_constants) {
                finder.consider(number, source.definition(number));
            }
        }
        return finder.found();
    }

    std::map<std::string, std::vector<Segment>> read_segments() {
        std::vector<std::vector<std::pair<std::string, Segment>>> found(sources_->size());
        parallel_for(*context_, sources_->size(), [&](std::size_t i) {
            const Source& source = *(*sources_)[i];
            if (source.contents().is_live || (is_a_jobs_dump(source) && !options_->concat)) {
                return;
            }
            for (const auto& [group, number] : times_in(source)) {
                if (const Records* records = read_records(source, number); !records->empty()) {
                    found[i].emplace_back(group, Segment{i, &source.definition(number), records});
                }
            }
        });
        std::map<std::string, std::vector<Segment>> by_group;
        for (const auto& own : found) {
            for (const auto& [group, segment] : own) {
                by_group[group].push_back(segment);
            }
        }
        return by_group;
    }

    const Records* read_records(const Source& source, std::size_t number) {
        const TimeUnits units = *TimeUnits::of(source.definition(number));
        const std::size_t size = source.variables()[number].type.size;
        const Series series = read_series(source, number);
        Records records;
        for (const Step step : source.steps_of(number)) {
            const auto found = std::ranges::lower_bound(series.steps, step);
            records.emplace_back(
                step,
                found == series.steps.end() || *found != step
                    ? std::nullopt
                    : units.instant_of(ByteView(series.values).subspan((found - series.steps.begin()) * size, size)));
        }
        const std::scoped_lock lock(mutex_);
        return &*records_.insert(std::move(records)).first;
    }

    // By the outermost group's time.
    void order_sources(const std::map<std::string, std::vector<Segment>>& by_group) {
        std::vector<Segment> segments = by_group.empty() ? std::vector<Segment>() : by_group.begin()->second;
        std::erase_if(segments, [](const Segment& segment) { return !segment.records->front().second; });
        std::ranges::stable_sort(segments, {}, [](const Segment& segment) { return *segment.records->front().second; });
        std::ranges::transform(segments, std::back_inserter(order_.by_time), &Segment::source);
    }

    void number(const std::string& group, Timeline& timeline) {
        const bool is_in_order = timeline.is_in_order();
        if (group.empty() && (!is_in_order || options_->concat)) {
            require_times_in_all(timeline);
        }
        order_.labels.resize(sources_->size());
        timeline.collect_times(!is_in_order);
        timeline.note_gaps();
        if (is_in_order) {
            return;
        }
        for (const Segment& segment : timeline.segments()) {
            const Source& source = *(*sources_)[segment.source];
            StepLabels& labels = order_.labels[segment.source];
            const std::shared_ptr<const Renumbering> renumbering = timeline.renumbering(segment);
            if (source.steps().empty()) {
                labels.constants = renumbering->label(no_step).value_or(no_step);
                continue;
            }
            labels.by_group[group] = renumbering;
            const bool has_own_numbers =
                source.steps().front() != 0 || source.steps().back() != std::ssize(source.steps()) - 1;
            if (source.contents().data_model == DataModel::whole && has_own_numbers &&
                !std::exchange(has_noted_, true)) {
                context_->omit(source.name() + ": the steps are numbered anew, in the order of their times");
            }
        }
    }

    void require_times_in_all(const Timeline& timeline) const {
        const std::vector<Segment>& segments = timeline.segments();
        for (std::size_t i = 0; i < sources_->size(); ++i) {
            if (!(*sources_)[i]->steps().empty() && !std::ranges::binary_search(segments, i, {}, &Segment::source)) {
                fail(Fault::conflict, "{}: its steps have no times, so they have no place among those of {}",
                     (*sources_)[i]->name(), (*sources_)[segments.front().source]->name());
            }
        }
    }

    const Context* context_;
    const Sources* sources_;
    const JoinOptions* options_;
    std::set<std::string, std::less<>> step_axes_;
    std::mutex mutex_;
    std::set<Records> records_;
    TimeOrder order_;
    bool has_noted_ = false;
};

}  // namespace

TimeOrder order_by_time(const Context& context, const Sources& sources, const JoinOptions& options) {
    const std::set<std::string, std::less<>> step_axes = step_axes_of(sources);
    TimeFinder finder(step_axes);
    for_each_definition(sources, [&](const Source& source, std::size_t variable) {
        finder.consider(variable, source.definition(variable));
    });
    return sources.size() < 2 || finder.found().empty() ? TimeOrder() : TimeJoiner(context, sources, options).run();
}

}  // namespace muster::array
