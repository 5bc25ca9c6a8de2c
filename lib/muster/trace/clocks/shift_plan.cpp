#include <muster/trace/clocks/shift_plan.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/wide.hpp>
#include <muster/trace/time_text.hpp>

#include <algorithm>

namespace muster::trace {
namespace {

constexpr std::int64_t whole_drift = 1'000'000'000'000'000'000;

const RankShift& shift_of(const ShiftPlan& plan, Rank rank) {
    static const RankShift none;
    const auto found = plan.find(rank);
    return found == plan.end() ? none : found->second;
}

// Halves go away from zero, so that opposite drifts give opposite results.
Wide offset_at(const RankShift& shift, Time time) {
    Wide offset = Wide{shift.constant} + shift.table.offset_at(time);
    if (shift.drift != 0) {
        const Wide scaled = (Wide{time} - shift.drift_origin) * shift.drift;
        offset += (scaled + (scaled < 0 ? -whole_drift : whole_drift) / 2) / whole_drift;
    }
    return offset;
}

Time clamped(Wide time) { return static_cast<Time>(std::clamp<Wide>(time, earliest_time, latest_time)); }

}  // namespace

Time RankShift::map(Time time) const {
    const Wide offset = offset_at(*this, time);
    if (clamped(time + offset) != time + offset) {
        throw_overflow(time, clamped(offset));
    }
    return static_cast<Time>(time + offset);
}

void add_offset(RankShift& shift, Time offset) { shift.constant = shifted_time(shift.constant, offset); }

std::int64_t parse_drift(std::string_view text, std::string_view what) {
    const std::string lower = lower_case(trim(text));
    const int unit = lower.ends_with("ppm") ? 6 : (lower.ends_with("ppb") ? 9 : 0);
    const std::string number = lower.substr(0, lower.size() - (unit > 0 ? 3 : 0));
    const std::optional<std::int64_t> drift = scaled_decimal(trim(number), RankShift::drift_digits - unit);
    // A bare 12 surely means ppm, and is not taken for twelve seconds a second.
    if (!drift || *drift <= -whole_drift || *drift >= whole_drift) {
        throw Error(Fault::usage, fmt::format("{}: '{}' is not a clock's drift", what, text),
                    "write 12ppm, -300ppb, or a fraction between -1 and 1");
    }
    return *drift;
}

void move_start_to_zero(ShiftPlan& plan, std::span<const Rank> ranks, const Summary& summary) {
    Time start = summary.locations.empty() ? 0 : latest_time;
    for (const auto& [location, extent] : summary.locations) {
        start = std::min(start, shift_of(plan, location.rank).map(extent.first));
    }
    if (start == earliest_time) {
        throw_overflow(0, latest_time);
    }
    for (const Rank rank : ranks) {
        add_offset(plan[rank], -start);
    }
}

std::optional<Time> common_offset(const ShiftPlan& plan, std::span<const Rank> ranks) {
    std::optional<Time> common;
    for (const Rank rank : ranks) {
        const RankShift& shift = shift_of(plan, rank);
        if (!shift.is_constant() || common.value_or(shift.map(0)) != shift.map(0)) {
            return std::nullopt;
        }
        common = shift.map(0);
    }
    return common.value_or(0);
}

std::vector<Correction> corrections_of(const ShiftPlan& plan, std::span<const Rank> ranks, const Summary& summary) {
    std::vector<Correction> corrections;
    if (const std::optional<Time> offset = common_offset(plan, ranks); offset && ranks.size() > 1) {
        corrections.push_back({.least = *offset, .most = *offset});
    } else {
        std::map<Rank, Extent> extents;
        for (const auto& [location, extent] : summary.locations) {
            extents[location.rank].include(extent);
        }
        for (const auto& [rank, extent] : extents) {
            const RankShift& shift = shift_of(plan, rank);
            std::vector<Time> offsets{clamped(offset_at(shift, extent.first)), clamped(offset_at(shift, extent.last))};
            for (const ClockPoint& point : shift.table.points()) {
                offsets.push_back(clamped(offset_at(shift, std::clamp(point.at, extent.first, extent.last))));
            }
            const auto [least, most] = std::ranges::minmax(offsets);
            corrections.push_back({.rank = rank, .least = least, .most = most});
        }
    }
    std::erase_if(corrections, [](const Correction& made) { return made.least == 0 && made.most == 0; });
    return corrections;
}

}  // namespace muster::trace
