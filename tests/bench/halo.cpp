#include "halo.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace bench {
namespace {

constexpr int compute_names = 60;
constexpr int step_name = compute_names;
constexpr int send_name = step_name + 1;
constexpr int recv_name = step_name + 2;
constexpr int collective_name = step_name + 3;
constexpr double events_per_step = 2 + 2 * 8 + 3 * 8 + 0.3;
// Longer than nearly every rank needs, so that all start each step together.
constexpr std::int64_t step_nanoseconds = 85'000;

std::array<int, 4> neighbours_of(int rank, int ranks) {
    int width = static_cast<int>(std::sqrt(ranks));
    while (ranks % width != 0) {
        --width;
    }
    const int row = rank - rank % width;
    return {row + (rank + 1) % width, row + (rank + width - 1) % width, (rank + width) % ranks,
            (rank + ranks - width) % ranks};
}

}  // namespace

Halo Halo::sized(int ranks, std::int64_t events) {
    return {.ranks = ranks,
            .steps = static_cast<int>(std::ceil(static_cast<double>(events) / ranks / events_per_step))};
}

std::vector<std::string> Halo::names() {
    std::vector<std::string> names;
    names.reserve(collective_name + 1);
    for (int kernel = 0; kernel < compute_names; ++kernel) {
        names.push_back("kernel_" + std::to_string(kernel));
    }
    names.insert(names.end(), {"step", "MPI_Send", "MPI_Recv", "MPI_Allreduce"});
    return names;
}

std::vector<HaloEvent> Halo::events_of(int rank) const {
    using Kind = HaloEvent::Kind;
    std::mt19937_64 random(rank);
    std::lognormal_distribution<double> gap(std::log(1000.0), std::log(10.0) / 3);
    std::vector<HaloEvent> events;
    std::int64_t time = 0;
    const auto add = [&](Kind kind, int name, int peer = 0, int tag = 0, int bytes = 0) {
        time += std::llround(std::clamp(gap(random), 100.0, 10'000.0));
        events.push_back({.time = time, .kind = kind, .name = name, .peer = peer, .tag = tag, .bytes = bytes});
    };
    const auto call = [&](int name, Kind kind, int peer, int tag, int bytes) {
        add(Kind::enter, name);
        add(kind, name, peer, tag, bytes);
        add(Kind::leave, name);
    };
    const std::array<int, 4> neighbours = neighbours_of(rank, ranks);
    for (int step = 0; step < steps; ++step) {
        time = std::max(time, step * step_nanoseconds);
        add(Kind::enter, step_name);
        for (auto left = 6 + random() % 5; left > 0; --left) {
            const auto kernel = static_cast<int>(random() % compute_names);
            add(Kind::enter, kernel);
            add(Kind::leave, kernel);
        }
        for (int side = 0; side < 4; ++side) {
            call(send_name, Kind::send, neighbours.at(side), side, side < 2 ? 8192 : 4096);
        }
        for (int side = 0; side < 4; ++side) {
            call(recv_name, Kind::recv, neighbours.at(side ^ 1), side, side < 2 ? 8192 : 4096);
        }
        if (step % 10 == 9) {
            call(collective_name, Kind::collective, 0, 0, 8);
        }
        add(Kind::leave, step_name);
    }
    return events;
}

}  // namespace bench
