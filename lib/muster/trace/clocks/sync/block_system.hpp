#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace muster::trace::sync {

/// A sparse, positive definite linear system with two unknowns for each node.
class BlockSystem {
public:
    using Vector = std::vector<double>;
    using Block = std::array<std::array<double, 2>, 2>;
    struct Edge {
        std::size_t row;
        std::size_t column;
        Block block{};
    };

    /// Each pair of nodes has at most one edge, which stands for its transpose too.
    std::vector<Block> diagonal;
    std::vector<Edge> edges;

    /// The unknowns that are not `free` are 0. So, nearly, are those parts that rounding leaves undetermined.
    [[nodiscard]] Vector solve(Vector right_side, const std::vector<bool>& free);

private:
    struct Branch {
        std::size_t node;
        std::size_t parent;
        /// In the node's row.
        Block coupling;
    };

    void pin(const std::vector<bool>& free);
    void grow_tree();
    [[nodiscard]] Vector times(const Vector& vector) const;
    [[nodiscard]] Vector solve_on_tree(Vector vector) const;

    /// Parents come first. A root is its own.
    std::vector<Branch> tree_;
    std::vector<Block> inverse_pivots_;
};

[[nodiscard]] double dot(const BlockSystem::Vector& a, const BlockSystem::Vector& b);
void add_multiple(BlockSystem::Vector& sum, double factor, const BlockSystem::Vector& term);

}  // namespace muster::trace::sync
