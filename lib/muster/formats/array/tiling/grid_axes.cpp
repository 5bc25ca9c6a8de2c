#include <muster/formats/array/tiling/grid_axes.hpp>

#include <muster/base/fail.hpp>

#include <fmt/ranges.h>

namespace muster::formats::tiling {
namespace {

// One without a name goes by its place from the end.
std::vector<std::string> axes_of(const Part& part) {
    std::vector<std::string> names = part.variable->axis_names;
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
        names[axis] = names[axis].empty() ? fmt::format("#{}", names.size() - axis) : names[axis];
    }
    return names;
}

bool has(const std::vector<std::string>& names, const std::string& name) { return std::ranges::count(names, name) > 0; }

// Whether one is the other with each cell cut into the same number along every axis, as a multigrid's levels are.
bool is_refinement(const array::Coords& a, const array::Coords& b) {
    const array::Coords& coarse = std::min(a, b);
    const array::Coords& fine = std::max(a, b);
    const std::int64_t factor = fine.front() / std::max<std::int64_t>(coarse.front(), 1);
    return std::ranges::equal(coarse, fine,
                              [&](auto few, auto many) { return few > 0 && many % few == 0 && many / few == factor; });
}

}  // namespace

GridAxes::GridAxes(std::span<const Tile> tiles, const std::vector<std::string>& names) : names_(names) {
    take_samples(tiles);
    const auto model = std::ranges::find_if(samples_, [&](const Sample& sample) {
        return std::ranges::all_of(names, [&](const std::string& name) { return has(sample.axes, name); });
    });
    if (model == samples_.end()) {
        throw Error(Fault::usage,
                    fmt::format("{}: no variable has the axes of --grid: {}", tiles.front().file->name(),
                                fmt::join(names, ", ")),
                    samples_.empty() ? "its axes have no names, so give a number for each, as in --grid 1,2,2"
                                     : fmt::format("'{}' has the axes {}", samples_.front().part->name(),
                                                   fmt::join(samples_.front().axes, ", ")));
    }
    model_ = &*model;
    find_twins();
}

GridAxes::GridAxes(std::span<const Tile> tiles, std::size_t count) {
    take_samples(tiles);
    const auto model = std::ranges::find(samples_, count, [](const Sample& sample) { return sample.axes.size(); });
    if (model != samples_.end()) {
        model_ = &*model;
        names_ = model->axes;
        find_twins();
    }
}

void GridAxes::take_samples(std::span<const Tile> tiles) {
    std::set<std::string_view> seen;
    for (const Tile& tile : tiles) {
        for (const Part& part : tile.file->parts) {
            if (!part.variable->axis_names.empty() && seen.insert(part.name()).second && !tile.is_bounds(part)) {
                samples_.push_back({&tile, &part, axes_of(part)});
            }
        }
    }
    std::ranges::stable_sort(samples_, std::greater(), [](const Sample& sample) {
        double cells = 1;
        std::ranges::for_each(sample.part->shape, [&](std::int64_t length) { cells *= static_cast<double>(length); });
        // The last axis of characters runs along a text.
        return std::tuple(!sample.part->variable->type.is_text(), sample.tile->is_data(*sample.part), cells);
    });
}

bool GridAxes::may_be_twin(const Sample& sample, std::size_t axis, std::size_t of_model) const {
    const std::string& name = sample.axes[axis];
    const std::string& twin = model_->axes[of_model];
    const std::int64_t length = sample.part->shape[axis];
    const std::int64_t usual = model_->part->shape[of_model];
    const auto is_known = [&](const std::string& one) { return places_.contains(one) || has(model_->axes, one); };
    const bool is_apart = sample.axes.size() == names_.size() && std::ranges::none_of(sample.axes, is_known);
    const bool has_a_bearing = std::ranges::any_of(sample.axes, is_known) || is_apart || name.starts_with(twin);
    const auto has_both = [&](const Sample& other) { return has(other.axes, name) && has(other.axes, twin); };
    return has_a_bearing &&
           (std::abs(length - usual) <= 2 || (is_apart && is_refinement(sample.part->shape, model_->part->shape))) &&
           !sample.part->variable->type.is_text() && std::ranges::none_of(samples_, has_both);
}

