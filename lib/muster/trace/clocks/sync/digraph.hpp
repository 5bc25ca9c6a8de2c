#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace muster::trace::sync {

struct Arc {
    std::size_t from;
    std::size_t to;
    double length = 0;
};

/// Each node's strongly connected component. No arc leads to a lower number.
[[nodiscard]] std::vector<std::size_t> strong_components(std::size_t nodes, std::span<const Arc> arcs);

/// For each node, the longer of the shortest ways there from `origin` and back; infinite if one is missing. Negative
/// lengths count as 0.
[[nodiscard]] std::vector<double> remoteness(std::size_t nodes, std::span<const Arc> arcs, std::size_t origin);

struct Way {
    std::size_t end = 0;
    double length = HUGE_VAL;
};

/// For each node, the shortest way to any of `ends`, whose own lengths are added. Negative arcs count as 0.
[[nodiscard]] std::vector<Way> ways_to(std::size_t nodes, std::span<const Arc> arcs, std::span<const Way> ends);

}  // namespace muster::trace::sync
