#include <muster/plot/trace/timeline.hpp>

#include <muster/base/text/text_width.hpp>
#include <muster/plot/ticks.hpp>
#include <muster/plot/trace/lane_bins.hpp>
#include <muster/plot/trace/legend.hpp>
#include <muster/trace/matching/message_matcher.hpp>

#include <fmt/core.h>

#include <bit>

namespace muster::plot {
namespace {

using trace::Time;

// Matches messages for as long as they are few.
class Messages {
public:
    struct End {
        trace::Location location;
        Time time;
    };

    explicit Messages(std::uint64_t most) : most_(most) {}

    void add(const trace::MessageKey& key, trace::Kind kind, End end) {
        ++(kind == trace::Kind::send ? sends_ : receives_);
        if (are_too_many() || !key.can_match()) {
            return;
        }
        if (const std::optional<End> other = matcher_.match(key, kind, end)) {
            pairs_.push_back(kind == trace::Kind::send ? std::array{end, *other} : std::array{*other, end});
        }
    }

    [[nodiscard]] std::uint64_t count() const { return std::max(sends_, receives_); }
    [[nodiscard]] bool are_too_many() const { return count() > most_; }
    [[nodiscard]] const std::vector<std::array<End, 2>>& pairs() const { return pairs_; }

private:
    std::uint64_t most_;
    std::uint64_t sends_ = 0;
    std::uint64_t receives_ = 0;
    trace::MessageMatcher<End> matcher_;
    std::vector<std::array<End, 2>> pairs_;
};

// It counts from a round time, if that keeps its numbers short.
Axis time_axis(std::uint64_t from_start, double length, int ticks) {
    constexpr std::array<std::string_view, 4> units{"ns", "us", "ms", "s"};
    std::size_t power = 0;
    std::uint64_t unit = 1;
    for (; power + 1 < units.size() && length >= 2000 * static_cast<double>(unit); ++power) {
        unit *= 1000;
    }
    const std::uint64_t origin = from_start / unit < 10000 ? 0 : from_start - from_start % (1000 * unit);
    std::string label = fmt::format("{} after start", units.at(power));
    if (origin > 0) {
        std::array<char, trace::max_time_text> digits{};
        const std::string_view seconds(digits.data(), trace::write_duration(digits.data(), origin));
        const std::string_view significant = seconds.substr(0, seconds.find_last_not_of('0') + 1);
        label += fmt::format("+{}s", significant.substr(0, significant.find_last_not_of('.') + 1));
    }
    const auto first = static_cast<double>(from_start - origin);
    const auto scale = static_cast<double>(unit);
    return {.label = label,
            .ticks = round_ticks(std::array<Knot, 2>{{{0, first / scale}, {1, (first + length) / scale}}}, ticks,
                                 1 / scale)};
}

Axis lane_axis(const LaneWalk& walk, std::size_t most) {
    const std::vector<trace::Location>& lanes = walk.lanes();
    const bool has_threads = walk.rank_count() < lanes.size() ||
                             std::ranges::any_of(lanes, [](trace::Location lane) { return lane.thread != 0; });
    Axis axis{.label = has_threads ? "rank.thread" : "rank"};
    for (std::size_t lane = 0; lane < lanes.size(); lane += std::bit_ceil((lanes.size() + most - 1) / most)) {
        axis.ticks.push_back({.at = static_cast<double>(lane), .text = walk.label_of(lane, has_threads)});
    }
    return axis;
}

// The names of threads take from the frame, up to a fifth of it.
void make_room_for_labels(Figure& figure, const Canvas& canvas) {
    constexpr int usual_characters = 8;
    int longest = 0;
    for (const Tick& tick : figure.y.ticks) {
        longest = std::max(longest, width_of(fitted(tick.text, 32)));
    }
    figure.more_indent =
        std::clamp((longest - usual_characters) * (canvas.is_text() ? 1 : 8), 0, figure.frame.width / 5);
    figure.frame.width -= figure.more_indent;
}

std::string title_of(const LaneWalk& walk, const TimelineOptions& options) {
    const std::optional<std::size_t> depth = options.filter.depth;
    return fmt::format("{} of {}", depth ? fmt::format("States down to depth {}", *depth) : "Innermost states",
                       counted(walk.rank_count(), "rank"));
}

}  // namespace

Figure timeline(const trace::Trace& trace, const TimelineOptions& options, const Canvas& canvas) {
    LaneWalk walk(trace, options.filter);
    const auto place_of = [&, scale = 1 / walk.length()](Time time) { return walk.since_first(time) * scale; };
    Messages messages(canvas.is_text() ? 0 : options.most_arrows);
    Legend legend(walk, [&](trace::Location location, const trace::Event& event, const trace::Detail& detail) {
        messages.add(trace::MessageKey::of(location.rank, event.kind(), detail), event.kind(), {location, event.time});
    });
    const std::size_t lanes = walk.lanes().size();

    Figure figure{.title = title_of(walk, options), .frame = canvas.frame(true), .has_categories = true};
    if (canvas.is_text()) {
        figure.frame.height = static_cast<int>(std::min<std::size_t>(figure.frame.height, lanes));
    }
    figure.y = lane_axis(walk, figure.frame.height / (canvas.is_text() ? 1 : 15));
    make_room_for_labels(figure, canvas);
    LaneBins bins(trace.context(), figure.frame, lanes, legend.shade_count());
    for (Tick& tick : figure.y.ticks) {
        tick.at = bins.middle_of(static_cast<std::size_t>(tick.at));
    }
    const auto of_marks = static_cast<Figure::Shade>(legend.shade_count());
    figure.pixels.assign(static_cast<std::size_t>(figure.frame.width) * figure.frame.height, Figure::blank);
    for (bool has_band = true; has_band; has_band = bins.next_band()) {
        walk.run([&](std::size_t lane, trace::NameId name, Time from,
                     Time to) { bins.add(lane, legend.shade_of(lane, name), place_of(from), place_of(to)); },
                 [&](std::size_t lane, const trace::Event& event, const trace::Detail&) {
                     bins.mark(lane, place_of(event.time));
                 });
        bins.paint_band(figure.pixels, of_marks);
    }
    figure.palette = legend.swatches();
    figure.palette.push_back(
        {.colour = {110, 110, 110},
         .mark = '!',
         .meaning = std::ranges::count(figure.pixels, of_marks) > 0 ? "events outside states" : ""});

    if (!messages.are_too_many()) {
        for (const auto& [send, receive] : messages.pairs()) {
            figure.strokes.push_back(
                {.kind = Stroke::Kind::arrow,
                 .points = {{place_of(send.time), bins.middle_of(walk.lane_of(send.location))},
                            {place_of(receive.time), bins.middle_of(walk.lane_of(receive.location))}}});
        }
    } else if (!canvas.is_text()) {
        figure.title += fmt::format("; {} not drawn", counted(messages.count(), "message"));
    }
    figure.x =
        time_axis(trace::distance(trace.summary()->total().first, walk.first()), walk.length(), canvas.ticks().width);
    return figure;
}

}  // namespace muster::plot