void GridAxes::find_twins() {
    for (std::size_t place = 0; place < names_.size(); ++place) {
        places_.try_emplace(names_[place], place);
    }
    const std::vector<std::string>& usual = model_->axes;
    for (const Sample& sample : samples_) {
        std::map<std::string, std::size_t> found;
        bool is_aligned = true;
        std::size_t unmatched = 0;
        // Both lists end together, as those of fields with and without levels do.
        for (std::size_t back = 1; back <= std::min(sample.axes.size(), usual.size()); ++back) {
            const std::string& name = sample.axes[sample.axes.size() - back];
            const auto own = places_.find(name);
            const auto twin = places_.find(usual[usual.size() - back]);
            if (own != places_.end() || has(usual, name)) {
                is_aligned &= name == usual[usual.size() - back] ||
                              (own != places_.end() && twin != places_.end() && own->second == twin->second);
            } else if (twin != places_.end() && may_be_twin(sample, sample.axes.size() - back, usual.size() - back)) {
                found.emplace(name, twin->second);
            } else {
                ++unmatched;
            }
        }
        // With no name in common, a table must not pass for a field by the length of one side.
        const bool shares_an_axis = found.size() + unmatched < std::min(sample.axes.size(), usual.size());
        if (is_aligned && (shares_an_axis || unmatched == 0)) {
            places_.merge(found);
        }
    }
}

std::vector<std::optional<std::size_t>> GridAxes::places_of(const Part& part) const {
    std::vector<std::optional<std::size_t>> places;
    for (const std::string& name : axes_of(part)) {
        // A model such as a square matrix has one name at two places.
        const auto own = places_.find(name);
        const bool is_by_position = part.variable->axis_names == names_;
        places.push_back(is_by_position         ? places.size()
                         : own == places_.end() ? std::nullopt
                                                : std::optional(own->second));
    }
    return places;
}

void GridAxes::refuse_if_ambiguous(const array::Coords& grid) const {
    bool has_coordinates = true;
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
        has_coordinates &= grid[axis] == 1 || model_->tile->coordinate_of(*model_->part, axis) != nullptr;
    }
    const auto ends_alike = [&](const Sample& sample) {
        const std::vector<std::optional<std::size_t>> places = places_of(*sample.part);
        for (std::size_t axis = 0; axis < places.size(); ++axis) {
            if (places[axis] && places.size() - axis != grid.size() - *places[axis]) {
                return false;
            }
        }
        return true;
    };
    // The largest of those that have as many axes as the model or more, and not just its own in another order.
    const auto rival = std::ranges::find_if(samples_, [&](const Sample& sample) {
        const std::vector<std::optional<std::size_t>> places = places_of(*sample.part);
        const auto known = std::ranges::count_if(places, [](const auto& place) { return place.has_value(); });
        return places.size() >= grid.size() && known > 0 && known < std::ssize(places);
    });
    const auto cells_of_sample = [](const Sample& sample) { return array::volume(sample.part->shape); };
    if (!has_coordinates && rival != samples_.end() && !ends_alike(*rival) &&
        (rival->axes.size() > grid.size() || cells_of_sample(*rival) == cells_of_sample(*model_))) {
        throw Error(Fault::usage,
                    fmt::format("{}: --grid could stand for the axes of '{}' ({}) or of '{}' ({})",
                                model_->tile->file->name(), model_->part->name(), fmt::join(names_, ", "),
                                rival->part->name(), fmt::join(rival->axes, ", ")),
                    "name the axes that it divides, as in --grid y=2,x=4");
    }
}

void GridAxes::trim_ghosts(std::span<const Tile> tiles, const Placing& placing) const {
    if (placing.ghost.empty()) {
        return;
    }
    const array::Coords ghost =
        placing.ghost.size() == 1 ? array::Coords(names_.size(), placing.ghost.front()) : placing.shown(placing.ghost);
    if (ghost.size() != names_.size()) {
        fail(Fault::usage, "--ghost has {} numbers for the axes {}", ghost.size(), fmt::join(names_, ", "));
    }
    for (const Tile& tile : tiles) {
        for (Part& part : tile.file->parts) {
            const std::vector<std::optional<std::size_t>> places = places_of(part);
            for (std::size_t axis = 0; axis < places.size(); ++axis) {
                const std::int64_t width = places[axis] ? ghost[*places[axis]] : 0;
                if (2 * width > part.shape[axis]) {
                    fail(Fault::conflict,
                         "{}: '{}' has {} cells along '{}', and so no room for {} ghost cells on both sides",
                         tile.file->name(), part.name(), part.shape[axis], part.variable->axis_names[axis], width);
                }
                if (width > 0) {
                    part.ghost.resize(places.size());
                    part.ghost[axis] = width;
                    part.box.shape[axis] = part.shape[axis] -= 2 * width;
                }
            }
        }
    }
}

}  // namespace muster::formats::tiling
