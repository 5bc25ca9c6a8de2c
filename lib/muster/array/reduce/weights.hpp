#pragma once

#include <muster/array/select/coordinates.hpp>

namespace muster::array {

/// A variable that weighs the cells of another, along the axes that they share.
struct Weight {
    Coordinate coordinate;
    /// It holds the bounds of a time that is an ordinary axis, and the weight is their distance.
    bool is_bounds = false;
};

/// The variables that a user names as weights, and the cells that each is for.
class WeightChoice {
public:
    /// Throws if a name is not that of a variable with numbers, or if that fits none of the `data`.
    WeightChoice(const Dataset& dataset, const std::vector<std::string>& names, const std::vector<const Choice*>& data);

    [[nodiscard]] bool has(std::size_t variable) const;
    /// Those whose axes the choice has.
    [[nodiscard]] std::vector<Weight> fitting(const Choice& choice) const;
    /// Why those are not enough to reduce it over these axes, as on a staggered grid. Empty if they are.
    [[nodiscard]] std::string lack(const Choice& choice, const std::vector<std::size_t>& axes, bool over_steps) const;

private:
    struct Named {
        std::size_t number = 0;
        /// The axes of all the data that it fits.
        std::set<std::string> grid;
    };

    [[nodiscard]] std::optional<Coordinate> fit(std::size_t weight, const Choice& choice) const;

    const Dataset* dataset_;
    std::vector<Named> named_;
};

/// Reads weights for the cells of any field, and keeps constant ones while there is room. Safe on several threads.
class WeightReader {
public:
    /// `dataset` must outlive it.
    explicit WeightReader(const Dataset& dataset) : dataset_(&dataset), claim_(dataset.context()) {}

    /// The product of `weights` for each cell of `box`, in C order. Throws if one is missing where `values` is not NaN,
    /// or is below `least` there.
    void read(const std::vector<Weight>& weights, double least, const Assembly& field, const Box& box,
              std::span<const double> values, Buffer<double>& product);

private:
    /// Over the axes that the weight has, and one cell long on the others.
    struct Block {
        Buffer<double> numbers;
        Box box;
    };

    [[nodiscard]] std::shared_ptr<Block> find(const Weight& weight, const Assembly& field, const Box& box);
    [[nodiscard]] std::shared_ptr<Block> read_block(const Weight& weight, const Assembly& field, const Box& box);
    [[nodiscard]] std::shared_ptr<Block> read_lengths(const Weight& weight, const Assembly& field,
                                                      const Box& box) const;

    const Dataset* dataset_;
    std::mutex readers_mutex_;
    /// By the numbers of the weight and of the variable that it weighs.
    std::map<std::pair<std::size_t, std::size_t>, CoordinateReader> readers_;
    std::mutex kept_mutex_;
    Claim claim_;
    /// By the weight's number and the region's cut.
    std::map<Coords, std::shared_ptr<Block>> kept_;
};

}  // namespace muster::array
