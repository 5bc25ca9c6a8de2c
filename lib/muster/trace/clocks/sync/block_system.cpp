// Conjugate gradients, preconditioned by the exact solution along a tree of the strongest edges. Without that, a ring
// would take an iteration for each of its nodes.

#include <muster/trace/clocks/sync/block_system.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <ranges>
#include <tuple>
#include <utility>

namespace muster::trace::sync {
namespace {

using Block = BlockSystem::Block;
using Vector = BlockSystem::Vector;

Block transposed(const Block& a) { return {{{a[0][0], a[1][0]}, {a[0][1], a[1][1]}}}; }

Block product_of(const Block& a, const Block& b) {
    Block product{};
    for (std::size_t i = 0; i < 2; ++i) {
        product[i] = {a[i][0] * b[0][0] + a[i][1] * b[1][0], a[i][0] * b[0][1] + a[i][1] * b[1][1]};
    }
    return product;
}

Block inverse_of(const Block& a) {
    const double ratio = a[0][1] / a[0][0];
    const double rest = 1 / (a[1][1] - ratio * a[0][1]);
    return {{{1 / a[0][0] + ratio * ratio * rest, -ratio * rest}, {-ratio * rest, rest}}};
}

void add_product(Vector& sum, std::size_t row, double sign, const Block& block, const Vector& vector,
                 std::size_t column) {
    for (std::size_t i = 0; i < 2; ++i) {
        sum[2 * row + i] += sign * (block[i][0] * vector[2 * column] + block[i][1] * vector[2 * column + 1]);
    }
}

}  // namespace

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

void add_multiple(Vector& sum, double factor, const Vector& term) {
    std::ranges::transform(sum, term, sum.begin(), [factor](double a, double b) { return a + factor * b; });
}

void BlockSystem::pin(const std::vector<bool>& free) {
    const auto clear = [&](Block& block, std::size_t row, std::size_t column) {
        for (std::size_t i = 0; i < 4; ++i) {
            block[i / 2][i % 2] *= free[2 * row + i / 2] && free[2 * column + i % 2] ? 1 : 0;
        }
    };
    for (Edge& edge : edges) {
        clear(edge.block, edge.row, edge.column);
    }
    for (std::size_t node = 0; Block & block : diagonal) {
        clear(block, node, node);
        const double damping = 1e-11 * (block[0][0] + block[1][1]) + 1e-100;
        block[0][0] += damping;
        block[1][1] += damping;
        ++node;
    }
}

void BlockSystem::grow_tree() {
    std::vector<std::vector<const Edge*>> around(diagonal.size());
    for (const Edge& edge : edges) {
        around[edge.row].push_back(&edge);
        around[edge.column].push_back(&edge);
    }
    tree_.clear();
    std::vector<bool> is_reached(diagonal.size());
    std::priority_queue<std::tuple<double, std::size_t, const Edge*>> frontier;
    // Pinned nodes may part the others, so any node becomes a root when no edge is left to follow.
    for (std::size_t node = 0; node < diagonal.size(); ++node) {
        frontier.emplace(-1 - static_cast<double>(node), node, nullptr);
    }
    while (!frontier.empty()) {
        const auto [strength, node, edge] = frontier.top();
        frontier.pop();
        if (is_reached[node]) {
            continue;
        }
        is_reached[node] = true;
        tree_.push_back(edge == nullptr     ? Branch{node, node}
                        : edge->row == node ? Branch{node, edge->column, edge->block}
                                            : Branch{node, edge->row, transposed(edge->block)});
        for (const Edge* next : around[node]) {
            if (const std::size_t other = next->row + next->column - node; !is_reached[other]) {
                frontier.emplace(std::abs(next->block[0][0]), other, next);
            }
        }
    }
    inverse_pivots_ = diagonal;
    for (const Branch& branch : std::views::reverse(tree_)) {
        inverse_pivots_[branch.node] = inverse_of(inverse_pivots_[branch.node]);
        const Block share =
            product_of(transposed(branch.coupling), product_of(inverse_pivots_[branch.node], branch.coupling));
        for (std::size_t i = 0; i < 4; ++i) {
            inverse_pivots_[branch.parent][i / 2][i % 2] -= share[i / 2][i % 2];
        }
    }
}

Vector BlockSystem::times(const Vector& vector) const {
    Vector product(vector.size());
    for (std::size_t node = 0; node < diagonal.size(); ++node) {
        add_product(product, node, 1, diagonal[node], vector, node);
    }
    for (const Edge& edge : edges) {
        add_product(product, edge.row, 1, edge.block, vector, edge.column);
        add_product(product, edge.column, 1, transposed(edge.block), vector, edge.row);
    }
    return product;
}

Vector BlockSystem::solve_on_tree(Vector vector) const {
    Vector solution(vector.size());
    for (const Branch& branch : std::views::reverse(tree_)) {
        add_product(solution, branch.node, 1, inverse_pivots_[branch.node], vector, branch.node);
        add_product(vector, branch.parent, -1, transposed(branch.coupling), solution, branch.node);
    }
    for (const Branch& branch : tree_) {
        add_product(solution, branch.node, -1, product_of(inverse_pivots_[branch.node], branch.coupling), solution,
                    branch.parent);
    }
    return solution;
}

Vector BlockSystem::solve(Vector right_side, const std::vector<bool>& free) {
    constexpr int most_iterations = 300;
    pin(free);
    grow_tree();
    Vector residual = std::move(right_side);
    for (std::size_t i = 0; i < residual.size(); ++i) {
        residual[i] *= free[i] ? 1 : 0;
    }
    Vector solution(residual.size());
    Vector direction = solve_on_tree(residual);
    double size = dot(residual, direction);
    const double enough = 1e-6 * size;
    for (int done = 0; done < most_iterations && size > enough; ++done) {
        const Vector product = times(direction);
        const double curvature = dot(direction, product);
        if (curvature <= 0) {
            break;
        }
        add_multiple(solution, size / curvature, direction);
        add_multiple(residual, -size / curvature, product);
        Vector next = solve_on_tree(residual);
        const double before = std::exchange(size, dot(residual, next));
        add_multiple(next, size / before, direction);
        direction = std::move(next);
    }
    return solution;
}

}  // namespace muster::trace::sync
