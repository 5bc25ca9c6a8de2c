#pragma once

#include <muster/plot/figure.hpp>
#include <muster/plot/trace/lane_walk.hpp>

namespace muster::plot {

/// Gives the names with the most time a shade each, from 1, and the rest one together.
class Legend {
public:
    using OnMessage = std::function<void(trace::Location, const trace::Event&, const trace::Detail&)>;

    /// Takes a pass over the trace, and leaves the walk only those lanes that have something to show.
    explicit Legend(LaneWalk& walk, const OnMessage& on_message = {});

    /// With the blank one, which comes first.
    [[nodiscard]] std::size_t shade_count() const { return named_.size() + 2; }
    /// Ask it for all stretches of the walk, before the swatches.
    [[nodiscard]] Figure::Shade shade_of(std::size_t lane, trace::NameId name) {
        shades_in_lane_[lane] |= 1U << shades_[name];
        return shades_[name];
    }
    /// A name's share is of the time of one rank, on average; or of one lane, if the first name has more lanes than
    /// that.
    [[nodiscard]] std::vector<Swatch> swatches() const;

    [[nodiscard]] std::uint64_t stretch_count() const { return stretches_.events; }
    [[nodiscard]] std::size_t name_count() const { return named_.size() + others_; }

private:
    const LaneWalk* walk_;
    /// By name.
    std::vector<Figure::Shade> shades_;
    /// Those with a shade of their own, and how many have none.
    std::vector<trace::NameId> named_;
    std::size_t others_ = 0;
    /// By shade.
    std::vector<double> times_;
    /// A bit for each.
    std::vector<unsigned> shades_in_lane_;
    trace::Extent stretches_;
};

[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace muster::plot
