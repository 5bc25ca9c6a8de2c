#include <muster/plot/trace/timeline.hpp>

#include <muster/plot/ticks.hpp>
#include <muster/plot/trace/lane_bins.hpp>
#include <muster/plot/trace/lane_walk.hpp>
#include <muster/trace/matching/message_matcher.hpp>

#include <fmt/core.h>

#include <bit>
#include <numeric>

namespace muster::plot {
namespace {

using trace::Time;

// Matches messages for as long as they are few.
class Messages {
public:
    struct End {
        std::size_t lane;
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

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string percentage(double share) {
    return share < 0.001 ? "<0.1%" : fmt::format("{:.{}f}%", 100 * share, share < 0.0995 ? 1 : 0);
}

// Gives the names with the most time a swatch each, and the rest one together. Returns each name's shade.
std::vector<Figure::Shade> add_swatches(const std::vector<trace::Name>& names, const std::vector<double>& shares,
                                        std::vector<Swatch>& palette) {
    std::vector<std::size_t> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t name) { return shares[name] == 0; });
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t name) { return shares[name]; });
    const std::size_t own = std::min(order.size(), distinct_colours.size());
    std::vector<Figure::Shade> shades(names.size(), static_cast<Figure::Shade>(palette.size() + own));
    for (std::size_t place = 0; place < own; ++place) {
        shades[order[place]] = static_cast<Figure::Shade>(palette.size());
        palette.push_back(
            {.colour = distinct_colours.at(place),
             .mark = static_cast<char>('A' + place),
             .meaning = fmt::format("{} {}", percentage(shares[order[place]]), names[order[place]].text)});
    }
    const std::span others = std::span(order).subspan(own);
    const double share = std::accumulate(others.begin(), others.end(), 0.0,
                                         [&](double sum, std::size_t name) { return sum + shares[name]; });
    palette.push_back(
        {.colour = grey,
         .mark = '.',
         .meaning =
             others.empty() ? "" : fmt::format("{} in {}", percentage(share), counted(others.size(), "other name"))});
    return shades;
}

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

Axis lane_axis(const std::vector<trace::Location>& lanes, const LaneBins& bins, std::size_t most) {
    const bool has_threads = std::ranges::adjacent_find(lanes, {}, &trace::Location::rank) != lanes.end();
    Axis axis{.label = has_threads ? "rank.thread" : "rank"};
    for (std::size_t lane = 0; lane < lanes.size(); lane += std::bit_ceil((lanes.size() + most - 1) / most)) {
        const auto [rank, thread] = lanes[lane];
        axis.ticks.push_back({.at = bins.middle_of(lane),
                              .text = has_threads ? fmt::format("{}.{}", rank, thread) : std::to_string(rank)});
    }
    return axis;
}

std::string title_of(const std::vector<trace::Location>& lanes, const TimelineOptions& options) {
    const auto ranks = std::inner_product(lanes.begin() + 1, lanes.end(), lanes.begin(), std::uint64_t{1}, std::plus(),
                                          [](auto a, auto b) { return a.rank != b.rank ? 1U : 0U; });
    const std::optional<std::size_t> depth = options.filter.depth;
    return fmt::format("{} of {}", depth ? fmt::format("States down to depth {}", *depth) : "Innermost states",
                       counted(ranks, "rank"));
}

}  // namespace

Figure timeline(const trace::Trace& trace, const TimelineOptions& options, const Canvas& canvas) {
    const LaneWalk walk(trace, options.filter);
    const std::vector<trace::Location>& lanes = walk.lanes();
    const auto place_of = [&, scale = 1 / walk.length()](Time time) { return walk.since_first(time) * scale; };

    std::vector<double> shares(trace.definitions().names.size());
    Messages messages(canvas.is_text() ? 0 : options.most_arrows);
    walk.run([&, scale = 1 / walk.length() / static_cast<double>(lanes.size())](
                 std::size_t, trace::NameId name, Time from,
                 Time to) { shares[name] += static_cast<double>(trace::distance(from, to)) * scale; },
             [&](std::size_t lane, const trace::Event& event, const trace::Detail& detail) {
                 if (is_message(event.kind())) {
                     messages.add(trace::MessageKey::of(lanes[lane].rank, event.kind(), detail), event.kind(),
                                  {lane, event.time});
                 }
             });

    Figure figure{.title = title_of(lanes, options), .frame = canvas.frame(true), .has_categories = true};
    if (canvas.is_text()) {
        figure.frame.height = static_cast<int>(std::min<std::size_t>(figure.frame.height, lanes.size()));
    }
    const std::vector<Figure::Shade> shades = add_swatches(trace.definitions().names, shares, figure.palette);
    LaneBins bins(trace.context(), figure.frame, lanes.size(), figure.palette.size());
    const auto of_marks = static_cast<Figure::Shade>(figure.palette.size());
    figure.pixels.assign(static_cast<std::size_t>(figure.frame.width) * figure.frame.height, Figure::blank);
    for (bool has_band = true; has_band; has_band = bins.next_band()) {
        walk.run([&](std::size_t lane, trace::NameId name, Time from,
                     Time to) { bins.add(lane, shades[name], place_of(from), place_of(to)); },
                 [&](std::size_t lane, const trace::Event& event, const trace::Detail&) {
                     bins.mark(lane, place_of(event.time));
                 });
        bins.paint_band(figure.pixels, of_marks);
    }
    figure.palette.push_back(
        {.colour = {110, 110, 110},
         .mark = '!',
         .meaning = std::ranges::count(figure.pixels, of_marks) > 0 ? "events outside states" : ""});

    if (!messages.are_too_many()) {
        for (const auto& [send, receive] : messages.pairs()) {
            figure.strokes.push_back({.kind = Stroke::Kind::arrow,
                                      .points = {{place_of(send.time), bins.middle_of(send.lane)},
                                                 {place_of(receive.time), bins.middle_of(receive.lane)}}});
        }
    } else if (!canvas.is_text()) {
        figure.title += fmt::format("; {} not drawn", counted(messages.count(), "message"));
    }
    figure.x =
        time_axis(trace::distance(trace.summary()->total().first, walk.first()), walk.length(), canvas.ticks().width);
    figure.y = lane_axis(lanes, bins, figure.frame.height / (canvas.is_text() ? 1 : 15));
    return figure;
}

}  // namespace muster::plot
