// Collectives. Each has a rule that gives its root, the size of this rank's own part, and what it sent and received.
// Those two are counted as Score-P does: as if each block went straight to each rank that needs it, the rank itself
// included unless the call is in place. A rule reads only the arguments that MPI reads on this rank: the others may be
// anything.

#include <muster/record/call.hpp>

#include <numeric>

namespace muster::record {
namespace {

using trace::Operation;
using Type = MPI_Datatype;
using Counts = const int*;
using Data = const void*;

struct Part {
    std::int64_t bytes = 0;
    int root = MPI_PROC_NULL;
    std::int64_t sent = trace::unknown;
    std::int64_t received = trace::unknown;
};

// On an intercommunicator, the root's group has no part of its own.
bool stands_by(int root) { return root == MPI_ROOT || root == MPI_PROC_NULL; }

std::int64_t total(std::size_t peers, Counts counts, Type type) {
    return size_of(std::accumulate(counts, counts + peers, std::int64_t{0}), type);
}

std::int64_t total(std::size_t peers, Counts counts, const Type* types) {
    std::int64_t sum = 0;
    for (std::size_t peer = 0; peer < peers; ++peer) {
        sum += size_of(counts[peer], types[peer]);
    }
    return sum;
}

std::size_t out_degree(const Communicator& on, MPI_Comm handle) {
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

using On = const Communicator&;

bool is_root(On on, int root) { return root == (on.is_inter ? MPI_ROOT : on.own_rank); }

// Each rank has a part for the root, which gets `all` bytes.
Part toward_root(On on, int root, Data from, std::int64_t own, const auto& all) {
    const std::int64_t stays = is_root(on, root) && from == MPI_IN_PLACE ? own : 0;
    return {.bytes = own, .root = root, .sent = own - stays, .received = is_root(on, root) ? all() - stays : 0};
}

Part reversed(Part part) {
    std::swap(part.sent, part.received);
    return part;
}

// Each rank has something for each, of which `kept` is for itself.
Part among_all(Data from, std::int64_t own, std::int64_t sent, std::int64_t received, std::int64_t kept) {
    const std::int64_t stays = from == MPI_IN_PLACE ? kept : 0;
    return {.bytes = own, .sent = sent - stays, .received = received - stays};
}

std::int64_t peers_of(On on) { return std::ssize(on.peers); }

// Of its own group.
std::int64_t size_of_group(MPI_Comm handle) {
    int size = 0;
    PMPI_Comm_size(handle, &size);
    return size;
}

Type type_for(int /*rank*/, Type type) { return type; }
Type type_for(int rank, const Type* types) { return types[rank]; }

constexpr auto barrier = [](On, auto...) { return Part{}; };
constexpr auto broadcast = [](On on, Data, int count, Type type, int root, auto...) {
    const std::int64_t size = root == MPI_PROC_NULL ? 0 : size_of(count, type);
    return Part{size, root, is_root(on, root) ? size * peers_of(on) : 0, root == MPI_ROOT ? 0 : size};
};
constexpr auto block = [](On, Data from, int count, Type type, Data, int each, Type each_type, auto...) {
    return Part{from == MPI_IN_PLACE ? size_of(each, each_type) : size_of(count, type)};
};
constexpr auto blockv = [](On on, Data from, int count, Type type, Data, Counts each, Counts, Type each_type, auto...) {
    return Part{from == MPI_IN_PLACE ? size_of(each[on.own_rank], each_type) : size_of(count, type)};
};
constexpr auto allgather = [](On on, Data from, int count, Type type, Data to, int each, Type each_type, auto...) {
    const std::int64_t own = block(on, from, count, type, to, each, each_type).bytes;
    return among_all(from, own, own * peers_of(on), size_of(each * peers_of(on), each_type), own);
};
constexpr auto allgatherv = [](On on, Data from, int count, Type type, Data to, Counts each, Counts places,
                               Type each_type, auto...) {
    const std::int64_t own = blockv(on, from, count, type, to, each, places, each_type).bytes;
    return among_all(from, own, own * peers_of(on), total(on.peers.size(), each, each_type), own);
};
constexpr auto gather = [](On on, Data from, int count, Type type, Data to, int each, Type each_type, int root,
                           auto...) {
    const std::int64_t own = stands_by(root) ? 0 : block(on, from, count, type, to, each, each_type).bytes;
    return toward_root(on, root, from, own, [&] { return size_of(each * peers_of(on), each_type); });
};
constexpr auto gatherv = [](On on, Data from, int count, Type type, Data to, Counts each, Counts places, Type each_type,
                            int root, auto...) {
    const std::int64_t own = stands_by(root) ? 0 : blockv(on, from, count, type, to, each, places, each_type).bytes;
    return toward_root(on, root, from, own, [&] { return total(on.peers.size(), each, each_type); });
};
constexpr auto scatter = [](On on, Data from, int each, Type each_type, Data to, int count, Type type, int root,
                            auto...) { return reversed(gather(on, to, count, type, from, each, each_type, root)); };
constexpr auto scatterv = [](On on, Data from, Counts each, Counts places, Type each_type, Data to, int count,
                             Type type, int root, auto...) {
    return reversed(gatherv(on, to, count, type, from, each, places, each_type, root));
};
constexpr auto alltoall = [](On on, auto... all) {
    Part part = allgather(on, all...);
    part.bytes *= peers_of(on);
    return part;
};
constexpr auto alltoallv = [](On on, Data from, Counts out, Counts, auto out_types, Data, Counts in, Counts,
                              auto in_types, auto...) {
    const std::int64_t received = total(on.peers.size(), in, in_types);
    if (from == MPI_IN_PLACE) {
        return among_all(from, received, received, received, size_of(in[on.own_rank], type_for(on.own_rank, in_types)));
    }
    const std::int64_t sent = total(on.peers.size(), out, out_types);
    return among_all(from, sent, sent, received, 0);
};
constexpr auto allreduce = [](On on, Data from, Data to, int count, Type type, auto...) {
    return allgather(on, from, count, type, to, count, type);
};
constexpr auto reduce = [](On on, Data from, Data to, int count, Type type, MPI_Op, int root, auto...) {
    return gather(on, from, count, type, to, count, type, root);
};
constexpr auto reduce_scatter = [](On on, Data from, Data, Counts each, Type type, MPI_Op, MPI_Comm handle, auto...) {
    const std::int64_t own = size_of(each[on.own_rank], type);
    return among_all(from, own, total(size_of_group(handle), each, type), own * peers_of(on), own);
};
constexpr auto reduce_scatter_block = [](On, Data from, Data, int count, Type type, MPI_Op, MPI_Comm handle, auto...) {
    const std::int64_t own = size_of(count, type);
    const std::int64_t all = own * size_of_group(handle);
    return among_all(from, own, all, all, own);
};
constexpr auto scan = [](On on, Data from, Data, int count, Type type, auto...) {
    const std::int64_t own = size_of(count, type);
    return among_all(from, own, own * (peers_of(on) - on.own_rank), own * (on.own_rank + 1), own);
};
// No rank's result has its own part in it.
constexpr auto exscan = [](On on, Data, auto... rest) { return scan(on, MPI_IN_PLACE, rest...); };
constexpr auto neighbours = [](On on, Data, int count, Type type, Data, int, Type, MPI_Comm handle, auto...) {
    return Part{size_of(count * static_cast<std::int64_t>(out_degree(on, handle)), type)};
};
constexpr auto neighboursv = [](On on, Data, Counts out, auto, auto types, Data, Counts, auto, auto, MPI_Comm handle,
                                auto...) { return Part{total(out_degree(on, handle), out, types)}; };

// The instance is counted when the call is made, since non-blocking ones may complete in any order.
Entry entry_of(Call& call, Communicator& on, Operation operation, const Part& part) {
    return {.name = call.name,
            .type = Entry::Type::collective,
            .operation = operation,
            .number = on.collectives++,
            .bytes = std::max<std::int64_t>(part.bytes, trace::unknown),
            .begin = call.begin,
            .peer = part.root == MPI_ROOT ? call.session.rank : on.world_rank(part.root),
            .communicator = on.id,
            .sent = part.sent,
            .received = part.received};
}

constexpr auto blocking(Operation operation, auto rule) {
    return [=](Call& call, const auto& run, auto... all) {
        const int code = plain(call, run);
        if (code == MPI_SUCCESS) {
            const auto lock = call.session.lock();
            Communicator& on = *call.session.communicators.find(from_end(all...));
            Entry entry = entry_of(call, on, operation, rule(on, all...));
            entry.ticks = call.end();
            call.lane.add(entry);
        }
        return code;
    };
}

constexpr auto non_blocking(Operation operation, auto rule) {
    return [=](Call& call, const auto& run, auto... all) {
        const int code = plain(call, run);
        if (code == MPI_SUCCESS) {
            const auto lock = call.session.lock();
            Communicator& on = *call.session.communicators.find(from_end<1>(all...));
            Entry entry = entry_of(call, on, operation, rule(on, all...));
            entry.request = call.request = ++call.session.requests.collectives;
            call.session.requests.add(*from_end(all...), {.type = Request::Type::collective, .entry = entry});
        }
        return code;
    };
}

}  // namespace
}  // namespace muster::record

#define MUSTER_COLLECTIVE(Name, count, Iname, icount, operation, rule) \
    MUSTER_WRAP(Name, count, blocking(Operation::operation, rule))     \
    MUSTER_WRAP(Iname, icount, non_blocking(Operation::operation, rule))

MUSTER_COLLECTIVE(Barrier, 1, Ibarrier, 2, barrier, barrier)
MUSTER_COLLECTIVE(Bcast, 5, Ibcast, 6, broadcast, broadcast)
MUSTER_COLLECTIVE(Gather, 8, Igather, 9, gather, gather)
MUSTER_COLLECTIVE(Gatherv, 9, Igatherv, 10, gather, gatherv)
MUSTER_COLLECTIVE(Scatter, 8, Iscatter, 9, scatter, scatter)
MUSTER_COLLECTIVE(Scatterv, 9, Iscatterv, 10, scatter, scatterv)
MUSTER_COLLECTIVE(Allgather, 7, Iallgather, 8, allgather, allgather)
MUSTER_COLLECTIVE(Allgatherv, 8, Iallgatherv, 9, allgather, allgatherv)
MUSTER_COLLECTIVE(Alltoall, 7, Ialltoall, 8, alltoall, alltoall)
MUSTER_COLLECTIVE(Alltoallv, 9, Ialltoallv, 10, alltoall, alltoallv)
MUSTER_COLLECTIVE(Alltoallw, 9, Ialltoallw, 10, alltoall, alltoallv)
MUSTER_COLLECTIVE(Reduce, 7, Ireduce, 8, reduce, reduce)
MUSTER_COLLECTIVE(Allreduce, 6, Iallreduce, 7, allreduce, allreduce)
MUSTER_COLLECTIVE(Reduce_scatter, 6, Ireduce_scatter, 7, reduce_scatter, reduce_scatter)
MUSTER_COLLECTIVE(Reduce_scatter_block, 6, Ireduce_scatter_block, 7, reduce_scatter, reduce_scatter_block)
MUSTER_COLLECTIVE(Scan, 6, Iscan, 7, scan, scan)
MUSTER_COLLECTIVE(Exscan, 6, Iexscan, 7, exscan, exscan)
MUSTER_COLLECTIVE(Neighbor_allgather, 7, Ineighbor_allgather, 8, other, block)
MUSTER_COLLECTIVE(Neighbor_allgatherv, 8, Ineighbor_allgatherv, 9, other, blockv)
MUSTER_COLLECTIVE(Neighbor_alltoall, 7, Ineighbor_alltoall, 8, other, neighbours)
MUSTER_COLLECTIVE(Neighbor_alltoallv, 9, Ineighbor_alltoallv, 10, other, neighboursv)
MUSTER_COLLECTIVE(Neighbor_alltoallw, 9, Ineighbor_alltoallw, 10, other, neighboursv)
