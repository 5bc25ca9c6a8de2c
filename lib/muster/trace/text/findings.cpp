#include <muster/trace/text/findings.hpp>

#include <muster/base/text/text_width.hpp>

#include <fmt/core.h>

namespace muster::trace {
namespace {

class Findings {
public:
    explicit Findings(const waits::Analysis& analysis) : analysis_(&analysis) {}

    std::vector<std::string> sentences() {
        const waits::TimeSums& total = analysis_->total;
        if (total.waited() == 0) {
            all_.emplace_back(analysis_->is_filtered ? "The filter leaves no waits." : "No rank waits for another.");
        } else {
            add_causes(total.waited());
            add_waiting_call(total);
        }
        if (const waits::Share& longest = analysis_->critical_path.largest; longest.time > 0) {
            all_.push_back(fmt::format("The critical path takes {}; {} of it is {}.", rough_time(total.critical),
                                       part(longest.time, total.critical), name_of(longest)));
        }
        if (const std::optional<waits::Efficiency>& efficiency = analysis_->efficiency) {
            all_.push_back(fmt::format("Parallel efficiency is {}: load balance {} times communication {}.",
                                       percentage(efficiency->parallel()), percentage(efficiency->load_balance),
                                       percentage(efficiency->communication)));
        }
        return std::move(all_);
    }

private:
    static std::string part(Total some, Total whole) {
        return percentage(static_cast<double>(some) / static_cast<double>(whole));
    }

    [[nodiscard]] std::string name_of(ActivityId id, const std::string& where = "") const {
        const Activity& activity = (*analysis_->activities)[id];
        const bool is_state = activity.form == Activity::Form::state;
        const std::string label = brief(activity.label(analysis_->trace.definitions()));
        // Without debugging information, a site is a function and an offset.
        const bool site_tells_all =
            is_state || activity.site.starts_with(activity.function + "+") || activity.function.empty();
        const std::string place = activity.site.empty() ? activity.function
                                  : site_tells_all      ? activity.site
                                                        : activity.site + ", in " + activity.function;
        return (is_state ? "`" + label + "`" : label) + where + (place.empty() ? "" : " (" + brief(place) + ")");
    }
    [[nodiscard]] std::string name_of(const waits::Share& share) const {
        return name_of(share.activity, fmt::format(" on rank {}", share.rank));
    }

    [[nodiscard]] ActivityId activity_with_most(const auto& time) const {
        const std::vector<waits::TimeSums>& all = analysis_->by_activity;
        return static_cast<ActivityId>(std::ranges::max_element(all, {}, time) - all.begin());
    }

    // A cause may be spread over many ranks, or over all that one rank does.
    void add_causes(std::uint64_t waited) {
        const waits::Share& cause = analysis_->causes.largest;
        all_.push_back(fmt::format("{} of the run is waiting; {} of that goes back to {}.",
                                   part(waited, analysis_->thread_time), part(cause.time, waited), name_of(cause)));
        const std::uint64_t telling = cause.time + cause.time / 2;
        const ActivityId activity = activity_with_most(&waits::TimeSums::caused);
        if (const std::uint64_t caused = analysis_->by_activity[activity].caused; caused > telling) {
            all_.push_back(fmt::format("Over all ranks, {} goes back to {}.", part(caused, waited), name_of(activity)));
        }
        const auto& [rank, own] =
            *std::ranges::max_element(analysis_->ranks, {}, [](const auto& entry) { return entry.second.sums.caused; });
        if (own.sums.caused > telling) {
            all_.push_back(
                fmt::format("Rank {} causes {} of the waiting in all.", rank, part(own.sums.caused, waited)));
        }
    }

    void add_waiting_call(const waits::TimeSums& total) {
        constexpr std::array<std::string_view, 3> reasons{"for late senders", "for late receivers",
                                                          "for the last rank in collectives"};
        const auto* const kind = std::ranges::max_element(total.waits);
        const ActivityId call = activity_with_most(&waits::TimeSums::waited);
        all_.push_back(fmt::format("The waits come to {}: {} is {}, and {} is spent in {}.", rough_time(total.waited()),
                                   part(*kind, total.waited()), reasons.at(kind - total.waits.begin()),
                                   part(analysis_->by_activity[call].waited(), total.waited()), name_of(call)));
    }

    const waits::Analysis* analysis_;
    std::vector<std::string> all_;
};

}  // namespace

std::vector<std::string> findings_of(const waits::Analysis& analysis) {
    if (analysis.lack.empty()) {
        return Findings(analysis).sentences();
    }
    return {static_cast<char>(std::toupper(analysis.lack[0])) + analysis.lack.substr(1) + "."};
}

std::string percentage(double share) {
    return share < 0.001 ? "<0.1%" : fmt::format("{:.{}f}%", 100 * share, share < 0.0995 ? 1 : 0);
}

std::string rough_time(Total nanoseconds) {
    constexpr std::array<std::string_view, 4> units{"ns", "us", "ms", "s"};
    auto value = static_cast<double>(nanoseconds);
    std::size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < units.size(); ++unit) {
        value /= 1000;
    }
    return fmt::format("{:.{}f} {}", value, unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2, units.at(unit));
}

std::string brief(std::string_view name) {
    constexpr int longest = 64;
    // A function's parameters say the least.
    const bool is_signature = name.size() > longest && name.ends_with(')') && name.rfind('(') > 0;
    return fitted(is_signature ? name.substr(0, name.rfind('(')) : name, longest);
}

}  // namespace muster::trace
