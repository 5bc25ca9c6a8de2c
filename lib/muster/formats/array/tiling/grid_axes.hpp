#pragma once

// Which named axes a list such as that of --grid or --ghost stands for.

#include <muster/formats/array/placing/placing.hpp>
#include <muster/formats/array/tiling/tile.hpp>

namespace muster::formats::tiling {

/// The list's numbers go with the axes of one variable, the model. Other variables follow by their axes' names; and an
/// axis that stands where one of the model's does, and is about as long, is its staggered twin.
class GridAxes {
public:
    /// The model is the largest variable that has all of `names`. Throws if there is none.
    GridAxes(std::span<const Tile> tiles, const std::vector<std::string>& names);
    /// The model is the largest with `count` axes. If none of those has names, the result is `empty`.
    GridAxes(std::span<const Tile> tiles, std::size_t count);

    [[nodiscard]] bool empty() const { return model_ == nullptr; }
    /// Those of the model that the list stands for.
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    /// For each of the part's axes, its place in the list, if it has one.
    [[nodiscard]] std::vector<std::optional<std::size_t>> places_of(const Part& part) const;

    /// Throws if another variable suggests other axes than the model's, and no coordinates would show the mistake.
    void refuse_if_ambiguous(const array::Coords& grid) const;
    /// Takes the ghost cells of `placing` off both ends of those axes.
    void trim_ghosts(std::span<const Tile> tiles, const Placing& placing) const;

private:
    struct Sample {
        const Tile* tile;
        const Part* part;
        std::vector<std::string> axes;
    };

    void take_samples(std::span<const Tile> tiles);
    void find_twins();
    [[nodiscard]] bool may_be_twin(const Sample& sample, std::size_t axis, std::size_t of_model) const;

    /// The first part of each variable that has names, largest first.
    std::vector<Sample> samples_;
    const Sample* model_ = nullptr;
    std::vector<std::string> names_;
    std::map<std::string, std::size_t> places_;
};

}  // namespace muster::formats::tiling
