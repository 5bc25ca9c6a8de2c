#pragma once

// Each collective has a rule that gives its root, the size of this rank's own part, and what it sent and received.
// Those two are counted as Score-P does: as if each block went straight to each rank that needs it, the rank itself
// included unless the call is in place. A rule reads only the arguments that MPI reads on this rank: the others may be
// anything.

#include <muster/record/rank/messages.hpp>

#include <numeric>

namespace muster::record::rules {

using Type = MPI_Datatype;
/// An int, or an MPI_Count in the forms with large counts.
using Count = std::int64_t;
using Data = const void*;

struct Part {
    std::int64_t bytes = 0;
    int root = MPI_PROC_NULL;
    std::int64_t sent = trace::unknown;
    std::int64_t received = trace::unknown;
};

// On an intercommunicator, the root's group has no part of its own.
inline bool stands_by(int root) { return root == MPI_ROOT || root == MPI_PROC_NULL; }

std::int64_t total(std::size_t peers, const auto* counts, Type type) {
    return size_of(std::accumulate(counts, counts + peers, std::int64_t{0}), type);
}

std::int64_t total(std::size_t peers, const auto* counts, const Type* types) {
    std::int64_t sum = 0;
    for (std::size_t peer = 0; peer < peers; ++peer) {
        sum += size_of(counts[peer], types[peer]);
    }
    return sum;
}

inline std::size_t out_degree(const Groups& on, MPI_Comm handle) {
    int topology = MPI_UNDEFINED;
    int degree = 0;
    int unused = 0;
    PMPI_Topo_test(handle, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(handle, &degree);
        degree *= 2;
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(handle, on.own_rank, &degree);
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(handle, &unused, &degree, &unused);
    }
    return degree;
}

using On = const Groups&;

inline bool is_root(On on, int root) { return root == (on.is_inter ? MPI_ROOT : on.own_rank); }

// Each rank has a part for the root, which gets `all` bytes.
inline Part toward_root(On on, int root, Data from, std::int64_t own, const auto& all) {
    const std::int64_t stays = is_root(on, root) && from == MPI_IN_PLACE ? own : 0;
    return {.bytes = own, .root = root, .sent = own - stays, .received = is_root(on, root) ? all() - stays : 0};
}

inline Part reversed(Part part) {
    std::swap(part.sent, part.received);
    return part;
}

// Each rank has something for each, of which `kept` is for itself.
inline Part among_all(Data from, std::int64_t own, std::int64_t sent, std::int64_t received, std::int64_t kept) {
    const std::int64_t stays = from == MPI_IN_PLACE ? kept : 0;
    return {.bytes = own, .sent = sent - stays, .received = received - stays};
}

inline std::int64_t peers_of(On on) { return std::ssize(on.peers); }

// Of its own group.
inline std::int64_t size_of_group(MPI_Comm handle) {
    int size = 0;
    PMPI_Comm_size(handle, &size);
    return size;
}

inline Type type_for(int /*rank*/, Type type) { return type; }
inline Type type_for(int rank, const Type* types) { return types[rank]; }

constexpr auto barrier = [](On, auto...) { return Part{}; };
constexpr auto broadcast = [](On on, Data, Count count, Type type, int root, auto...) {
    const std::int64_t size = root == MPI_PROC_NULL ? 0 : size_of(count, type);
    return Part{size, root, is_root(on, root) ? size * peers_of(on) : 0, root == MPI_ROOT ? 0 : size};
};
constexpr auto block = [](On, Data from, Count count, Type type, Data, Count each, Type each_type, auto...) {
    return Part{from == MPI_IN_PLACE ? size_of(each, each_type) : size_of(count, type)};
};
constexpr auto blockv = [](On on, Data from, Count count, Type type, Data, const auto* each, auto, Type each_type,
                           auto...) {
    return Part{from == MPI_IN_PLACE ? size_of(each[on.own_rank], each_type) : size_of(count, type)};
};
constexpr auto allgather = [](On on, Data from, Count count, Type type, Data to, Count each, Type each_type, auto...) {
    const std::int64_t own = block(on, from, count, type, to, each, each_type).bytes;
    return among_all(from, own, own * peers_of(on), size_of(each * peers_of(on), each_type), own);
};
constexpr auto allgatherv = [](On on, Data from, Count count, Type type, Data to, const auto* each, const auto* places,
                               Type each_type, auto...) {
    const std::int64_t own = blockv(on, from, count, type, to, each, places, each_type).bytes;
    return among_all(from, own, own * peers_of(on), total(on.peers.size(), each, each_type), own);
};
constexpr auto gather = [](On on, Data from, Count count, Type type, Data to, Count each, Type each_type, int root,
                           auto...) {
    const std::int64_t own = stands_by(root) ? 0 : block(on, from, count, type, to, each, each_type).bytes;
    return toward_root(on, root, from, own, [&] { return size_of(each * peers_of(on), each_type); });
};
constexpr auto gatherv = [](On on, Data from, Count count, Type type, Data to, const auto* each, const auto* places,
                            Type each_type, int root, auto...) {
    const std::int64_t own = stands_by(root) ? 0 : blockv(on, from, count, type, to, each, places, each_type).bytes;
    return toward_root(on, root, from, own, [&] { return total(on.peers.size(), each, each_type); });
};
constexpr auto scatter = [](On on, Data from, Count each, Type each_type, Data to, Count count, Type type, int root,
                            auto...) { return reversed(gather(on, to, count, type, from, each, each_type, root)); };
constexpr auto scatterv = [](On on, Data from, const auto* each, const auto* places, Type each_type, Data to,
                             Count count, Type type, int root, auto...) {
    return reversed(gatherv(on, to, count, type, from, each, places, each_type, root));
};
constexpr auto alltoall = [](On on, auto... all) {
    Part part = allgather(on, all...);
    part.bytes *= peers_of(on);
    return part;
};
constexpr auto alltoallv = [](On on, Data from, const auto* out, auto, auto out_types, Data, const auto* in, auto,
                              auto in_types, auto...) {
    const std::int64_t received = total(on.peers.size(), in, in_types);
    if (from == MPI_IN_PLACE) {
        return among_all(from, received, received, received, size_of(in[on.own_rank], type_for(on.own_rank, in_types)));
    }
    const std::int64_t sent = total(on.peers.size(), out, out_types);
    return among_all(from, sent, sent, received, 0);
};
constexpr auto allreduce = [](On on, Data from, Data to, Count count, Type type, auto...) {
    return allgather(on, from, count, type, to, count, type);
};
constexpr auto reduce = [](On on, Data from, Data to, Count count, Type type, MPI_Op, int root, auto...) {
    return gather(on, from, count, type, to, count, type, root);
};
constexpr auto reduce_scatter = [](On on, Data from, Data, const auto* each, Type type, MPI_Op, MPI_Comm handle,
                                   auto...) {
    const std::int64_t own = size_of(each[on.own_rank], type);
    return among_all(from, own, total(size_of_group(handle), each, type), own * peers_of(on), own);
};
constexpr auto reduce_scatter_block = [](On, Data from, Data, Count count, Type type, MPI_Op, MPI_Comm handle,
                                         auto...) {
    const std::int64_t own = size_of(count, type);
    const std::int64_t all = own * size_of_group(handle);
    return among_all(from, own, all, all, own);
};
constexpr auto scan = [](On on, Data from, Data, Count count, Type type, auto...) {
    const std::int64_t own = size_of(count, type);
    return among_all(from, own, own * (peers_of(on) - on.own_rank), own * (on.own_rank + 1), own);
};
// No rank's result has its own part in it.
constexpr auto exscan = [](On on, Data, auto... rest) { return scan(on, MPI_IN_PLACE, rest...); };
constexpr auto neighbours = [](On on, Data, Count count, Type type, Data, Count, Type, MPI_Comm handle, auto...) {
    return Part{size_of(count * static_cast<std::int64_t>(out_degree(on, handle)), type)};
};
constexpr auto neighboursv = [](On on, Data, const auto* out, auto, auto types, Data, auto, auto, auto, MPI_Comm handle,
                                auto...) { return Part{total(out_degree(on, handle), out, types)}; };

}  // namespace muster::record::rules
