#include <muster/trace/clocks/sync/digraph.hpp>

#include <algorithm>
#include <array>
#include <queue>
#include <ranges>
#include <tuple>

namespace muster::trace::sync {
namespace {

using Neighbours = std::vector<std::vector<std::pair<std::size_t, double>>>;

Neighbours neighbours_of(std::size_t nodes, std::span<const Arc> arcs, bool backward) {
    Neighbours neighbours(nodes);
    for (const Arc& arc : arcs) {
        neighbours[backward ? arc.to : arc.from].emplace_back(backward ? arc.from : arc.to, std::max(arc.length, 0.0));
    }
    return neighbours;
}

// Appends the nodes that it comes to first, each after all those that it leads to.
void explore(const Neighbours& neighbours, std::size_t start, std::vector<bool>& seen,
             std::vector<std::size_t>& finished) {
    if (seen[start]) {
        return;
    }
    seen[start] = true;
    for (std::vector<std::pair<std::size_t, std::size_t>> path{{start, 0}}; !path.empty();) {
        auto& [node, done] = path.back();
        if (done == neighbours[node].size()) {
            finished.push_back(node);
            path.pop_back();
        } else if (const std::size_t next = neighbours[node][done++].first; !seen[next]) {
            seen[next] = true;
            path.emplace_back(next, 0);
        }
    }
}

// Dijkstra's algorithm, from several origins.
std::vector<Way> shortest_ways(const Neighbours& neighbours, std::span<const Way> origins) {
    using Entry = std::tuple<double, std::size_t, std::size_t>;
    std::vector<Way> best(neighbours.size());
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    for (const Way& origin : origins) {
        queue.emplace(origin.length, origin.end, origin.end);
    }
    while (!queue.empty()) {
        const auto [length, node, end] = queue.top();
        queue.pop();
        if (length < best[node].length) {
            best[node] = {end, length};
            for (const auto& [next, step] : neighbours[node]) {
                queue.emplace(length + step, next, end);
            }
        }
    }
    return best;
}

}  // namespace

// Kosaraju's algorithm.
std::vector<std::size_t> strong_components(std::size_t nodes, std::span<const Arc> arcs) {
    const Neighbours forward = neighbours_of(nodes, arcs, false);
    const Neighbours backward = neighbours_of(nodes, arcs, true);
    std::vector<bool> seen(nodes);
    std::vector<std::size_t> order;
    for (std::size_t node = 0; node < nodes; ++node) {
        explore(forward, node, seen, order);
    }
    seen.flip();
    std::vector<std::size_t> components(nodes);
    std::size_t count = 0;
    for (const std::size_t start : std::views::reverse(order)) {
        std::vector<std::size_t> members;
        explore(backward, start, seen, members);
        for (const std::size_t member : members) {
            components[member] = count;
        }
        count += members.empty() ? 0 : 1;
    }
    return components;
}

std::vector<double> remoteness(std::size_t nodes, std::span<const Arc> arcs, std::size_t origin) {
    const std::array start{Way{origin, 0}};
    std::vector<double> longer;
    std::ranges::transform(shortest_ways(neighbours_of(nodes, arcs, false), start), ways_to(nodes, arcs, start),
                           std::back_inserter(longer), std::ranges::max, &Way::length, &Way::length);
    return longer;
}

std::vector<Way> ways_to(std::size_t nodes, std::span<const Arc> arcs, std::span<const Way> ends) {
    return shortest_ways(neighbours_of(nodes, arcs, true), ends);
}

}  // namespace muster::trace::sync
