// Collectives. Each has a rule that gives its root and the size of this rank's own part. A rule reads only the
// arguments that MPI reads on this rank: the others may be anything.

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

constexpr auto barrier = [](On, auto...) { return Part{}; };
constexpr auto broadcast = [](On, Data, int count, Type type, int root, auto...) {
    return Part{root == MPI_PROC_NULL ? 0 : size_of(count, type), root};
};
constexpr auto allgather = [](On, Data from, int count, Type type, Data, int each, Type each_type, auto...) {
    return Part{from == MPI_IN_PLACE ? size_of(each, each_type) : size_of(count, type)};
};
constexpr auto allgatherv = [](On on, Data from, int count, Type type, Data, Counts each, Counts, Type each_type,
                               auto...) {
    return Part{from == MPI_IN_PLACE ? size_of(each[on.own_rank], each_type) : size_of(count, type)};
};
constexpr auto gather = [](On on, auto... all) {
    const int root = std::get<6>(std::tie(all...));
    return Part{stands_by(root) ? 0 : allgather(on, all...).bytes, root};
};
constexpr auto gatherv = [](On on, auto... all) {
    const int root = std::get<7>(std::tie(all...));
    return Part{stands_by(root) ? 0 : allgatherv(on, all...).bytes, root};
};
constexpr auto scatter = [](On on, Data from, int each, Type each_type, Data to, int count, Type type, int root,
                            auto...) { return gather(on, to, count, type, from, each, each_type, root); };
constexpr auto scatterv = [](On on, Data from, Counts each, Counts places, Type each_type, Data to, int count,
                             Type type, int root,
                             auto...) { return gatherv(on, to, count, type, from, each, places, each_type, root); };
constexpr auto alltoall = [](On on, auto... all) { return Part{allgather(on, all...).bytes * std::ssize(on.peers)}; };
constexpr auto alltoallv = [](On on, Data from, Counts out, Counts, auto out_types, Data, Counts in, Counts,
                              auto in_types, auto...) {
    return Part{from == MPI_IN_PLACE ? total(on.peers.size(), in, in_types) : total(on.peers.size(), out, out_types)};
};
constexpr auto allreduce = [](On, Data, Data, int count, Type type, auto...) { return Part{size_of(count, type)}; };
constexpr auto reduce = [](On, Data, Data, int count, Type type, MPI_Op, int root, auto...) {
    return Part{stands_by(root) ? 0 : size_of(count, type), root};
};
constexpr auto reduce_scatter = [](On on, Data, Data, Counts each, Type type, auto...) {
    return Part{size_of(each[on.own_rank], type)};
};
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
            .communicator = on.id};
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
            call.session.requests.add(*from_end(all...), {.type = Request::Type::collective,
                                                          .entry = entry_of(call, on, operation, rule(on, all...))});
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
MUSTER_COLLECTIVE(Reduce_scatter_block, 6, Ireduce_scatter_block, 7, reduce_scatter, allreduce)
MUSTER_COLLECTIVE(Scan, 6, Iscan, 7, scan, allreduce)
MUSTER_COLLECTIVE(Exscan, 6, Iexscan, 7, exscan, allreduce)
MUSTER_COLLECTIVE(Neighbor_allgather, 7, Ineighbor_allgather, 8, other, allgather)
MUSTER_COLLECTIVE(Neighbor_allgatherv, 8, Ineighbor_allgatherv, 9, other, allgatherv)
MUSTER_COLLECTIVE(Neighbor_alltoall, 7, Ineighbor_alltoall, 8, other, neighbours)
MUSTER_COLLECTIVE(Neighbor_alltoallv, 9, Ineighbor_alltoallv, 10, other, neighboursv)
MUSTER_COLLECTIVE(Neighbor_alltoallw, 9, Ineighbor_alltoallw, 10, other, neighboursv)
