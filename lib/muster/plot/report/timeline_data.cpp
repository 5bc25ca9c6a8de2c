#include <muster/plot/report/timeline_data.hpp>

#include <muster/base/text/text_width.hpp>
#include <muster/plot/report/scale.hpp>
#include <muster/plot/trace/legend.hpp>

#include <ranges>

namespace muster::plot {
namespace {

// These limits keep a page under 10 MB, even where nothing compresses.
constexpr std::size_t most_cells = 2'700'000;
constexpr std::size_t most_parts = 16'384;
constexpr std::size_t most_labels = 16'384;
constexpr std::uint64_t most_exact_stretches = 120'000;
constexpr std::size_t most_exact_names = 4096;
constexpr int longest_name = 120;

// A short trace has its own stretches as its finest scale.
class ExactStretches {
public:
    explicit ExactStretches(std::size_t lanes) : by_lane_(lanes) {}

    void add(std::size_t lane, trace::NameId name, Figure::Shade shade, double from, double to) {
        const auto [entry, is_new] = places_.try_emplace(name, names_.size());
        names_.insert(names_.end(), is_new ? 1 : 0, {name, shade});
        by_lane_[lane].insert(by_lane_[lane].end(), {from, to, static_cast<double>(entry->second)});
    }

    void write(PageData& data, const trace::Definitions& definitions) const {
        data.json.key("names").begin_array();
        for (const auto& [name, shade] : names_) {
            data.json.begin_array()
                .string(fitted(definitions.names[name].text, longest_name))
                .number(+shade)
                .end_array();
        }
        data.json.end_array();
        std::vector<double> all;
        std::vector<double> firsts{0};
        for (const std::vector<double>& lane : by_lane_) {
            all.insert(all.end(), lane.begin(), lane.end());
            firsts.push_back(static_cast<double>(all.size()) / 3);
        }
        data.add_array("stretches", bytes_in(all));
        data.add_array("firstStretches", bytes_in(firsts));
    }

private:
    std::vector<std::vector<double>> by_lane_;
    std::vector<std::pair<trace::NameId, Figure::Shade>> names_;
    std::unordered_map<trace::NameId, std::size_t> places_;
};

void add_lanes(PageData& data, const LaneWalk& walk) {
    const std::size_t lanes = walk.lanes().size();
    const std::size_t step = (lanes + most_labels - 1) / most_labels;
    data.json.key("lanes").number(lanes).key("labelStep").number(step).key("labels").begin_array();
    for (std::size_t lane = 0; lane < lanes; lane += step) {
        data.json.string(fitted(walk.label_of(lane, walk.rank_count() < lanes), lanes > 1024 ? 16 : 32));
    }
    data.json.end_array().key("lastRank").number(walk.lanes().back().rank);
}

void add_path(PageData& data, const LaneWalk& walk, const PathOutline& path) {
    std::vector<double> numbers;
    for (const auto& [location, from, to] : path.parts | std::views::reverse) {
        if (const std::size_t lane = walk.lane_of(location);
            lane < walk.lanes().size() && walk.lanes()[lane] == location) {
            numbers.insert(numbers.end(), {walk.since_first(std::max(from, walk.first())),
                                           walk.since_first(std::max(to, walk.first())), static_cast<double>(lane)});
        }
    }
    data.add_array("path", bytes_in(numbers));
}

}  // namespace

void PathOutline::append(const Part& part) {
    if (!parts.empty() &&
        (parts.back().location == part.location || trace::distance(part.from, part.to) < least_duration_)) {
        parts.back().from = part.from;
    } else {
        parts.push_back(part);
    }
}

void PathOutline::add(trace::Location location, trace::Time from, trace::Time to) {
    append({location, from, to});
    while (parts.size() > most_parts) {
        least_duration_ = least_duration_ + least_duration_ / 2 + 1;
        std::ranges::for_each(std::exchange(parts, {}), [this](const Part& part) { append(part); });
    }
}

void add_timeline(PageData& data, const trace::Trace& trace, const trace::Filter& filter, const PathOutline& path) {
    LaneWalk walk(trace, filter);
    Legend legend(walk);
    const std::size_t lanes = walk.lanes().size();
    std::optional<ExactStretches> exact;
    if (legend.stretch_count() <= most_exact_stretches && legend.name_count() <= most_exact_names &&
        lanes <= most_labels) {
        exact.emplace(lanes);
    }
    std::vector<Scale> scales = scales_for(lanes, legend.stretch_count(), exact ? most_cells / 4 : most_cells);
    const double per_nanosecond = 1 / walk.length();
    walk.run(
        [&](std::size_t lane, trace::NameId name, trace::Time from, trace::Time to) {
            const Figure::Shade shade = legend.shade_of(lane, name);
            for (Scale& scale : scales) {
                scale.add(lane, shade, walk.since_first(from) * per_nanosecond, walk.since_first(to) * per_nanosecond);
            }
            if (exact) {
                exact->add(lane, name, shade, walk.since_first(from), walk.since_first(to));
            }
        },
        [](std::size_t, const trace::Event&, const trace::Detail&) {});

    JsonWriter& json = data.json;
    json.key("timeline").begin_object().key("length").number(walk.length());
    json.key("offset").number(trace::distance(trace.summary()->total().first, walk.first()));
    add_lanes(data, walk);
    add_path(data, walk, path);
    json.key("shades").begin_array();
    for (const auto& [colour, mark, meaning] : legend.swatches()) {
        json.begin_object().key("meaning").string(fitted(meaning, longest_name)).key("colour").begin_array();
        json.number(+colour.red).number(+colour.green).number(+colour.blue).end_array().end_object();
    }
    json.end_array().key("scales").begin_array();
    for (Scale& scale : scales) {
        json.begin_object().key("rows").number(scale.rows).key("columns").number(scale.columns);
        data.add_array("cells", scale.finish());
        json.end_object();
    }
    json.end_array();
    if (exact) {
        json.key("exact").begin_object();
        exact->write(data, trace.definitions());
        json.end_object();
    }
    json.end_object();
}

}  // namespace muster::plot
