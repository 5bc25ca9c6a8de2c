#include <muster/plot/trace/legend.hpp>

#include <muster/trace/text/findings.hpp>

#include <fmt/core.h>

#include <numeric>

namespace muster::plot {
namespace {

// In the order of their claims to a row.
enum class Content : std::uint8_t { nothing, counters, marks, states_or_messages };

// Marks are worth a row only on a rank that has nothing else, and counters only in such a trace.
std::vector<trace::Location> lanes_to_show(const std::vector<trace::Location>& lanes,
                                           const std::vector<Content>& contents) {
    std::map<trace::Rank, Content> best;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        best[lanes[lane].rank] = std::max(best[lanes[lane].rank], contents[lane]);
    }
    const Content least = std::min(std::ranges::max(contents), Content::marks);
    std::vector<trace::Location> shown;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        if (contents[lane] >= std::max(least, best[lanes[lane].rank])) {
            shown.push_back(lanes[lane]);
        }
    }
    return shown;
}

}  // namespace

Legend::Legend(LaneWalk& walk, const OnMessage& on_message) : walk_(&walk) {
    std::vector<double> times(walk.trace().definitions().names.size());
    std::vector<Content> contents(walk.lanes().size());
    walk.run(
        [&](std::size_t lane, trace::NameId name, trace::Time from, trace::Time to) {
            times[name] += static_cast<double>(trace::distance(from, to));
            contents[lane] = Content::states_or_messages;
            stretches_.include({1, from, to});
        },
        [&](std::size_t lane, const trace::Event& event, const trace::Detail& detail) {
            contents[lane] = std::max(contents[lane], is_communication(event.kind()) ? Content::states_or_messages
                                                      : event.kind() == trace::Kind::counter ? Content::counters
                                                                                             : Content::marks);
            if (on_message && is_message(event.kind())) {
                on_message(walk.lanes()[lane], event, detail);
            }
        });
    walk.keep(lanes_to_show(walk.lanes(), contents), stretches_);
    shades_in_lane_.resize(walk.lanes().size());

    std::vector<trace::NameId> order(times.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](trace::NameId name) { return times[name] == 0; });
    std::ranges::stable_sort(order, std::greater(), [&](trace::NameId name) { return times[name]; });
    others_ = order.size() - std::min(order.size(), distinct_colours.size());
    named_.assign(order.begin(), order.end() - static_cast<std::ptrdiff_t>(others_));
    shades_.resize(times.size());
    times_.resize(shade_count());
    for (std::size_t place = 0; place < order.size(); ++place) {
        shades_[order[place]] = static_cast<Figure::Shade>(std::min(place, named_.size()) + 1);
        times_[shades_[order[place]]] += times[order[place]];
    }
}

std::vector<Swatch> Legend::swatches() const {
    const auto lanes_with = [this](std::size_t shade) {
        return static_cast<std::size_t>(
            std::ranges::count_if(shades_in_lane_, [&](unsigned bits) { return (bits >> shade & 1U) != 0; }));
    };
    const auto whole_for = [&](std::size_t shade) {
        return walk_->length() * static_cast<double>(std::max(lanes_with(shade), walk_->rank_count()));
    };
    const double whole = whole_for(times_.back() > whole_for(1) ? times_.size() - 1 : 1);
    const auto share_of = [&](std::size_t shade) { return trace::percentage(times_[shade] / whole); };
    std::vector<Swatch> all(1);
    for (std::size_t place = 0; place < named_.size(); ++place) {
        all.push_back({.colour = distinct_colours.at(place),
                       .mark = static_cast<char>('A' + place),
                       .meaning = share_of(all.size()) + " " + walk_->trace().definitions().names[named_[place]].text});
    }
    all.push_back({.colour = grey,
                   .mark = '.',
                   .meaning = others_ == 0 ? "" : share_of(all.size()) + " in " + counted(others_, "other name")});
    return all;
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace muster::plot
